package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/server"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// shouter is a whole kind of backend. It answers with its argument in capitals.
type shouter struct{ closed chan struct{} }

type shout struct{ text string }

func (s shouter) Prepare(_ *plugin.Operation, arguments sdk.Arguments) (backend.Request, error) {
	return shout{arguments["text"].(string)}, nil
}

func (s shouter) Close() error {
	close(s.closed)
	return nil
}

func (s shout) Targets() []string { return []string{s.text} }

func (s shout) Send(_ context.Context, envelope *backend.Envelope) (*backend.Result, error) {
	body, err := json.Marshal(map[string]any{"text": strings.ToUpper(s.text), "signed": envelope.Auth.Value != "", "secret": 1})
	return &backend.Result{ContentType: plugin.JSONType, Body: body}, err
}

const shouting = `backend_kind: shouter
operations:
  shout: {route: POST /shout, scopes: all, arguments: {text: {schema: {type: string}, required: true}}, result: {drop: [secret]}}`

func TestAnotherKindOfBackendGetsEveryStageForOneLine(t *testing.T) {
	closed := make(chan struct{})
	server.Backends["shouter"] = func(backend.Setup) (backend.Backend, error) { return shouter{closed}, nil }
	defer delete(server.Backends, "shouter")

	g := gatewaytest.StartPlugin(t, shouting, http.NotFoundHandler(), "")
	client := g.Key("local", "app", policy.Service, realm.KeySpec{})
	answer := client.Must("shout", `{"text":"hi","idempotency_key":"k"}`)
	assert.Equal(t, "HI true", answer.Text("text")+" "+answer.Text("signed"))
	assert.Nil(t, answer.Get("secret"))
	repeat := client.REST("POST", "/api/shout", `{"text":"hi"}`, "Idempotency-Key", "k")
	assert.Equal(t, "HI true", repeat.Text("text")+" "+repeat.Header.Get("Idempotent-Replayed"))
	assert.Equal(t, "invalid_request", client.Call("shout", `{}`).Code())

	g.Stop()
	rows, err := audit.Entries(t.Context(), g.DB, audit.Filter{Environment: "local", Operation: "shout"}, "", 10)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	assert.Equal(t, "hi ok", rows[0].Target+" "+rows[0].Outcome)
	select {
	case <-closed:
	default:
		t.Error("the backend was not closed")
	}
}

func TestAKindOfBackendThatIsNotCompiledInIsRefused(t *testing.T) {
	loaded, err := manifest.Load(gatewaytest.Plugin(shouting)[0])
	require.NoError(t, err)
	assert.EqualError(t, server.Backends.Check(loaded), `the backend_kind of app is "shouter", but this gateway has only: rest`)
}
