package schema_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

//nolint:lll // its table reads best with one case to a line
func BenchmarkArguments(b *testing.B) {
	document, err := schema.Decode([]byte(`{"type":"object","additionalProperties":false,"required":["id"],"properties":{
		"id":{"type":"string","maxLength":64}, "status":{"type":"string","enum":["open","paid"]},
		"limit":{"type":"integer","minimum":1,"maximum":50}, "note":{"type":"string","maxLength":10000},
		"lines":{"type":"array","items":{"type":"object","required":["sku"],"properties":{"sku":{"type":"string"},"quantity":{"type":"integer"}}}}}}`))
	require.NoError(b, err)
	input, err := schema.Compile(document.(map[string]any))
	require.NoError(b, err)
	for name, text := range map[string]string{
		"read": `{"id":"ord_1f2e3d4c5b6a7988","status":"paid","limit":25}`,
		"write": `{"id":"ord_1f2e3d4c5b6a7988","note":"` + strings.Repeat(`Call the buyer \"today\". `, 60) +
			`","lines":[` + strings.Repeat(`{"sku":"A-1001","quantity":12},`, 16) + `{"sku":"last"}]}`,
	} {
		data := []byte(text)
		arguments, err := schema.Decode(data)
		require.NoError(b, err)
		for step, run := range map[string]func() error{
			"decode": func() error { _, err := schema.Decode(data); return err },
			"check":  func() error { return input.Check(arguments.(schema.Arguments)) },
			"encode": func() error { return schema.Encode(io.Discard, arguments) },
		} {
			b.Run(name+"/"+step, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
