//go:build integration

package stuckbot_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// These two run in real time, since the deadlines at stake are those of real sockets.

func TestAWaitOutlastsNginxsMinute(t *testing.T) {
	t.Parallel()
	w := start(t)
	creator := w.agent()
	ticket := create(creator, "Slow to solve")
	proxy := testbed.FreeAddress()
	cmd, err := testbed.Nginx(t.TempDir(), fmt.Sprintf(
		"server { listen %s; location / { proxy_pass http://%s; proxy_http_version 1.1; proxy_set_header Host localhost; } }", proxy,
		w.Address))
	require.NoError(t, err)
	testbed.Start(t, proxy, cmd.Path, cmd.Args[1:]...)
	creator.HTTP, creator.URL = http.DefaultClient, "http://"+proxy+"/mcp"

	answer := w.wait(creator, with(ticket, "timeout_seconds", 600))
	select {
	case early := <-answer:
		require.Fail(t, "the wait ended early", early.Body)
	case <-time.After(75 * time.Second):
	}
	solve(w.agent(), ticket)
	assert.Equal(t, "resolved", (<-answer).Text("outcome"))
}

func TestASilentBackendGivesAPITimeout(t *testing.T) {
	t.Parallel()
	g := gatewaytest.New(t)
	g.Start([]sdk.Plugin{stuckbot.Plugin()},
		`environments: {local: {products: {stuckbot: {url: "http://localhost/mcp", backend: {url: %q}}}}}`,
		g.Backend(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })))
	response := g.Key("local", "stuckbot", policy.Member, realm.KeySpec{}).Call("stuckbot_get_me", "{}")
	assert.Equal(t, []string{"api_timeout", "The backend did not answer within 30s."},
		[]string{response.Code(), response.Text("error.message")})
}
