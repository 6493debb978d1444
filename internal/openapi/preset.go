package openapi

import (
	"errors"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/identity"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const attributePrefix = "team.attributes."

// facts are what an argument can be bound to, named as in the identity token.
var facts = map[string]func(*identity.Caller) string{
	"team.id":             func(c *identity.Caller) string { return c.Team.ID },
	"team.slug":           func(c *identity.Caller) string { return c.Team.Slug },
	"team.external_id":    func(c *identity.Caller) string { return c.Team.ExternalID },
	"credential.id":       func(c *identity.Caller) string { return c.Credential.ID },
	"creator.id":          func(c *identity.Caller) string { return creator(c).ID },
	"creator.email":       func(c *identity.Caller) string { return creator(c).Email },
	"creator.external_id": func(c *identity.Caller) string { return creator(c).ExternalID },
}

func creator(c *identity.Caller) identity.Creator {
	if c.Creator == nil {
		return identity.Creator{}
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
		return errors.New("expected " + strings.Join(sortedKeys(facts), ", ") + " or " + attributePrefix + "NAME")
	}
	return nil
}

func (b binding) of(caller *identity.Caller) string {
	if name, ok := strings.CutPrefix(string(b), attributePrefix); ok {
		return caller.Team.Attributes[name]
	}
	return facts[string(b)](caller)
}

func fixedAs(value any) string { return "fixed to " + schema.Text(value) }

// checker returns a function that gives a value the argument's type, and validates it.
func (a *argument) checker() (func(any) (any, error), error) {
	name := a.Name
	compiled, err := schema.Compile(object{"properties": object{name: a.schema}, "required": []any{name}})
	return func(value any) (any, error) {
		arguments := schema.Arguments{name: value}
		err := compiled.Check(arguments)
		return arguments[name], err
	}, err
}

type preset = func(schema.Arguments, *identity.Caller) error

// preset returns the function that fills in a fixed or bound argument.
func (a *argument) preset() (preset, error) {
	check, err := a.checker()
	if err != nil {
		return nil, err
	}
	name, bound := a.Name, a.bound
	if bound == "" {
		value, err := check(a.fixed)
		if err != nil && word(a.fixed) != "" { // YAML reads 2024 as a number where text is meant
			if text, textErr := check(word(a.fixed)); textErr == nil {
				value, err = text, nil
			}
		}
		return func(arguments schema.Arguments, _ *identity.Caller) error {
			arguments[name] = value
			return nil
		}, err
	}
	isList := slices.Contains(types(a.schema), "array")
	return func(arguments schema.Arguments, caller *identity.Caller) (err error) {
		fact := bound.of(caller)
		if strings.TrimSpace(fact) == "" {
			return fault.New(fault.Forbidden, "This operation acts for the caller's %s, and this credential has none. Tell the operator.", bound).With("layer", "plugin")
		}
		if arguments[name] = fact; isList {
			arguments[name] = []any{fact}
		}
		if arguments[name], err = check(arguments[name]); err != nil {
			return fault.New(fault.Forbidden, "This operation acts for the caller's %s, which is not a value that it takes. Tell the operator.", bound).With("layer", "plugin")
		}
		return nil
	}, nil
}

func inTurn(presets []preset) preset {
	if len(presets) == 0 {
		return nil
	}
	return func(arguments schema.Arguments, caller *identity.Caller) error {
		for _, fill := range presets {
			if err := fill(arguments, caller); err != nil {
				return err
			}
		}
		return nil
	}
}
