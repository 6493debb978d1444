package mcp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"
	mcpgo "github.com/mark3labs/mcp-go/mcp"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// serverError is JSON-RPC's code for a server's own refusals.
const serverError = -32000

// failure is a JSON-RPC error: a fault in the protocol, not in a tool's work.
type failure struct {
	code    int
	message string
	data    *versionData
	status  int    // the HTTP status, if the code does not imply one
	reason  string // the metric label, unless the pipeline has counted it
}

type versionData struct {
	Supported []string `json:"supported"`
	Requested string   `json:"requested"`
}

func unreadable(err error) *failure {
	return &failure{
		code: mcpgo.PARSE_ERROR, reason: "bad_json", status: fiber.StatusBadRequest,
		message: "The body is not acceptable JSON: " + schema.Explain(err) + ".",
	}
}

func badRequest(format string, args ...any) *failure {
	return &failure{
		code: mcpgo.INVALID_REQUEST, reason: "bad_request", status: fiber.StatusBadRequest, message: fmt.Sprintf(format, args...),
	}
}

func mismatch(message string) *failure {
	return &failure{code: mcpgo.HEADER_MISMATCH, reason: "header_mismatch", status: fiber.StatusBadRequest, message: message}
}

func (f *failure) httpStatus(modern bool) int {
	if modern && f.code == mcpgo.METHOD_NOT_FOUND {
		return fiber.StatusNotFound
	}
	return cmp.Or(f.status, fiber.StatusOK)
}

func appendFailure(out []byte, m *message) []byte {
	type body struct {
		Code    int          `json:"code"`
		Message string       `json:"message"`
		Data    *versionData `json:"data,omitzero"`
	}
	encoded, _ := json.Marshal(body{m.failure.code, m.failure.message, m.failure.data}, jsontext.AllowInvalidUTF8(true))
	return append(append(append(appendID(out, m), `,"error":`...), encoded...), '}')
}

// appendID opens a reply, and echoes the id byte for byte.
func appendID(out []byte, m *message) []byte {
	out = append(out, `{"jsonrpc":"2.0","id":`...)
	if m.ID == nil {
		return append(out, "null"...)
	}
	return append(out, m.ID...)
}

// appendHead opens a successful reply, and makes room for a result of about this size.
func appendHead(out []byte, m *message, size int) []byte {
	size += len(m.ID) + 512
	if out == nil {
		out = limit.Buffer(size)
	}
	return append(appendID(slices.Grow(out, size), m), `,"result":`...)
}
