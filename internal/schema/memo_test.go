package schema

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/pb33f/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestMemosChangeNoVerdict(t *testing.T) {
	const document = `{"type":"object","additionalProperties":{"type":"number","exclusiveMaximum":64},"properties":{
		"range":{"type":"integer","minimum":1,"maximum":65},
		"even":{"type":["integer","null"],"multipleOf":2},
		"list":{"type":"array","items":{"type":"integer","enum":[0,63,1023,1024]}},
		"either":{"oneOf":[{"type":"integer","maximum":64},{"type":"number","minimum":63}]}}}`
	decoded, err := Decode([]byte(document))
	require.NoError(t, err)
	remembering, err := Compile(decoded.(map[string]any))
	require.NoError(t, err)
	require.NotEmpty(t, remembering.compiled.Properties["range"].Extensions)

	resource, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:plain", resource))
	plain := compiler.MustCompile("urn:plain")

	testbed.Check(t, 5000, func(t *rapid.T) {
		near := rapid.SampledFrom([]int{0, 64, 1024, 1088}).Draw(t, "near") + rapid.IntRange(-2, 2).Draw(t, "offset")
		var value any = json.Number(strconv.Itoa(near) + rapid.SampledFrom([]string{"", "", ".0", ".5", "e1"}).Draw(t, "tail"))
		name := rapid.SampledFrom([]string{"range", "even", "list", "either", "other"}).Draw(t, "name")
		if name == "list" {
			value = []any{value}
		}
		arguments := Arguments{name: value}
		require.Equal(t, plain.Validate(arguments) == nil, remembering.compiled.Validate(arguments) == nil)
	})
}
