package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/pb33f/jsonschema/v6"
)

// memo remembers which small whole numbers a schema has accepted. The validator
// reads every number as an exact fraction, which costs more than all its other
// work, and most numbers in arguments are small counts that come again.
type memo struct {
	schema   jsonschema.Schema
	accepted [16]atomic.Uint64 // a bit for each number below 1,024
}

// memoize puts a memo in place of each schema of numbers that a path of
// properties, items and variants leads to.
func memoize(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if kinds := ownKinds(s); kinds&^Null == Number {
		*s = jsonschema.Schema{
			DraftVersion: s.DraftVersion, Location: s.Location, Extensions: []jsonschema.SchemaExt{&memo{schema: *s}},
		}
		return
	}
	other, _ := s.AdditionalProperties.(*jsonschema.Schema)
	properties := slices.Collect(maps.Values(s.Properties))
	for _, part := range slices.Concat(properties, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Items2020, other}) {
		memoize(part)
	}
}

// written returns the schema that a memo stands for, and any other as it is.
func written(s *jsonschema.Schema) *jsonschema.Schema {
	if s != nil && len(s.Extensions) > 0 {
		return &s.Extensions[0].(*memo).schema
	}
	return s
}

func (m *memo) Validate(ctx *jsonschema.ValidatorContext, value any) {
	var word *atomic.Uint64
	var bit uint64
	if digits, ok := value.(json.Number); ok {
		if n, err := strconv.ParseUint(string(digits), 10, 64); err == nil && n/64 < uint64(len(m.accepted)) {
			word, bit = &m.accepted[n/64], 1<<(n%64)
			if word.Load()&bit != 0 {
				return
			}
		}
	}
	if err := ctx.Validate(&m.schema, value, nil); err != nil {
		ctx.AddErr(err)
	} else if word != nil {
		word.Or(bit)
	}
}
