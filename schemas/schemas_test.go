package schemas

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/pb33f/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
)

var update = flag.Bool("update", false, "rewrite the schemas instead of comparing them")

func TestSchemasMatchTheGoTypes(t *testing.T) {
	for _, file := range []struct {
		name      string
		of        reflect.Type
		variables bool
		required  []string
	}{
		{"plugin", reflect.TypeFor[manifest.Manifest](), false, []string{"name", "key_prefixes", "operations"}},
		{"gatehouse", reflect.TypeFor[config.File](), true, []string{"secrets", "environments"}},
	} {
		s := (&generator{t, file.variables, map[string]string{}, map[string][]string{}}).schema(file.of)
		s["$schema"], s["title"], s["required"] = "http://json-schema.org/draft-07/schema#", file.name+".yaml", file.required
		want, err := json.MarshalIndent(s, "", "  ")
		require.NoError(t, err)
		path := file.name + ".schema.json"
		want = append(want, '\n')
		if *update {
			require.NoError(t, os.WriteFile(path, want, 0o644))
		}
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(saved), "%s is out of date; run `go test ./schemas -update`", path)
	}
}

func TestSchemasTellGoodFilesFromBad(t *testing.T) {
	validate := func(name, text string) error {
		compiled, err := jsonschema.NewCompiler().Compile(name + ".schema.json")
		require.NoError(t, err)
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(text), &value))
		return compiled.Validate(value)
	}
	manifests, err := filepath.Glob("../plugins/*/plugin.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, manifests)
	for _, path := range manifests {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NoError(t, validate("plugin", string(text)), path)
	}
	const plugin = "name: x\nkey_prefixes: {key: xx}\noperations:\n  op: "
	assert.NoError(t, validate("plugin", plugin+"{scopes: any, timeout: 5s, arguments: {a: {in: header, fixed: 1}, b: {bind: team.id}}}"))
	assert.ErrorContains(t, validate("plugin", plugin+"{scope: any}"), "'scope' not allowed")
	assert.ErrorContains(t, validate("plugin", plugin+"{arguments: {a: {in: cookie}}}"), "must be one of")

	const server = "secrets: ['${SECRET}']\ndatabase_pool: ${POOL}\nenvironments: {local: {products: {x: "
	assert.NoError(t, validate("gatehouse", server+"{limits: off, backend: {auth: shared}}, y: {limits: {team: 5/s}}}}}"))
	assert.ErrorContains(t, validate("gatehouse", server+"{backend: {auth: none}}}}}"), "must be one of")
}
