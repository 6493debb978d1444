package gatewaytest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// Object is a JSON object.
type Object = map[string]any

// Client calls one endpoint with one secret.
type Client struct {
	T    testing.TB
	HTTP *http.Client
	// URL is the MCP endpoint, and Origin where REST paths start.
	URL, Origin string
	// ID is the credential's.
	ID, Secret string
}

// Key creates a key, and its team (default acme) if need be. With a role, a new
// member is its creator. With no scopes, it has all.
func (g *Gateway) Key(environment, product string, role policy.Role, spec realm.KeySpec) Client {
	t, r := g.t, g.Realm(environment)
	t.Helper()
	spec.Team, spec.AllScopes = cmp.Or(spec.Team, "acme"), spec.AllScopes || len(spec.Scopes) == 0
	if _, err := r.CreateTeam(t.Context(), spec.Team, realm.TeamSettings{}); !fault.Is(err, fault.Conflict) {
		require.NoError(t, err)
	}
	if role != policy.Service {
		spec.Creator = cmp.Or(spec.Creator, string(role)+"@example.com")
		_, err := r.SetMember(t.Context(), spec.Team, realm.MemberSettings{Email: spec.Creator, Role: role})
		require.NoError(t, err)
	}
	endpoint, err := g.Config.Endpoint(environment, product)
	require.NoError(t, err)
	issued, err := r.CreateKey(t.Context(), endpoint, spec)
	require.NoError(t, err)
	return Client{T: t, HTTP: g.HTTP, URL: endpoint.URL, Origin: endpoint.Origin, ID: issued.ID, Secret: issued.Secret}
}

// With returns the client with another secret.
func (c Client) With(secret string) Client {
	c.Secret = secret
	return c
}

// Response is an HTTP response, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request. Headers are pairs of name and value.
func (c Client) Do(method, url string, body io.Reader, headers ...string) Response {
	c.T.Helper()
	response, err := c.Try(method, url, body, headers...)
	require.NoError(c.T, err)
	return response
}

// Try is Do for a request that may get no answer.
func (c Client) Try(method, url string, body io.Reader, headers ...string) (Response, error) {
	request, err := http.NewRequestWithContext(c.T.Context(), method, url, body)
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Secret != "" {
		request.Header.Set("Authorization", "Bearer "+c.Secret)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(read)}, err
}

// Post sends a body to the MCP endpoint.
func (c Client) Post(body string, headers ...string) Response {
	c.T.Helper()
	return c.Do(http.MethodPost, c.URL, strings.NewReader(body), headers...)
}

// REST sends a request to the REST door.
func (c Client) REST(method, path, body string, headers ...string) Response {
	c.T.Helper()
	return c.Do(method, c.Origin+path, strings.NewReader(body), headers...)
}

// Get returns the JSON body's value at a path such as "error.code" or "items.0.id".
func (r Response) Get(path string) any {
	value, _ := schema.Decode([]byte(r.Body))
	for step := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case Object:
			value = parent[step]
		case []any:
			var index int
			if _, err := fmt.Sscan(step, &index); err != nil || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

// Text is Get as a string, which is empty if the value is absent or null.
func (r Response) Text(path string) string {
	if value := r.Get(path); value != nil {
		return schema.Text(value)
	}
	return ""
}

// Code is the code of an error body, or "" for a success.
func (r Response) Code() string { return r.Text("error.code") }

// CallBody returns a tools/call request. Arguments are JSON text, or a value to encode.
func CallBody(tool string, arguments any) string {
	text, isText := arguments.(string)
	if !isText {
		encoded, _ := json.Marshal(arguments)
		text = string(encoded)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, text)
}

// Call calls a tool. The body of what it returns is the structured content, or
// else the error, whether of the tool, of JSON-RPC or of HTTP.
func (c Client) Call(tool string, arguments any) Response {
	c.T.Helper()
	return c.unwrap(c.Post(CallBody(tool, arguments)))
}

// Must is Call for a call that has to succeed.
func (c Client) Must(tool string, arguments any) Response {
	c.T.Helper()
	response := c.Post(CallBody(tool, arguments))
	require.NoError(c.T, response.checkSuccess(), "%s: %s", tool, response.Body)
	return c.unwrap(response)
}

// checkSuccess says why a response is not a tool's success.
func (r Response) checkSuccess() error {
	_, hasResult := r.Get("result").(Object)
	switch {
	case r.Status != http.StatusOK:
		return fmt.Errorf("the HTTP status is %d", r.Status)
	case !json.Valid([]byte(r.Body)):
		return errors.New("the body is not JSON")
	case !hasResult || r.Get("result.content") == nil:
		return errors.New("the reply has no result")
	case r.Get("result.isError") == true:
		return errors.New("the tool failed")
	}
	return nil
}

func (c Client) unwrap(response Response) Response {
	c.T.Helper()
	if response.Get("result.isError") == true {
		require.Nil(c.T, response.Get("result.structuredContent"))
		response.Body = response.Text("result.content.0.text")
	} else if response.Get("result") != nil {
		response.Body = response.Text("result.structuredContent")
	}
	return response
}

// Tools returns the names in tools/list.
func (c Client) Tools() []string {
	c.T.Helper()
	response := c.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	require.Equal(c.T, http.StatusOK, response.Status, response.Body)
	var names []string
	for _, tool := range response.Get("result.tools").([]any) {
		names = append(names, tool.(Object)["name"].(string))
	}
	return names
}
