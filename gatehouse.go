// Package gatehouse builds a gateway binary that has your own Go plugins:
//
//	func main() {
//		gatehouse.Main(gatehouse.Options{Plugins: []sdk.Plugin{
//			{Files: files, Handlers: map[string]sdk.Handler{"totals": totals}},
//		}})
//	}
//
// The binary has all the commands of the stock one. A plugin that needs no Go code
// needs no binary of its own: the configuration lists its folder.
package gatehouse

import (
	"os"

	"github.com/gatehouse-mcp/gatehouse/internal/cli"
	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Options say what is compiled into the binary.
type Options struct {
	// Plugins can be given endpoints without being listed under "plugins" in the configuration.
	Plugins []sdk.Plugin
	// Services are the backends that the commands "service" and "dev" can run.
	Services []Service
}

// Service is one of the backends that come with Gatehouse. Each package under
// services/ has a function that returns its own.
type Service = service.Service

// Main runs the command that [os.Args] names, and then exits the process.
func Main(options Options) {
	os.Exit(cli.Main(cli.BuiltIn(options)))
}
