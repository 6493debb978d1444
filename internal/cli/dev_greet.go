package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
)

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// greet prints what a newcomer needs for a first call.
func (s *sandbox) greet(ctx context.Context, c *config.Config, local realm.Realm, keys map[string]string) error {
	link, err := signin.Link(ctx, local, c.Endpoints[0], demoOwner, config.ConsolePath, 24*time.Hour)
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Gatehouse is running: environment %s, team %s, data in %s. Ctrl-C stops it.\n", devEnvironment, demoTeam, s.dir)
	for _, e := range c.Endpoints {
		header := fmt.Sprintf(`"Authorization: Bearer %s"`, keys[e.Plugin.Name])
		fmt.Fprintf(&out, "\n%s (%d tools)\n  Endpoint  %s\n  Key       %s\n\n",
			e.Plugin.Title, len(e.Plugin.Tools()), e.URL, keys[e.Plugin.Name])
		fmt.Fprintf(&out, "  curl %s -H %s -H \"Content-Type: application/json\" -d '%s'\n", e.URL, header, listTools)
		fmt.Fprintf(&out, "  claude mcp add --transport http %s %s --header %s\n", e.Plugin.Name, e.URL, header)
	}
	fmt.Fprintf(&out, "\nConsole     %s\n            (works once, as %s)\nMetrics     http://%s/metrics\n\n", link, demoOwner, s.Ops.Addr())
	_, err = fmt.Print(out.String())
	return err
}
