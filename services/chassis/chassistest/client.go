package chassistest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Object is a JSON object.
type Object = map[string]any

// Client sends requests with one token. Any goroutine may send; only the test's
// own may call the methods of a [Response].
type Client struct {
	Caller *sdk.Caller

	server *Server
	prefix string
	header http.Header
}

// As returns a client for caller as it is now.
func (s *Server) As(caller *sdk.Caller) *Client {
	client := s.WithToken(Token(s.t, Environment, s.product, caller))
	client.Caller = caller
	return client
}

// WithToken returns a client that sends token, whatever it is.
func (s *Server) WithToken(token string) *Client {
	return &Client{server: s, header: http.Header{"Authorization": {"Bearer " + token}}}
}

// Under returns a client that puts prefix before every path.
func (c *Client) Under(prefix string) *Client {
	next := *c
	next.prefix = prefix
	return &next
}

// WithHeader returns a client that also sends this header.
func (c *Client) WithHeader(name, value string) *Client {
	next := *c
	next.header = c.header.Clone()
	next.header.Set(name, value)
	return &next
}

// Get sends a GET.
func (c *Client) Get(path string) *Response { return c.Do(http.MethodGet, path, nil) }

// Post sends a POST.
func (c *Client) Post(path string, body any) *Response { return c.Do(http.MethodPost, path, body) }

// Patch sends a PATCH.
func (c *Client) Patch(path string, body any) *Response { return c.Do(http.MethodPatch, path, body) }

// Delete sends a DELETE.
func (c *Client) Delete(path string) *Response { return c.Do(http.MethodDelete, path, nil) }

// Do sends a request. A body of type []byte goes as it is, and any other but nil
// as JSON. The content type is application/json unless the client has another.
func (c *Client) Do(method, path string, body any) *Response {
	t := c.server.t
	t.Helper()
	reply := &Response{t: t, request: method + " " + path}
	assert.NoError(t, c.send(method, path, body, reply), reply.request)
	return reply
}

func (c *Client) send(method, path string, body any, reply *Response) (err error) {
	content, raw := body.([]byte)
	if !raw && body != nil {
		if content, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(c.server.t.Context(), method, c.server.URL+c.prefix+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.server.server.Client().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply.Status, reply.Header = response.StatusCode, response.Header
	reply.Body, err = io.ReadAll(response.Body)
	return err
}

// Response is a whole reply.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	t       testing.TB
	request string
}

// Is ends the test unless the reply has this status.
func (r *Response) Is(status int) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got status %d, want %d: %.2000s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Into decodes the body.
func (r *Response) Into(target any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Body, target), "%s: %.2000s", r.request, r.Body)
}

// Object returns the body, which must be a JSON object.
func (r *Response) Object() (object Object) {
	r.t.Helper()
	r.Into(&object)
	return object
}

// Failure is the "error" of an error reply.
type Failure struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	RequestID string `json:"request_id"`
	Details   Object `json:"details"`
}

// Fails ends the test unless the reply is a well-formed error of this kind.
func (r *Response) Fails(status int, code string) Failure {
	r.t.Helper()
	var body struct{ Error Failure }
	r.Is(status).Into(&body)
	require.Equal(r.t, code, body.Error.Code, "%s: %s", r.request, r.Body)
	require.NotEmpty(r.t, body.Error.Message, r.request)
	require.Equal(r.t, r.Header.Get("X-Request-Id"), body.Error.RequestID, r.request)
	return body.Error
}
