package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// greet prints what a newcomer needs for a first call.
func (s *sandbox) greet(_ context.Context, c *config.Config, _ *store.DB, keys map[string]string) error {
	var out strings.Builder
	fmt.Fprintf(&out, "Gatehouse is running: environment %s, team %s, data in %s. Ctrl-C stops it.\n", devEnvironment, demoTeam, s.dir)
	for _, e := range c.Endpoints {
		header := fmt.Sprintf(`"Authorization: Bearer %s"`, keys[e.Plugin.Name])
		fmt.Fprintf(&out, "\n%s (%d tools)\n  Endpoint  %s\n  Key       %s\n\n", e.Plugin.Title, len(e.Plugin.Tools()), e.URL, keys[e.Plugin.Name])
		fmt.Fprintf(&out, "  curl %s -H %s -H \"Content-Type: application/json\" -d '{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}'\n", e.URL, header)
		fmt.Fprintf(&out, "  claude mcp add --transport http %s %s --header %s\n", e.Plugin.Name, e.URL, header)
	}
	fmt.Fprintf(&out, "\nMetrics     http://%s/metrics\n\n", s.Ops.Addr())
	_, err := fmt.Print(out.String())
	return err
}
