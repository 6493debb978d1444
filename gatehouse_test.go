package gatehouse_test

import (
	"context"
	"testing/fstest"
	"time"

	"github.com/gatehouse-mcp/gatehouse"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// A real program embeds plugin.yaml with //go:embed.
func ExampleMain() {
	files := fstest.MapFS{"plugin.yaml": {Data: []byte(`
name: clock
key_prefixes: {key: clk}
operations:
  get_time: {handler: now, scopes: any, description: Tell the time.}
`)}}
	now := func(context.Context, sdk.Host, sdk.Arguments) (sdk.Reply, error) {
		return sdk.Reply{Value: map[string]time.Time{"time": time.Now()}}, nil
	}
	gatehouse.Main(gatehouse.Options{Plugins: []sdk.Plugin{
		{Files: files, Handlers: map[string]sdk.Handler{"now": now}},
	}})
}
