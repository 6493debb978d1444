package limit

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrTooLarge refuses what is past a [Budget]'s size limit.
var ErrTooLarge = errors.New("over the size limit")

// Budget is how one kind of content, such as request bodies, takes from [Memory].
type Budget struct {
	Memory *Memory
	// Free bytes need no hold: a connection's own allowance covers them. Most is the size limit.
	Free, Most int
	// Weight is how many bytes each byte needs on its way through the gateway.
	Weight int
}

// Asker is who wants memory, and how long they can wait for it.
type Asker struct {
	Context  context.Context
	Account  *Account
	Deadline time.Time
}

// Grow returns a hold that covers size bytes, in place of the one given. The
// hold may be nil for something small. On an error, nothing is held.
func (b Budget) Grow(asker Asker, hold *Hold, size int) (*Hold, error) {
	if size <= b.Free {
		return hold, nil
	}
	if hold == nil {
		hold = &Hold{memory: b.Memory, account: asker.Account}
	}
	if err := hold.grow(asker.Context, size*b.Weight, asker.Deadline); err != nil {
		hold.Release()
		return nil, err
	}
	return hold, nil
}

// Read returns all of source, which says that it has the declared size unless
// that is negative. Memory is reserved before the bytes are read. The caller
// must release the hold, and may [Recycle] the bytes.
func (b Budget) Read(asker Asker, source io.Reader, declared int) (data []byte, hold *Hold, err error) {
	if declared > b.Most {
		return nil, nil, ErrTooLarge
	}
	room := declared
	if declared < 0 {
		room = b.Free
	}
	for {
		if hold, err = b.Grow(asker, hold, room); err != nil {
			return nil, nil, err
		}
		larger := append(Buffer(room+1), data...) // one more byte shows whether it goes on
		Recycle(data)
		data, err = fill(larger, source, room+1)
		switch {
		case err == nil && room < b.Most:
			room = min(4*max(room, b.Free), b.Most)
			continue
		case err == nil:
			err = ErrTooLarge
		case errors.Is(err, io.EOF) && len(data) < declared:
			err = io.ErrUnexpectedEOF
		case err == io.EOF: //nolint:errorlint // a reader's own end is never wrapped
			hold.Shrink(max(len(data)*b.Weight, cap(data)))
			return data, hold, nil
		}
		hold.Release()
		return nil, nil, err
	}
}

// fill reads until data has the size, or source fails or ends.
func fill(data []byte, source io.Reader, size int) (_ []byte, err error) {
	for len(data) < size && err == nil {
		var n int
		n, err = source.Read(data[len(data):size])
		data = data[:len(data)+n]
	}
	if len(data) == size { // if it has also ended, the next read says so again
		return data, nil
	}
	return data, err
}
