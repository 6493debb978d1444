//go:build integration

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// TestDocs follows the examples of the manual's pages, each beside a dev of its own.
func TestDocs(t *testing.T) {
	for _, page := range []string{"configuration", "teams", "policy", "calls", "rest", "management", "incidents"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile("../../docs/" + page + ".md")
			require.NoError(t, err)
			guide := testbed.ReadGuide(string(text), "3100", "3200", "9100", "9200", "9300")
			guide.Follow(t, t.TempDir(), guide.OnFreePorts(`export ACME_TOKEN=token
gatehouse dev --listen 127.0.0.1:3100 --ops-listen 127.0.0.1:9100 >&2 &
curl -s --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:9100/readyz >&2`))
		})
	}
}
