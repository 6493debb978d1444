package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const attributePrefix = "team.attributes."

// facts are what an argument can be bound to, named as in the identity token.
var facts = map[string]func(*sdk.Caller) string{
	"team.id":             func(c *sdk.Caller) string { return c.Team.ID },
	"team.slug":           func(c *sdk.Caller) string { return c.Team.Slug },
	"team.external_id":    func(c *sdk.Caller) string { return c.Team.ExternalID },
	"credential.id":       func(c *sdk.Caller) string { return c.Credential.ID },
	"creator.id":          func(c *sdk.Caller) string { return creator(c).ID },
	"creator.email":       func(c *sdk.Caller) string { return creator(c).Email },
	"creator.external_id": func(c *sdk.Caller) string { return creator(c).ExternalID },
}

func creator(c *sdk.Caller) sdk.Creator {
	if c.Creator == nil {
		return sdk.Creator{}
	}
	return *c.Creator
}

// binding is a fact about the caller: team.id, team.slug, team.external_id,
// team.attributes.NAME, credential.id, creator.id, creator.email or creator.external_id.
type binding string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (b *binding) UnmarshalText(text []byte) error {
	*b = binding(strings.ToLower(string(text)))
	if name, ok := strings.CutPrefix(string(*b), attributePrefix); ok && name != "" {
		*b = binding(attributePrefix + string(text[len(attributePrefix):]))
	} else if facts[string(*b)] == nil {
		return errors.New("expected " + strings.Join(tree.SortedKeys(facts), ", ") + " or " + attributePrefix + "NAME")
	}
	return nil
}

func (b binding) of(caller *sdk.Caller) string {
	if name, ok := strings.CutPrefix(string(b), attributePrefix); ok {
		return caller.Team.Attributes[name]
	}
	return facts[string(b)](caller)
}

// checker returns a function that gives a value the argument's type, and validates it.
func (a *argument) checker() (func(any) (any, error), error) {
	name := a.Name
	compiled, err := schema.Compile(object{"properties": object{name: a.Schema}, "required": []any{name}})
	return func(value any) (any, error) {
		arguments := schema.Arguments{name: value}
		err := compiled.Check(arguments)
		return arguments[name], err
	}, err
}

type preset = func(schema.Arguments, *sdk.Caller) error

// preset returns the function that fills in a fixed or bound argument.
func (a *argument) preset() (preset, error) {
	check, err := a.checker()
	if err != nil {
		return nil, err
	}
	name, bound := a.Name, a.bound
	if bound == "" {
		value, err := check(a.Fixed)
		if err != nil && tree.Word(a.Fixed) != "" { // YAML reads 2024 as a number where text is meant
			if text, textErr := check(tree.Word(a.Fixed)); textErr == nil {
				value, err = text, nil
			}
		}
		return func(arguments schema.Arguments, _ *sdk.Caller) error {
			arguments[name] = value
			return nil
		}, err
	}
	isList := slices.Contains(schema.Types(a.Schema), "array")
	return func(arguments schema.Arguments, caller *sdk.Caller) (err error) {
		fact := bound.of(caller)
		if strings.TrimSpace(fact) == "" {
			return fault.New(fault.Forbidden, "This operation acts for the caller's %s, and this credential has none. Tell the operator.",
				bound).With("layer", "plugin")
		}
		arguments[name] = fact
		if isList {
			arguments[name] = []any{fact}
		}
		if arguments[name], err = check(arguments[name]); err != nil {
			return fault.New(fault.Forbidden, "This operation acts for the caller's %s, "+
				"which is not a value that it takes. Tell the operator.", bound).With("layer", "plugin")
		}
		return nil
	}, nil
}

func allOf(presets []preset) preset {
	if len(presets) == 0 {
		return nil
	}
	return func(arguments schema.Arguments, caller *sdk.Caller) error {
		for _, fill := range presets {
			if err := fill(arguments, caller); err != nil {
				return err
			}
		}
		return nil
	}
}
