package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// maxExplanation bounds what a backend's refusal may put in front of a model.
const maxExplanation = 2000

var refusalCodes = map[int]fault.Code{
	http.StatusPaymentRequired: fault.Forbidden,
	http.StatusForbidden:       fault.Forbidden,
	http.StatusNotFound:        fault.NotFound,
	http.StatusGone:            fault.NotFound,
	http.StatusConflict:        fault.Conflict,
	http.StatusTooManyRequests: fault.RateLimited,
}

// readStatus sorts an answer into a success, a refusal that the caller may read,
// or a failure that the caller may not.
func (r *request) readStatus(result *backend.Result, envelope *backend.Envelope) (*backend.Result, error) {
	var failure *fault.Error
	status := result.Status
	switch {
	case status/100 == 2 || status == http.StatusNotModified:
		return result, nil
	case status == http.StatusUnauthorized:
		failure = fault.New(fault.BackendUnavailable,
			"The backend does not accept the gateway's credentials. Tell the operator; your own are fine.")
	case status/100 == 4:
		if r.operation.Filter != nil {
			r.client.Shares.InTurn(envelope.Account.Team, result.Heavy(), func() { keepExplanation(result) })
		}
		return result, refusalOf(result)
	case status == http.StatusServiceUnavailable:
		failure = backend.Uncertain(r.operation, fault.New(fault.BackendUnavailable, "The backend is unavailable."))
		failure.Status, failure.RetryAfter = status, retryAfter(result)
	default:
		failure = backend.Uncertain(r.operation, fault.New(fault.BackendUnavailable, "The backend failed, with status %d.", status))
	}
	result.Release()
	return nil, failure.Because(fmt.Errorf("backend status %d", status))
}

// refusalOf reads a 4xx reply. One in the gateway's own error form keeps its
// code, message and details; any other is passed on as text.
func refusalOf(result *backend.Result) *fault.Error {
	status, text := result.Status, bytes.TrimSpace(result.Body)
	refusal := &fault.Error{
		Code: cmp.Or(refusalCodes[status], fault.InvalidRequest), Origin: sdk.FromBackend, Status: status, RetryAfter: retryAfter(result),
	}
	var body fault.Body
	decoder := json.NewDecoder(bytes.NewReader(text[:min(len(text), 16*maxExplanation)]))
	decoder.UseNumber()
	if decoder.Decode(&body) == nil && body.Error.Code != "" && body.Error.Message != "" {
		refusal.Name, refusal.Details = fault.Clip(body.Error.Code, 64), body.Error.Details
		refusal.Message = fault.Clip(body.Error.Message, maxExplanation)
		return refusal
	}
	refusal.Message = fmt.Sprintf("The backend answered %d %s", status, http.StatusText(status))
	if len(text) > 0 {
		refusal.Message += ": " + fault.Clip(string(text[:min(len(text), maxExplanation+1)]), maxExplanation)
	}
	return refusal.With("status", status)
}

func retryAfter(result *backend.Result) time.Duration {
	seconds, _ := strconv.ParseUint(result.RetryAfter, 10, 31)
	return time.Duration(seconds) * time.Second
}

// keepExplanation strips a JSON refusal of all but its words, for an operation
// whose records have fields that callers may not see.
func keepExplanation(result *backend.Result) {
	body := bytes.TrimSpace(result.Body)
	if !bytes.HasPrefix(body, []byte("{")) && !bytes.HasPrefix(body, []byte("[")) {
		return
	}
	var words func(value any) map[string]any
	words = func(value any) map[string]any {
		kept := map[string]any{}
		for _, name := range []string{"code", "message", "detail", "error"} {
			switch field := tree.At(value, name).(type) {
			case string:
				kept[name] = field
			case map[string]any:
				kept[name] = words(field)
			}
		}
		return kept
	}
	value, _ := schema.Decode(body) // what cannot be read has no words
	result.Body = []byte(schema.Text(words(value)))
}
