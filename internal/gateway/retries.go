package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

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
	maxStoredReply    = 1 << 20
)

// storedReply is a write's first answer.
type storedReply struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Body        []byte `json:"body"`
	// Upload is the hash of the file that was sent, which streams by too late
	// to be part of the fingerprint.
	Upload string `json:"upload,omitempty"`
}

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

	fingerprint := replay.Digest(call.IdempotencyKey, call.Operation.Name, schema.Text(call.Arguments))
	call.IdempotencyKey = ""
	upload := digestUpload(call.Upload)
	defer upload()
	claim, first, err := replay.Store{DB: e.gateway.DB, Keys: e.config.Keyring}.Begin(ctx, id, fingerprint)
	if err != nil {
		return err
	} else if claim == nil {
		if _, err := e.authorize(call); err != nil { // it may have waited long for the first
			return err
		}
		if err := authorizeArguments(call); err != nil {
			return err
		}
		return result.repeat(call, first, upload)
	}
	err = e.execute(ctx, call, request, result)
	if kept := settle(claim, call, result.Reply, fault.From(err), upload()); kept != nil { // repeats are then told that the outcome is unknown
		e.log.Error("cannot store the result of an idempotency key", "request_id", call.ID, "error", kept)
	}
	return err
}

func settle(claim *replay.Claim, call *Call, reply *backend.Reply, failure *fault.Error, upload string) error {
	switch {
	case auditOutcome(failure) == audit.Unknown || reply == nil && call.wrote || reply != nil && reply.Streaming():
		return claim.Abandon()
	case reply == nil || reply.Status() == http.StatusTooManyRequests:
		return claim.Release()
	}
	stored := storedReply{reply.Status(), string(reply.ContentType()), reply.Body(), upload}
	if len(stored.Body) > maxStoredReply {
		stored.ContentType, stored.Body = "application/json", []byte(`{"result":"The first call with this key was answered, with more than can be kept for a repeat."}`)
	}
	encoded, _ := json.Marshal(stored)
	return claim.Finish(encoded)
}

// repeat makes the first call's answer this one's.
func (r *Result) repeat(call *Call, first []byte, upload func() string) error {
	var stored storedReply
	if err := json.Unmarshal(first, &stored); err != nil {
		return err
	}
	if call.Upload != nil {
		_, _ = io.CopyN(io.Discard, call.Upload.Body, 2*backend.MaxFile) // a broken upload fails the comparison
	}
	if stored.Upload != upload() {
		return replay.ErrReused
	}
	r.Reply, r.Replayed = backend.NewReply(stored.Status, stored.ContentType, stored.Body), true
	return r.shape(call.Operation.Operation)
}
