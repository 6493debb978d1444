package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// checkBody refuses arguments that cannot share one body.
func checkBody(d *draft, entry operationEntry, at yamlfile.Place) error {
	if entry.ContentType != "" {
		if d.BodyType == "" || openapi.Rank(entry.ContentType) < 0 || strings.Contains(entry.ContentType, "*") {
			return at.At("content_type").
				Errorf("expected a JSON type, %s or %s, on an operation with arguments in its body", plugin.FormType, plugin.TextType)
		}
		d.BodyType = strings.TrimSpace(entry.ContentType)
	}
	var whole []*argument
	hasFields := false
	for _, a := range d.arguments {
		hasFields = hasFields || a.In == plugin.InField
		if a.In == plugin.InBody && !a.hidden {
			whole = append(whole, a)
		}
	}
	switch kind := openapi.MediaType(d.BodyType); {
	case len(whole) > 1:
		return at.At("arguments").Errorf("%s and %s are both the whole body", whole[0].Name, whole[1].Name)
	case kind == plugin.TextType && hasFields:
		return at.At("arguments").Errorf(`a text body has no fields; give it one argument with "in: whole_body"`)
	case len(whole) == 1 && (hasFields || kind == plugin.FormType):
		s := whole[0].Schema
		if hasFields && len(schema.Types(s))+len(schema.Variants(s)) > 0 && !schema.IsObject(s) {
			return at.At("arguments").Errorf("the body is not an object, so it has no fields to add, hide, fix or bind")
		}
		s["type"] = "object"
		delete(s, "nullable")
	}
	return nil
}

// compile makes the one flat object of arguments that callers see.
func compile(d *draft, _ operationEntry, at yamlfile.Place) (err error) {
	properties, taken := object{}, map[string]bool{}
	var needed, together, fields []string
	var presets []preset
	for _, a := range d.arguments {
		if err := d.addMCPDefault(a); err != nil {
			return a.at.At("mcp_default").Wrap(err)
		}
		if a.hidden {
			continue
		}
		if !a.listed {
			a.at = at.At("arguments")
		}
		if taken[a.Name] || a.Preset == "" && !schema.SafeName(a.Name) || a.Name == plugin.IdempotencyArgument {
			return a.at.Errorf(`the name %q is taken, or is not up to 64 letters, `+
				`digits and _ . -; choose another, and put this one under "from"`, a.Name)
		}
		taken[a.Name], d.Parameters = true, append(d.Parameters, a.Parameter)
		schema.Publish(a.Schema)
		if a.Preset != "" {
			fill, err := a.preset()
			if err != nil {
				return a.at.At("fixed").Errorf("it does not fit the argument. %w", err)
			}
			presets, d.OptionalBody = append(presets, fill), d.OptionalBody && a.In != plugin.InField
			continue
		}
		schema.SpellOut(a.Schema)
		properties[a.Name] = a.Schema
		if a.In == plugin.InField {
			fields = append(fields, a.Name)
		}
		if a.Required && a.In == plugin.InField && !a.listed {
			together = append(together, a.Name)
		} else if a.Required {
			needed = append(needed, a.Name)
		}
	}
	root := object{"type": "object", "properties": properties, "additionalProperties": false}
	if d.OptionalBody && len(together) > 0 && len(together)*len(fields) <= 100 {
		dependent := object{}
		for _, name := range fields {
			dependent[name] = together
		}
		root["dependentRequired"], together = dependent, nil
	}
	schema.SetRequired(root, append(needed, together...))
	if hint := d.hint(); hint != "" {
		root["description"] = hint
	}
	d.Preset = allOf(presets)
	if d.Input, err = schema.Compile(root); err != nil {
		return at.Errorf("its schema does not compile: %w", err)
	}
	return nil
}

// addMCPDefault notes an argument's mcp_default, and publishes it as the default.
func (d *draft) addMCPDefault(a *argument) error {
	if a.mcpDefault == nil {
		return nil
	}
	if a.guarded() || a.Required {
		return errors.New("it is only for an argument that callers may pass or leave out")
	}
	check, err := a.checker()
	if err != nil {
		return err
	}
	value, err := check(a.mcpDefault)
	if err != nil {
		return fmt.Errorf("it does not fit the argument. %w", err)
	}
	switch value.(type) {
	case object, []any: // calls would share it, and validation changes values in place
		return errors.New("expected a string, a number or a boolean")
	}
	if d.MCPDefaults == nil {
		d.MCPDefaults = schema.Arguments{}
	}
	d.MCPDefaults[a.Name], a.Schema["default"] = value, value
	return nil
}

// hint says which of the body's fields go together, by the names that callers use.
func (d *draft) hint() string {
	offered := map[string]string{}
	for _, a := range d.arguments {
		if a.In == plugin.InField && !a.guarded() {
			offered[a.Wire] = a.Name
		}
	}
	var sets []string
	for _, demanded := range d.Alternatives[:min(len(d.Alternatives), schema.MaxAlternatives)] {
		var names []string
		for _, demand := range demanded {
			if wire, _, _ := strings.Cut(demand, "="); offered[wire] != "" {
				names = append(names, offered[wire]+demand[len(wire):])
			}
		}
		if len(names) == 0 {
			return ""
		}
		if set := strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "); !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	if len(sets) == 0 {
		return ""
	}
	return "Give " + strings.Join(sets, "; or ") + "."
}
