// Command gatehouse gives product backends governed MCP endpoints.
package main

import (
	"context"
	"net/http"
	"os"

	"github.com/gatehouse-mcp/gatehouse/internal/cli"
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	steerdplugin "github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	stuckbotplugin "github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/steerd"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

func main() {
	os.Exit(cli.Main(cli.BuiltIn{
		Plugins:  []openapi.Folder{steerdplugin.Folder(), stuckbotplugin.Folder()},
		Services: []cli.Service{service(steerd.Service()), service(stuckbot.Service())},
	}))
}

// service hands a backend to the commands, which import no product.
func service(s chassis.Service) cli.Service {
	return cli.Service{
		Name: s.Name, Schema: s.Schema, Seed: s.Seed,
		Start: func(ctx context.Context, deps cli.ServiceDeps) (http.Handler, error) {
			return s.Start(ctx, chassis.Deps(deps))
		},
	}
}
