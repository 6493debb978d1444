package gateway

import (
	"context"
	"io"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/replay"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	// IdempotencyArgument is the argument that every write tool has besides its own.
	IdempotencyArgument = "idempotency_key"
	// MaxIdempotencyKey is the length of the longest key.
	MaxIdempotencyKey = 255
	// notKept stands in for an answer that was too large, or has made room for newer ones.
	notKept = `{"result":"The first call with this key succeeded. Its answer was not kept, so read the record to see it."}`
)

// writeOnce runs a write that has an idempotency key, or answers its repeat.
func (e *Endpoint) writeOnce(ctx context.Context, call *Call, request *backend.Request, result *Result) error {
	if len(call.IdempotencyKey) > MaxIdempotencyKey {
		return schema.Invalid(schema.Problem{Path: IdempotencyArgument, Message: "is longer than 255 bytes"})
	}
	id := replay.Digest(call.Caller.Credential.ID, call.IdempotencyKey)
	if e.Plugin.Idempotency == plugin.ByBackend && !call.isHandled() {
		call.IdempotencyKey = id
		err := e.execute(ctx, call, request, result)
		result.Replayed = result.Reply != nil && string(result.Reply.Header("Idempotent-Replayed")) == "true"
		return err
	}

	key := replay.Key{ID: id, TeamID: call.Caller.Team.ID, Secrets: e.config.Keyring}
	e.InTurn(&call.Request, call.Large(), func() {
		key.Fingerprint = replay.Digest(call.IdempotencyKey, call.Operation.Name, schema.Text(call.Arguments))
	})
	call.IdempotencyKey = ""
	upload := digestUpload(call.Upload)
	defer upload()
	claim, size, err := e.gateway.Replays.Begin(ctx, key)
	if err != nil {
		return err
	} else if claim == nil {
		return e.repeat(ctx, call, key, size, upload, result)
	}
	if err := e.reauthorize(new(*call)); err != nil { // it may have waited for a call that freed the key
		claim.Release()
		return err
	}
	err = e.execute(ctx, call, request, result)
	settle(claim, call, result.Reply, fault.From(err), upload())
	return err
}

// settle keeps a success for the key's repeats. A call that changed nothing frees
// the key, since what refused it may have gone by the next try.
func settle(claim *replay.Claim, call *Call, reply *backend.Reply, failure *fault.Error, upload string) {
	switch {
	case auditOutcome(failure) == audit.Unknown || failure != nil && call.wrote || reply != nil && reply.Streaming():
		claim.Abandon()
	case failure != nil:
		claim.Release()
	default:
		claim.Finish(replay.Answer{Status: reply.Status(), ContentType: string(reply.ContentType()), Body: reply.Body(), Upload: upload})
	}
}

// repeat makes the first call's answer, which is stored in size bytes, this one's.
func (e *Endpoint) repeat(ctx context.Context, call *Call, key replay.Key, size int, upload func() string, result *Result) error {
	memory, err := e.Reserve(ctx, &call.Request, size*3/2) // it is copied as it is read, opened and decoded
	if err != nil {
		return err
	}
	defer func() { memory.Release() }()
	if err := e.reauthorize(call); err != nil {
		return err
	}
	stored, err := e.gateway.Replays.Read(ctx, key)
	if err != nil {
		return err
	}
	var first replay.Answer
	var kept bool
	e.InTurn(&call.Request, size > backend.HeavyReply, func() { first, kept, err = stored.Open() })
	if err != nil {
		return err
	}
	if call.Upload != nil {
		_, _ = io.CopyN(io.Discard, call.Upload.Body, 2*backend.MaxFile) // a broken upload fails the comparison
	}
	if first.Upload != upload() {
		return replay.ErrReused
	}
	result.Replayed = true
	if !kept { // these words are the gateway's, so no filter is for them
		result.Reply, result.Form, result.whole = backend.NewReply(first.Status, "application/json", []byte(notKept)), JSONObject, true
		return nil
	}
	result.Reply = backend.NewReply(first.Status, first.ContentType, first.Body)
	result.Reply.Memory, memory = memory, nil
	return e.shape(call, result)
}
