//go:build integration

package oauth_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	service "github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

// tab drives one fresh Chromium.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openChromium(t *testing.T) tab {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1280, 1200), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return tab{t, ctx}
}

// load runs steps that lead to another page, and returns its text.
func (b tab) load(steps ...chromedp.Action[chromedp.Void]) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 30*time.Second)
	defer cancel()
	_, stuck := chromedp.RunResponse(ctx, steps...)
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	require.NoError(b.t, errors.Join(stuck, err), text)
	return text
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

// signIn goes from the gateway's sign-in page through the provider's two pages.
func (b tab) signIn(email string) string {
	b.t.Helper()
	b.load(click("a.primary"))
	b.load(chromedp.SendKeys(chromedp.CSS("[name=login]"), email),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), "any"), click("[type=submit]"))
	return b.load(click("[type=submit]"))
}

func TestFromTheFirst401ToAToolCallInChromium(t *testing.T) {
	g, provider, client := gatewaytest.New(t), testbed.FreeAddress(), testbed.FreeAddress()
	origin := "http://localhost:" + testbed.Port(g.Address)
	testbed.Start(t, provider, "node", "../../test/node/provider.js", testbed.Port(provider), origin+"/console/sign-in/callback")
	g.Start([]sdk.Plugin{stuckbot.Plugin()}, `environments: {staging: {
  sign_in: {oidc: {issuer: "http://%s", client_id: gatehouse, client_secret: a secret for tests}},
  products: {stuckbot: {url: "%s/mcp", backend: {url: %q}}}}}`, provider, origin, g.Backend(g.Service("staging", service.Service())))
	g.Member("staging", "acme", "lead@example.com", policy.Admin)
	g.Member("staging", "second", "lead@example.com", policy.Viewer)
	g.Member("staging", "acme", "unverified@example.com", policy.Admin)
	testbed.Start(t, client, "node", "../../test/node/oauth-client.js", origin+"/mcp", "stuckbot_get_me", testbed.Port(client))

	b := openChromium(t)
	assert.Contains(t, b.load(chromedp.Navigate("http://"+client+"/start")), "Sign in to StuckBot")
	assert.Contains(t, b.signIn("lead@example.com"), "Where should it connect?")
	assert.Contains(t, b.load(click(`a[href*="team=acme"]`)), "<script>document.title='run'</script>")
	title, err := chromedp.Run(b.ctx, chromedp.Title())
	require.NoError(t, err)
	assert.Equal(t, "Connect to StuckBot · staging", title)
	project, err := chromedp.Run(b.ctx, chromedp.Value(chromedp.CSS("[name=project]")))
	require.NoError(t, err)
	me := b.load(click("[name=project]"), click(`[data-tick*="read"]`), click("[value=approve]"))
	assert.Contains(t, me, `mcp/<script>`)
	assert.Contains(t, me, `["tickets:read_own","tickets:read_project"]`)
	assert.Contains(t, me, project)
	assert.Contains(t, b.load(chromedp.Navigate("http://"+client+"/again")), project, "the SDK refreshes")

	assert.Contains(t, b.load(chromedp.Navigate(origin+"/console/agents")), "mcp/<script>")
	const enter, tabKey = "\r", "\t"
	assert.Contains(t, b.load(chromedp.Focus(chromedp.CSS(".risky")), chromedp.KeyEvent(enter+tabKey+enter)),
		"No agents are connected", "by keyboard alone")
	assert.Contains(t, b.load(chromedp.Navigate("http://"+client+"/again")), "failed: InvalidGrantError")

	b = openChromium(t)
	b.load(chromedp.Navigate(origin + "/console"))
	assert.Contains(t, b.signIn("unverified@example.com"), "has not verified your email")
}
