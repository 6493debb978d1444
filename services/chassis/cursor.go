package chassis

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
)

// Keyset pages through one list by a sort key of type K, which must not change
// over a row's life. A cursor holds the key of the last row sent, readable by
// whoever has it, so K must say nothing of other teams: a row's id or time, but
// not a serial number that teams share.
type Keyset[K any] struct{ list []byte }

// NewKeyset names a list by the team and whatever else selects its rows, such
// as the operation and its filters. Its cursors are refused by any other list.
func NewKeyset[K any](team string, list ...any) Keyset[K] {
	return Keyset[K]{list: mustJSON([]any{team, list})}
}

const checksumSize = 6

// The checksum catches mix-ups and typing mistakes. It is no signature: a forged
// cursor only moves its maker within rows that the query already confines them to.
func (k Keyset[K]) checksum(key []byte) []byte {
	sum := sha256.Sum256(append(bytes.Clone(k.list), key...))
	return sum[:checksumSize]
}

// Cursor returns the cursor of the page that follows key.
func (k Keyset[K]) Cursor(key K) string {
	encoded := mustJSON(key)
	return base64.RawURLEncoding.EncodeToString(append(k.checksum(encoded), encoded...))
}

// After returns the key in cursor, or nil if cursor is empty.
func (k Keyset[K]) After(cursor string) (*K, error) {
	if cursor == "" {
		return nil, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil && len(raw) > checksumSize && bytes.Equal(raw[:checksumSize], k.checksum(raw[checksumSize:])) {
		var key K
		if encoded, err := cleanJSON(raw[checksumSize:], nil); err == nil && json.Unmarshal(encoded, &key) == nil {
			return &key, nil
		}
	}
	return nil, Invalidf("cursor", "is not a cursor of this list; "+
		"pass the last page's unchanged, with the same filters, or leave it out to start again")
}

// Page cuts rows, read with a limit of limit+1, to one page that is never nil.
// The cursor is nil on the last page.
func Page[T, K any](keyset Keyset[K], rows []T, limit int, key func(T) K) (page []T, next *string) {
	if len(rows) <= limit {
		return append([]T{}, rows...), nil
	}
	return rows[:limit], new(keyset.Cursor(key(rows[limit-1])))
}

// mustJSON encodes a value whose type the program chose, so failure is a bug.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
