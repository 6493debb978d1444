package oauth

import (
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// FetchDocumentsWith lets the servers that a test starts reach its own loopback server.
func FetchDocumentsWith(t *testing.T, transport http.RoundTripper) {
	guarded := documentTransport
	documentTransport = transport
	t.Cleanup(func() { documentTransport = guarded })
}

func TestPublic(t *testing.T) {
	for address := range strings.FieldsSeq(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 ` +
		`169.254.0.1 172.16.0.1 192.168.0.1 192.0.0.8 198.18.0.1 224.0.0.1
		255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1%eth0 fec0::1 ff02::1`) {
		assert.False(t, public(netip.MustParseAddr(address)), address)
	}
	for _, address := range []string{"11.0.0.1", "172.32.0.1", "::ffff:11.0.0.1", "2600::1"} {
		assert.True(t, public(netip.MustParseAddr(address)), address)
	}
}

// FuzzParameters checks that, whatever an authorization request holds, its
// answer goes only where the client registered, and carries the state unchanged.
func FuzzParameters(f *testing.F) {
	f.Add("http://localhost/cb", "redirect_uri=http://localhost:80/cb&state=a%26b&resource=https://live.test/mcp/")
	f.Add("https://app.test/cb?x=1", "redirect_uri=https%3A%2F%2Fapp.test%2Fcb%3Fx%3D1&resource=https://live.test@other.test")
	f.Add("cursor://editor/cb", "redirect_uri=cursor://editor/cb&state=%0d%0a&state=")
	f.Add("http://[::1]:1/", "redirect_uri=http://[::1]:2/&resource=HTTPS://LIVE.TEST:443")
	endpoints := []*gateway.Endpoint{{Endpoint: &config.Endpoint{Origin: "https://live.test", Host: "live.test", Path: "/mcp"}}}
	// What a browser takes for loopback, written without url.Parse.
	loopback := regexp.MustCompile(`(?i)^https?://(localhost|127\.0\.0\.1|\[::1\])(:\d*)?(/|\?|$)`)
	f.Fuzz(func(t *testing.T, registered, encoded string) {
		query, err := web.ParseValues(encoded)
		if err != nil || unambiguous(query) != nil {
			return
		}
		if resource := query.Get("resource"); resource != "" {
			if _, err := targets(endpoints, resource); err == nil {
				require.Regexp(t, `(?i)^https://l.ve\.test`, resource)
			}
		}
		given := query.Get("redirect_uri")
		if !sameRedirect(registered, given) {
			return
		}
		require.True(t, given == registered || loopback.MatchString(given) && loopback.MatchString(registered))
		require.True(t, loopback.MatchString(given) || !regexp.MustCompile(`(?i)^(http|javascript|data|file):`).MatchString(given))
		a := &authorization{Request: &web.Request{Query: query, Site: &web.Site{}}, returnTo: given}
		answer := a.answer(url.Values{"code": {"c"}})
		require.NotRegexp(t, `[^!-~]|[#\\]`, answer)
		sent, err := url.ParseQuery(answer[len(given)+1:])
		require.NoError(t, err)
		require.Equal(t, query.Get("state"), sent.Get("state"))
	})
}

func FuzzClientMetadata(f *testing.F) {
	f.Add(`{"client_name": " a\u202e\nb ", "redirect_uris": ["https://app.test/cb"]}`)
	f.Fuzz(func(t *testing.T, metadata string) {
		if c, err := parseClient([]byte(metadata)); err == nil {
			require.NotEmpty(t, c.Name)
			require.LessOrEqual(t, len("mcp/"+c.Name), 200)
			require.False(t, strings.ContainsFunc(c.Name, func(r rune) bool { return !unicode.IsGraphic(r) }))
		}
	})
}
