package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"

	"cel.dev/cel-go/common/types"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// input is one call's arguments as conditions see them. It is made once,
// however many rules look at it.
type input struct {
	variables map[string]any
	// keys are those that the schema does not declare, by the names that they
	// could set. Two are enough to tell whether any differs from a given spelling.
	keys map[string][2]string
}

func newInput(arguments schema.Arguments, root *node) (*input, error) {
	in := &input{keys: map[string][2]string{}}
	args, err := in.convert(arguments, root)
	in.variables = map[string]any{"args": args}
	return in, err
}

// convert returns a value as CEL takes it.
func (in *input) convert(value any, at *node) (_ any, err error) {
	switch value := value.(type) {
	case json.Number:
		return convertNumber(value, at.celType.Kind())
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = in.convert(value[i], cmp.Or(at.elements, untyped))
		}
		return items, err
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			if at.fields[name] == nil {
				in.note(name)
			}
			if fields[name], err = in.convert(field, cmp.Or(at.fields[name], at.elements, untyped)); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}

func (in *input) note(key string) {
	for part := range plugin.Spell(key).Parts() {
		switch known := in.keys[part]; {
		case known[0] == "":
			in.keys[part] = [2]string{key}
		case known[0] != key:
			in.keys[part] = [2]string{known[0], key}
		}
	}
}

// checkSpelling refuses another spelling of a name that a condition mentions:
// the condition would miss it, and a lenient backend might not.
func (in *input) checkSpelling(c *condition) error {
	for name, letters := range c.names {
		for _, key := range in.keys[letters] {
			if key != "" && key != name {
				return fmt.Errorf("the field %.64q could be taken for %.64q", key, name)
			}
		}
	}
	return nil
}

// convertNumber keeps an integer exact, however it is written.
func convertNumber(number json.Number, kind types.Kind) (any, error) {
	if kind != types.DoubleKind {
		if plain, err := number.Int64(); err == nil {
			return plain, nil
		}
		if exact, ok := new(big.Rat).SetString(string(number)); ok && exact.IsInt() && exact.Num().IsInt64() {
			return exact.Num().Int64(), nil
		}
	}
	return number.Float64()
}
