package onboard

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// Kind is what a change means to those who already call the plugin.
type Kind string

// The kinds of change.
const (
	Breaking Kind = "breaking" // a call that worked may now fail, or do more
	Additive Kind = "additive"
	Other    Kind = "other"
)

var kinds = []Kind{Breaking, Additive, Other}

// Change is one difference between two versions. Operation is empty if it is about the whole.
type Change struct {
	Kind      Kind   `json:"kind"`
	Operation string `json:"operation,omitempty"`
	Message   string `json:"message"`
}

type differ struct {
	changes   []Change
	operation string
}

func (d *differ) add(when bool, kind Kind, format string, args ...any) {
	if when {
		d.changes = append(d.changes, Change{kind, d.operation, OneLine(fmt.Sprintf(format, args...))})
	}
}

// sets reports what one list has that the other lacks.
func (d *differ) sets(what string, before, after []string) {
	for _, name := range before {
		d.add(!slices.Contains(after, name), Breaking, "%s %s is removed", what, name)
	}
	for _, name := range after {
		d.add(!slices.Contains(before, name), Additive, "%s %s is added", what, name)
	}
}

// Diff returns the changes from one version of a plugin to another, the breaking ones first.
func Diff(before, after *plugin.Plugin) []Change {
	d := &differ{changes: []Change{}}
	d.settings(before, after)
	operations := map[string][2]*plugin.Operation{}
	for side, p := range []*plugin.Plugin{before, after} {
		for _, operation := range p.Operations {
			pair := operations[operation.Name]
			pair[side] = operation
			operations[operation.Name] = pair
		}
	}
	for _, d.operation = range slices.Sorted(maps.Keys(operations)) {
		old, current := operations[d.operation][0], operations[d.operation][1]
		switch what := map[bool]string{true: "tool", false: "operation"}[cmp.Or(old, current).Tool]; {
		case current == nil:
			d.add(true, Breaking, "the %s is removed", what)
		case old == nil:
			d.add(true, Additive, "the %s is added", what)
		default:
			d.access(old, current)
			d.request(old, current, before.RESTPath(old) != "" && after.Paths.REST != "")
			d.result(old, current)
		}
	}
	slices.SortStableFunc(d.changes, func(a, b Change) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	return d.changes
}

func (d *differ) settings(before, after *plugin.Plugin) {
	d.add(before.Name != after.Name, Breaking, "the name changes from %s to %s", before.Name, after.Name)
	for _, kind := range plugin.Kinds {
		old := before.Prefix(kind)
		d.add(old != "" && old != after.Prefix(kind), Breaking,
			"%s credentials no longer start with %s, so those in use stop working", kind, old)
	}
	d.add(before.Paths.REST != "" && before.Paths.REST != after.Paths.REST,
		Breaking, "REST is no longer served under %s", before.Paths.REST)
	d.add(after.Paths.REST != "" && before.Paths.REST != after.Paths.REST, Additive, "REST is served under %s", after.Paths.REST)
	d.add(before.MultiTenant != after.MultiTenant, Breaking,
		"multi_tenant becomes %t, which changes the teams that an endpoint admits", after.MultiTenant)
	d.add(!maps.Equal(before.Errors, after.Errors), Breaking, "error codes or statuses change")
	d.add(before.Limits != after.Limits, Other, "the limits change")
	d.add(before.Instructions != after.Instructions || before.Notice != after.Notice, Other, "the instructions or the notice change")
	d.sets("the scope", before.ScopeNames(), after.ScopeNames())
	for _, name := range before.OpenScopes() {
		d.add(after.Scopes[name].Restricted, Breaking, "the scope %s becomes restricted", name)
	}
	old, current := prompts(before), prompts(after)
	d.sets("the prompt", slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(current)))
	for _, prompt := range after.Prompts {
		previous, existed := old[prompt.Name]
		for _, name := range slices.Sorted(maps.Keys(prompt.Arguments)) {
			d.add(existed && prompt.Arguments[name].Required && !previous.Arguments[name].Required,
				Breaking, "the prompt %s now requires %s", prompt.Name, name)
		}
	}
}

func prompts(p *plugin.Plugin) map[string]plugin.Prompt {
	named := map[string]plugin.Prompt{}
	for _, prompt := range p.Prompts {
		named[prompt.Name] = prompt
	}
	return named
}

func (d *differ) access(old, current *plugin.Operation) {
	d.add(old.Tool && !current.Tool, Breaking, "the tool is removed, though the operation stays")
	d.add(!old.Tool && current.Tool, Additive, "it becomes a tool")
	levels := []plugin.Access{plugin.Read, plugin.Write, plugin.Dangerous}
	rise := slices.Index(levels, current.Access) - slices.Index(levels, old.Access)
	d.add(rise != 0, map[bool]Kind{true: Breaking, false: Additive}[rise > 0], "it turns from %s to %s", old.Access, current.Access)
	// Whoever met the old requirement holds one of its alternatives.
	needsMore := func(from, to plugin.Requirement) bool {
		return slices.ContainsFunc(from, func(held []string) bool { return !to.MetBy(held) })
	}
	more := needsMore(old.Scopes, current.Scopes)
	d.add(more, Breaking, "it needs more scopes: %s, in place of %s", current.Scopes, old.Scopes)
	d.add(!more && needsMore(current.Scopes, old.Scopes), Additive, "it needs fewer scopes: %s, in place of %s", current.Scopes, old.Scopes)
	for _, kind := range plugin.Kinds {
		could, can := slices.Contains(old.Credentials, kind), slices.Contains(current.Credentials, kind)
		d.add(could && !can, Breaking, "%s credentials can no longer call it", kind)
		d.add(can && !could, Additive, "%s credentials can now call it", kind)
	}
	for _, role := range policy.Roles {
		could, can := old.OpenTo(string(role)), current.OpenTo(string(role))
		d.add(could && !can, Breaking, "the role %s can no longer call it", role)
		d.add(can && !could, Additive, "the role %s can now call it", role)
	}
	sameHints := old.Destructive == current.Destructive && old.Idempotent == current.Idempotent
	d.add(rise == 0 && !sameHints, Other, "its hints change")
	d.add(old.Limit != current.Limit || old.Timeout != current.Timeout, Other, "its limit or timeout changes")
}

func (d *differ) request(old, current *plugin.Operation, overREST bool) {
	d.add(old.Description != current.Description, Other, "its description changes")
	d.add(old.Method != current.Method || old.Path != current.Path, map[bool]Kind{true: Breaking, false: Other}[overREST],
		"its request changes from %s %s to %s %s", old.Method, old.Path, current.Method, current.Path)
	before, after := decode(old.Input.JSON), decode(current.Input.JSON)
	lost := narrowed("", before, after)
	for _, problem := range lost {
		d.add(true, Breaking, "the argument %s", problem.lost)
	}
	for _, gain := range narrowed("", after, before) {
		d.add(!slices.ContainsFunc(lost, func(n narrowing) bool { return n.at == gain.at }), Additive, "the argument %s", gain.gained)
	}
	presets := func(operation *plugin.Operation) map[string]string {
		byWire := map[string]string{}
		for _, parameter := range operation.Parameters {
			byWire[parameter.Wire] += parameter.Preset
		}
		return byWire
	}
	d.add(!maps.Equal(old.MCPDefaults, current.MCPDefaults), Other, "its defaults over MCP change")
	were, are := presets(old), presets(current)
	for _, wire := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Reserved, current.Reserved)))) {
		d.add(were[wire] != are[wire], Other, "%s was %s, and is %s", wire,
			cmp.Or(were[wire], "not preset"), cmp.Or(are[wire], "not preset"))
	}
	for _, parameter := range current.Parameters {
		changed := slices.ContainsFunc(old.Parameters, func(p plugin.Parameter) bool {
			return p.Name == parameter.Name && !slices.Equal(p.Free, parameter.Free)
		})
		d.add(changed, Other, "the reserved names that callers may set inside %s are now %v", parameter.Name, parameter.Free)
	}
	for _, parameter := range old.Parameters {
		moved := slices.ContainsFunc(current.Parameters, func(p plugin.Parameter) bool {
			return p.Name == parameter.Name && (p.Wire != parameter.Wire || p.In != parameter.In ||
				slices.ContainsFunc(parameter.Aliases, func(alias string) bool { return !slices.Contains(p.Aliases, alias) }))
		})
		d.add(overREST && moved, Breaking, "the argument %s has another name or place over REST", parameter.Name)
	}
}

// covers reports whether a field is one of the paths, or inside one.
func covers(paths []string, field string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(field+".", path+".") })
}

// filter reports the fields that a result loses and gains, and returns those that it loses.
func (d *differ) filter(what string, old, current *plugin.Filter) []string {
	lacks := func(from, to *plugin.Filter) (lost []string) {
		from, to = cmp.Or(from, &plugin.Filter{}), cmp.Or(to, &plugin.Filter{})
		lost = slices.DeleteFunc(slices.Clone(to.Drop), func(field string) bool { return covers(from.Drop, field) })
		if to.Keep != nil && from.Keep == nil {
			return append(lost, "all but "+strings.Join(to.Keep, ", "))
		}
		stays := func(field string) bool { return to.Keep == nil || covers(to.Keep, field) }
		return append(lost, slices.DeleteFunc(slices.Clone(from.Keep), stays)...)
	}
	lost, gained := lacks(old, current), lacks(current, old)
	d.add(len(lost) > 0, Breaking, "%s loses %s", what, strings.Join(lost, ", "))
	d.add(len(gained) > 0, Additive, "%s gains %s", what, strings.Join(gained, ", "))
	return lost
}

func (d *differ) result(old, current *plugin.Operation) {
	lost := slices.Concat(
		d.filter("its result", old.Filter, current.Filter),
		d.filter("its result over MCP", old.MCPFilter, current.MCPFilter),
	)
	d.add(old.Output == nil && current.Output != nil, Additive, "it has an output schema")
	if old.Output != nil {
		before, after := decode(old.Output), decode(current.Output)
		d.add(after == nil, Breaking, "its output schema is removed")
		for _, name := range slices.Sorted(maps.Keys(fields(before, "properties"))) {
			d.add(after != nil && fields(after, "properties")[name] == nil && !covers(lost, name),
				Breaking, "its output schema loses %s", name)
		}
	}
}
