package signin

import (
	"context"
	"net"
	"net/http"
	"testing"
)

// ReachProvidersAt sends every request for a provider, whatever its host, to a test's own server.
func ReachProvidersAt(t *testing.T, address string) {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	providerHTTP.Transport = &http.Transport{DialContext: dial, DialTLSContext: dial}
	t.Cleanup(func() { providerHTTP.Transport = nil })
}
