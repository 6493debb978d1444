//go:build corpus

package onboard_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// corpus returns the documents in the folder that OPENAPI_CORPUS names.
func corpus(t testing.TB, pattern string) []string {
	dir := os.Getenv("OPENAPI_CORPUS")
	require.NotEmpty(t, dir, "set OPENAPI_CORPUS to a folder of OpenAPI documents")
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return !slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(path))
	})
	require.NotEmpty(t, paths, "%s has no %s", dir, pattern)
	return paths
}

func fromCorpus(t testing.TB, path string) *onboard.Made {
	made, err := onboard.New(onboard.Spec{Name: "api", Document: path, Out: t.TempDir()})
	require.NoError(t, err)
	return made
}

func TestCorpusDocuments(t *testing.T) {
	openapi3filter.RegisterBodyDecoder(plugin.FormType, decodeForm)
	for _, path := range corpus(t, "*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			made, doc := fromCorpus(t, path), original(t, path)
			operations := 0
			for _, item := range doc.Paths.Map() {
				operations += len(item.Operations())
			}
			assert.Equal(t, operations, len(made.Tools)+len(made.LeftOut), "every operation is accounted for")
			for _, left := range made.LeftOut {
				assert.Regexp(t, `DELETE|upload|download|redirect`, left.Reason, left.Name)
			}
			for _, finding := range made.Findings {
				assert.Equal(t, onboard.Warning, finding.Level, finding)
			}

			var current atomic.Pointer[plugin.Operation]
			g, client := serve(t, made.Dir, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if err := validate(doc, current.Load().Method, current.Load().Path, r); err != nil {
					http.Error(w, fmt.Sprintf("%.700v", err), http.StatusUnprocessableEntity)
				}
			}))
			assert.ElementsMatch(t, made.Tools, listWithSDK(t, client))
			tools, first := g.Config.Endpoints[0].Plugin.Tools(), 0
			for _, tool := range tools {
				current.Store(tool)
				input, err := schema.Decode(tool.Input.JSON)
				require.NoError(t, err)
				// A published schema is looser than a document's variants, so a draw for
				// such an operation may rightly be refused. Any other must pass at once.
				tries, draws := 1, 0
				if hasVariants(doc.Paths.Value(tool.Path).GetOperation(tool.Method)) {
					tries = 60
				}
				for _, optional := range []float64{0, 1} {
					refusal := "no draw"
					for try := 0; try < tries && refusal != ""; try, draws = try+1, draws+1 {
						chance := optional + (0.4-optional)*float64(min(try, 20))/20
						arguments := generator{rand.New(rand.NewPCG(uint64(try), 1)), chance}.object(input.(object))
						refusal = client.Call(tool.Name, schema.JSON(arguments)).Text("error.message")
					}
					assert.Empty(t, refusal, tool.Name)
				}
				if draws == 2 {
					first++
				}
			}
			t.Logf("%d operations, %d tools, %d accepted on their first draws", operations, len(tools), first)
		})
	}
}

// TestCorpusOutputSchemas asks for an output schema wherever the document has one.
func TestCorpusOutputSchemas(t *testing.T) {
	made := fromCorpus(t, corpus(t, "ory-hydra*")[0])
	path := filepath.Join(made.Dir, manifest.File)
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, regexp.MustCompile(`(?m)^(  (?:get|list)_\w+: \{)`).
		ReplaceAll(written, []byte("${1}output_schema: true, ")), 0o600))
	report, err := manifest.Inspect(manifest.Dir(made.Dir))
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(report.Plugin.Operations, func(o *plugin.Operation) bool { return o.Output != nil }))
	assert.Equal(t, onboard.Warning, onboard.Check(report)[0].Level)
	_, client := serve(t, made.Dir, http.NotFoundHandler())
	assert.ElementsMatch(t, made.Tools, listWithSDK(t, client))
}
