package telemetry

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
)

// NewRequestID returns an id that ties a request's reply to its records. It is no secret.
func NewRequestID() string {
	var random [16]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint64(random[8:], rand.Uint64())
	return string(hex.AppendEncode(append(make([]byte, 0, 32), "req_"...), random[:12]))
}
