package backend

import (
	"cmp"
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

const (
	// MaxReply is the size of the largest reply that is not a download.
	MaxReply = 8 << 20
	// HeavyReply is the size past which work on a reply waits its turn for a core.
	HeavyReply = 64 << 10
	// ReplyWeight is the memory that a byte of reply takes on its way: itself,
	// the structured content, and the escaped text.
	ReplyWeight = 4
	// freeReply is the most that is read without asking for memory.
	freeReply = 4 << 10

	// MaxFile is the size of the largest upload or download.
	MaxFile = 10 << 20
	// MaxUpload leaves room for multipart framing around the largest file.
	MaxUpload = MaxFile + 64<<10
)

// ErrUploadTooLarge refuses an upload past [MaxUpload].
var ErrUploadTooLarge = fault.New(fault.PayloadTooLarge, "The upload is over the limit of %d MiB.", MaxFile>>20)

// TimeoutOf returns how long an operation may take.
func (s *Setup) TimeoutOf(operation *plugin.Operation) time.Duration {
	return cmp.Or(operation.Timeout, time.Duration(s.Timeout))
}

// Replies returns the budget that replies are read within.
func (s *Setup) Replies() limit.Budget {
	return limit.Budget{Memory: s.Shares.Memory, Free: freeReply, Most: MaxReply, Weight: ReplyWeight}
}

// Reserve returns memory for a reply of this size that the gateway makes itself.
func (s *Setup) Reserve(ctx context.Context, account *limit.Account, size int) (*limit.Hold, error) {
	asker := limit.Asker{Context: ctx, Account: account, Deadline: time.Now().Add(time.Duration(s.Timeout))}
	hold, err := s.Replies().Grow(asker, nil, min(size, MaxReply))
	if err != nil {
		return nil, limit.Overloaded("replies")
	}
	return hold, nil
}

// NoRoom is the failure of a call for whose reply there was no memory. A write
// is not told to try again, which clients would do by themselves.
func NoRoom(operation *plugin.Operation) *fault.Error {
	if operation.Access == plugin.Read {
		return limit.Overloaded("replies")
	}
	return Uncertain(operation, fault.New(fault.BackendUnavailable, "The gateway had no room for the large reply (buffer_mib)."))
}
