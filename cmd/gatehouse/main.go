// Command gatehouse gives product backends governed MCP endpoints.
package main

import (
	"github.com/gatehouse-mcp/gatehouse"
	steerdplugin "github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	stuckbotplugin "github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/steerd"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot"
)

func main() {
	gatehouse.Main(gatehouse.Options{
		Plugins:  []sdk.Plugin{steerdplugin.Plugin(), stuckbotplugin.Plugin()},
		Services: []gatehouse.Service{steerd.Service(), stuckbot.Service()},
	})
}
