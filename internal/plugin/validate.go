package plugin

import (
	"fmt"
	"slices"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Validate checks a call's arguments, whatever the kind of backend, and leaves
// them as the backend will get them: mended, and with the fixed and bound ones.
func (o *Operation) Validate(arguments sdk.Arguments, caller *sdk.Caller) error {
	if err := o.Input.Check(arguments); err != nil {
		return err
	}
	for i := 0; i < len(o.Parameters) && len(o.Reserved) > 0; i++ {
		if err := o.checkNested(&o.Parameters[i], arguments); err != nil {
			return err
		}
	}
	if o.Preset == nil {
		return nil
	}
	return o.Preset(arguments, caller)
}

// ReservedSpellings returns [Operation.Reserved] in a new slice, as keys are compared.
func (o *Operation) ReservedSpellings() (names []Spelling) {
	for _, name := range o.Reserved {
		names = append(names, Spell(name))
	}
	return names
}

// Frees reports whether a caller may use a reserved name for fields nested inside the parameter.
func (p *Parameter) Frees(name Spelling) bool {
	return slices.ContainsFunc(p.Free, func(free string) bool { return Spell(free).Same(name) })
}

// checkNested refuses a reserved name at any depth of an argument, unless the plugin frees it there.
func (o *Operation) checkNested(parameter *Parameter, arguments sdk.Arguments) error {
	value, given := arguments[parameter.Name]
	if !given {
		return nil
	}
	reserved := slices.DeleteFunc(o.ReservedSpellings(), parameter.Frees)
	own := Spell(parameter.Wire)
	if slices.ContainsFunc(reserved, own.Contains) {
		return MustNotSet(parameter.Name, parameter.Wire)
	}
	if key, found := findKey(value, reserved, within(reserved, own)); found {
		return MustNotSet(parameter.Name, key)
	}
	return nil
}

// findKey returns a key within value that could set one of the names. Begun are
// the ends of those names, such as filter[account], whose starts lead to value.
func findKey(value any, names, begun []Spelling) (key string, found bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if key, found := findKey(item, names, begun); found {
				return key, true
			}
		}
	case map[string]any:
		for key, field := range value {
			spelling := Spell(key)
			if slices.ContainsFunc(names, spelling.Sets) || slices.ContainsFunc(begun, spelling.Sets) {
				return key, true
			}
			if key, found := findKey(field, names, append(within(names, spelling), within(begun, spelling)...)); found {
				return key, true
			}
		}
	}
	return "", false
}

// within returns what is left of the names that start with the key.
func within(names []Spelling, key Spelling) (rests []Spelling) {
	for _, name := range names {
		if rest, ok := name.Inside(key); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// MustNotSet refuses a key inside an argument.
func MustNotSet(argument, key string) error {
	return schema.Invalid(schema.Problem{Path: argument, Message: fmt.Sprintf("must not set %.80q", key)})
}
