package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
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

// refusalOf reads a 4xx reply. One in the gateway's own error form keeps its
// code, message and details; any other is passed on as text.
func refusalOf(reply *backend.Reply) *fault.Error {
	status, text := reply.Status(), bytes.TrimSpace(reply.Body())
	refusal := &fault.Error{Code: cmp.Or(refusalCodes[status], fault.InvalidRequest), Status: status, RetryAfter: retryAfter(reply)}
	var body ErrorBody
	decoder := json.NewDecoder(bytes.NewReader(text[:min(len(text), 16*maxExplanation)]))
	decoder.UseNumber()
	if decoder.Decode(&body) == nil && body.Error.Code != "" && body.Error.Message != "" {
		refusal.Name, refusal.Message, refusal.Details = clip(body.Error.Code, 64), clip(body.Error.Message, maxExplanation), body.Error.Details
		return refusal
	}
	refusal.Message = fmt.Sprintf("The backend answered %d %s", status, http.StatusText(status))
	if len(text) > 0 {
		refusal.Message += ": " + clip(string(text[:min(len(text), maxExplanation+1)]), maxExplanation)
	}
	return refusal.With("status", status)
}

// clip returns valid UTF-8 of about size bytes at most.
func clip(text string, size int) string {
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

func retryAfter(reply *backend.Reply) time.Duration {
	seconds, _ := strconv.ParseUint(string(reply.Header("Retry-After")), 10, 31)
	return time.Duration(seconds) * time.Second
}

// keepExplanation strips a JSON refusal of all but its words, for an operation
// whose records have fields that callers may not see.
func keepExplanation(reply *backend.Reply) {
	body := bytes.TrimSpace(reply.Body())
	if !bytes.HasPrefix(body, []byte("{")) && !bytes.HasPrefix(body, []byte("[")) {
		return
	}
	var words func(value any) map[string]any
	words = func(value any) map[string]any {
		kept := map[string]any{}
		for _, name := range []string{"code", "message", "detail", "error"} {
			switch field := at(value, name).(type) {
			case string:
				kept[name] = field
			case map[string]any:
				kept[name] = words(field)
			}
		}
		return kept
	}
	value, _ := schema.Decode(body) // what cannot be read has no words
	reply.SetBody([]byte(schema.Text(words(value))))
}
