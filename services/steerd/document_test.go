package steerd

import (
	"os"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

func TestThePluginHasTheCurrentDocument(t *testing.T) {
	chassistest.CheckDocument(t, newAPI(nil).API, "../../plugins/steerd/openapi.json")
}

// The gateway goes by the plugin's scopes and the service by its own. Were they to
// differ, a key would be offered a tool that it cannot call.
func TestTheServiceNeedsExactlyThePluginsScopes(t *testing.T) {
	var plugin struct {
		Operations map[string]struct{ Scopes string }
	}
	text, err := os.ReadFile("../../plugins/steerd/plugin.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &plugin))

	c := start(t)
	keyless := c.key("owner")
	for path, item := range newAPI(nil).OpenAPI().Paths {
		path = strings.NewReplacer(Prefix, "", "{id}", "none", "/search", "/search?query=a").Replace(path)
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			scopes := plugin.Operations[op.OperationID].Scopes
			require.Equal(t, scopes, keyless.Do(op.Method, path, nil).Fails(403, "forbidden").Details["required_scope"], op.OperationID)
			for scope := range strings.SplitSeq(scopes, " or ") {
				require.NotEqual(t, 403, c.key("owner", scope).Do(op.Method, path, nil).Status, op.OperationID)
			}
			delete(plugin.Operations, op.OperationID)
		}
	}
	require.Empty(t, plugin.Operations, "operations that the service lacks")
}

func TestEveryFilterAndReferenceHasAnIndex(t *testing.T) {
	schema, err := migrations.ReadFile("migrations/001_crm.sql")
	require.NoError(t, err)
	for _, resource := range catalog {
		k := resource.describe()
		for _, f := range append(k.filters, k.fields...) {
			if f.ref != "" || f.Tag.Get("query") != "" && f.Tag.Get("narrow") == "" {
				require.Regexp(t, "ON "+k.plural+` \(team_id, (archived, )?`+f.column+`(, archived)?, id\)`, string(schema))
			}
		}
	}
}
