package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// changeArguments applies the plugin's entries, then the operation's own.
func (b *builder) changeArguments(d *draft, entry operationEntry, at yamlfile.Place) error {
	for _, name := range tree.SortedKeys(b.Arguments) {
		change, shared := b.Arguments[name], b.at.At("arguments", name)
		from := cmp.Or(change.From, name)
		if change.guards() && d.streams(from) {
			return at.Errorf("%s is a field of its upload, which passes unread, so it cannot be hidden, fixed or bound", name)
		}
		// An entry for all operations also holds where one spells the name otherwise, or has it twice.
		targets := slices.DeleteFunc(slices.Clone(d.arguments), func(a *argument) bool {
			return a.original != from && a.Wire != from && (!change.guards() || !sameName(a.Wire, from)) || a.In == plugin.InBody
		})
		if change.In != "" && !slices.ContainsFunc(targets, func(a *argument) bool { return a.In == locations[change.In] }) {
			a, err := d.declare(name, change)
			if err != nil {
				return shared.Errorf("in %s: %w", d.Name, err)
			}
			targets = append(targets, a)
		}
		for _, a := range targets {
			b.used[name] = true
			if !change.guards() && a == targets[0] {
				a.Name = name
			}
			if err := b.change(a, change, shared); err != nil {
				return err
			}
		}
	}
	for _, name := range tree.SortedKeys(entry.Arguments) {
		change, at := entry.Arguments[name], at.At("arguments", name)
		a, err := d.argument(name, change)
		if err != nil {
			return at.Wrap(err)
		}
		a.Name = name
		if err := b.change(a, change, at); err != nil {
			return err
		}
	}
	return nil
}

// argument returns the one that an entry is about, which it may have to add.
func (d *draft) argument(name string, change argumentEntry) (*argument, error) {
	from := cmp.Or(change.From, name)
	var names []string
	for _, spelling := range []func(*argument) string{
		func(a *argument) string { return a.original },
		func(a *argument) string { return a.Name }, func(a *argument) string { return a.Wire },
	} {
		names = nil
		for _, a := range d.arguments {
			if spelling(a) == from && (change.In == "" || locations[change.In] == a.In) {
				return a, nil
			}
			names = append(names, a.Name)
		}
	}
	if change.In == "" && change.Schema.IsZero() {
		return nil, fmt.Errorf(`the operation has no argument %q, only [%s]; to add one, give it "in" or "schema"`,
			from, strings.Join(names, ", "))
	}
	return d.declare(name, change)
}

// declare adds an argument where the entry says, or else where the method implies.
func (d *draft) declare(name string, change argumentEntry) (*argument, error) {
	parameter := plugin.Parameter{Name: name, Wire: cmp.Or(change.From, name), In: locations[change.In]}
	a := &argument{Argument: openapi.Argument{Parameter: parameter, Schema: object{}}, original: name}
	if change.In == "" {
		a.In = plugin.InField
		if d.Method == http.MethodGet || d.Method == http.MethodDelete {
			a.In = plugin.InQuery
		}
	}
	a.Style, a.Explode = openapi.StyleOf(nil, a.In)
	switch a.In {
	case "":
		return nil, fmt.Errorf(`"in" is one of %v`, tree.SortedKeys(locations))
	case plugin.InPath:
		return nil, fmt.Errorf("the path has no {%s}", a.Wire)
	case plugin.InHeader:
		if !openapi.IsFreeHeader(a.Wire) {
			return nil, fmt.Errorf("no argument may set the header %q; backend.headers can", a.Wire)
		}
	case plugin.InField, plugin.InBody:
		if d.Upload {
			return nil, errors.New("an upload's body passes unread, so it has no arguments")
		}
		d.BodyType = cmp.Or(d.BodyType, plugin.JSONType)
	}
	d.arguments = append(d.arguments, a)
	return a, nil
}

func (b *builder) change(a *argument, change argumentEntry, at yamlfile.Place) error {
	for key, blank := range map[string]bool{
		"bind": change.Bind == "", "hide": change.Hide == nil, "fixed": change.Fixed.Value == "" && change.Fixed.Tag == "!!null",
	} {
		if blank && at.Has(key) {
			return at.At(key).Errorf("give it a value, or take the key out")
		}
	}
	a.listed, a.at = true, at
	a.Free = append(a.Free, change.Free...)
	a.Aliases, a.CollectsUnknownFields = append(a.Aliases, change.Aliases...), a.CollectsUnknownFields || change.CollectsUnknownFields
	a.Required = *cmp.Or(change.Required, &a.Required) || a.In == plugin.InPath
	if change.Style != "" {
		if !slices.Contains(styles, change.Style) {
			return at.At("style").Errorf("expected one of %v", styles)
		}
		a.Style, a.Explode = openapi.StyleOf(object{"style": string(change.Style)}, a.In)
	}
	a.Explode = *cmp.Or(change.Explode, &a.Explode)
	if !change.Schema.IsZero() {
		if err := b.changeSchema(a, &change.Schema); err != nil {
			return at.At("schema").Wrap(err)
		}
	}
	if change.Description != "" {
		a.Schema["description"] = strings.TrimSpace(change.Description)
	}
	if !change.MCPDefault.IsZero() {
		value, err := b.literal(&change.MCPDefault)
		if err != nil {
			return err
		}
		a.mcpDefault = value
	}
	switch hide, fix, bind := *cmp.Or(change.Hide, new(false)), !change.Fixed.IsZero(), change.Bind != ""; {
	case hide && (fix || bind) || fix && bind:
		return at.Errorf("choose one of hide, fixed and bind")
	case hide && a.Required:
		return at.At("hide").Errorf(`%s is required; give it a value with "fixed" or "bind"`, a.Wire)
	case hide:
		a.hidden, a.Preset = true, ""
	case bind:
		a.hidden, a.bound, a.Preset = false, change.Bind, "bound to "+string(change.Bind)
	case fix:
		value, err := b.literal(&change.Fixed)
		a.hidden, a.bound = false, ""
		a.Fix(value)
		return err
	}
	return nil
}

// literal reads a value of the manifest as JSON, with every digit of its numbers.
func (b *builder) literal(node *yaml.Node) (any, error) {
	return openapi.FromYAML(b.file, node)
}

// changeSchema is strict, unlike the reading of a document: what the operator
// writes here must hold, so none of it is quietly left out.
func (b *builder) changeSchema(a *argument, node *yaml.Node) error {
	value, err := b.literal(node)
	if err != nil {
		return err
	}
	fresh, _ := schema.Decode([]byte(schema.Text(value))) // shares nothing with an alias
	written, ok := fresh.(object)
	if !ok {
		return errors.New("expected a JSON Schema, such as {type: string}")
	}
	maps.Copy(schema.Publish(a.Schema), written)
	if problems := schema.Unportable(schema.Publish(a.Schema)); len(problems) > 0 {
		return errors.New(problems[0])
	}
	if _, err := a.checker(); err != nil {
		return fmt.Errorf("it does not compile: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}
