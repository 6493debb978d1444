package gateway

import (
	"context"
	"io"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/fingerprint"
	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	// maxIdempotencyKey is the length of the longest key.
	maxIdempotencyKey = 255
	// notKept stands in for an answer that was too large, or has made room for newer ones.
	notKept = `{"result":"The first call with this key succeeded. Its answer was not kept, so read the record to see it."}`
)

// claim is a call's right to be the one that its idempotency key makes.
type claim struct {
	*idempotency.Claim
	// upload returns the hash of the file that was sent, if any.
	upload func() string
	// body is what a repeat gets.
	body []byte
}

// deduplicate returns the first call's answer to a write that repeats an idempotency
// key. For any other call it returns nil, having claimed the key if there is one.
func (e *Endpoint) deduplicate(ctx context.Context, call *Call) (*backend.Result, error) {
	given := call.IdempotencyKey
	call.IdempotencyKey = ""
	if given == "" || call.Operation.Access == plugin.Read {
		return nil, nil
	}
	if len(given) > maxIdempotencyKey {
		return nil, schema.Invalid(schema.Problem{Path: plugin.IdempotencyArgument, Message: "is longer than 255 bytes"})
	}
	key := idempotency.Key{ID: fingerprint.Of(call.Caller.Credential.ID, given), TeamID: call.Caller.Team.ID, Secrets: e.Config.Keyring}
	if e.Plugin.Idempotency == plugin.ByBackend && !call.isHandled() {
		call.IdempotencyKey = key.ID
		return nil, nil
	}
	e.InTurn(&call.Request, call.Large, func() {
		key.Fingerprint = fingerprint.Of(given, call.Operation.Name, schema.Text(call.Arguments))
	})
	claimed, size, err := e.Gateway.Idempotency.Begin(ctx, key)
	if err != nil {
		return nil, err
	}
	if claimed == nil {
		return e.repeat(ctx, call, key, size)
	}
	call.claim = &claim{Claim: claimed, upload: hashUpload(call.Upload)}
	return nil, e.reauthorize(new(*call)) // it may have waited for a call that freed the key
}

// hashUpload hashes an upload while it is read. The function that it returns gives the hash, or "" without an upload.
func hashUpload(upload *backend.Upload) (sum func() string) {
	if upload == nil {
		return func() string { return "" }
	}
	upload.Body, sum = fingerprint.Stream(upload.Body, upload.ContentType)
	return sum
}

// settleClaim keeps a success for the key's repeats. A call that changed nothing frees
// the key, since what refused it may have gone by the next try.
func (c *Call) settleClaim(result *backend.Result, failure *fault.Error) {
	upload := c.claim.upload()
	switch {
	case !c.mayHaveWritten(failure):
		c.claim.Release()
	case failure != nil || result.Stream != nil:
		c.claim.Abandon()
	default:
		c.claim.Finish(idempotency.Answer{Status: result.StatusCode(), ContentType: result.ContentType, Body: c.claim.body, Upload: upload})
	}
}

// repeat returns the first call's answer, which is stored in size bytes.
func (e *Endpoint) repeat(ctx context.Context, call *Call, key idempotency.Key, size int) (_ *backend.Result, err error) {
	memory, err := e.Reserve(ctx, &call.Request, size*3/2) // it is copied as it is read, opened and decoded
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			memory.Release()
		}
	}()
	if err := e.reauthorize(call); err != nil {
		return nil, err
	}
	stored, err := e.Gateway.Idempotency.Read(ctx, key)
	if err != nil {
		return nil, err
	}
	var first idempotency.Answer
	var kept bool
	e.InTurn(&call.Request, size > backend.HeavyReply, func() { first, kept, err = stored.Open() })
	if err != nil {
		return nil, err
	}
	upload := hashUpload(call.Upload)
	if call.Upload != nil {
		_, _ = io.CopyN(io.Discard, call.Upload.Body, 2*backend.MaxFile) // a broken upload fails the comparison
	}
	if first.Upload != upload() {
		return nil, idempotency.ErrReused
	}
	result := &backend.Result{Status: first.Status, ContentType: first.ContentType, Body: first.Body, Memory: memory, Replayed: true}
	if !kept {
		result.ContentType, result.Body, result.Form = plugin.JSONType, []byte(notKept), backend.JSONObject
	}
	return result, nil
}
