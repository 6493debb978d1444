package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/backend"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

const (
	// callTimeout ends a tool that waits before proxies give up on the page.
	callTimeout = 55 * time.Second
	// maxShown is how much of a result the playground shows.
	maxShown = 256 << 10
)

func (v *visit) tools() error {
	text := strings.ToLower(strings.TrimSpace(v.r.Query.Get("q")))
	return v.render("tools", "Tools", struct {
		*visit
		Tools []*plugin.Operation
	}{v, slices.DeleteFunc(v.Endpoint.Plugin.Tools(), func(tool *plugin.Operation) bool {
		return !strings.Contains(strings.ToLower(tool.Name+" "+tool.Description+" "+tool.Scopes.String()), text)
	})})
}

// outcome is what a call from the playground came to.
type outcome struct {
	Code, Body, RequestID string
	Took                  time.Duration
	Clipped               bool
}

// tool shows one tool with its playground and, for a POST, makes the call.
func (v *visit) tool() (err error) {
	page := struct {
		*visit
		Tool             *gateway.Operation
		Fields           []field
		Schema, Skeleton string
		Keys             []realm.Credential
		Outcome          *outcome
	}{visit: v, Tool: v.Endpoint.Operation(v.r.Query.Get("name"))}
	if page.Tool == nil || !page.Tool.Tool {
		return web.ErrNoPage
	}
	page.Fields, page.Skeleton = describe(page.Tool.Input.JSON)
	page.Schema = indent(page.Tool.Input.JSON)
	if page.Keys, err = v.choices(realm.CredentialSearch{CreatorID: v.ID, Kinds: []plugin.Kind{plugin.Key}}, ""); err != nil {
		return err
	}
	if v.r.Posted() {
		page.Outcome, err = v.call(page.Tool)
		if err != nil && !v.r.Mistake(err) {
			return err
		}
	}
	return v.render("tool", page.Tool.Name, page)
}

// call is the playground's door. Policy sees it as the MCP door.
func (v *visit) call(tool *gateway.Operation) (*outcome, error) {
	key, err := v.credential(v.r.Form.Get("credential"))
	if err != nil {
		return nil, err
	} else if key.CreatorID == nil || *key.CreatorID != v.ID || key.Kind != plugin.Key {
		return nil, fault.New(fault.Forbidden, "The playground calls only with your own keys.")
	}
	call := gateway.Call{Request: v.r.Request.Request, Operation: tool}
	call.Door = policy.MCP
	if call.Arguments, err = parseArguments(cmp.Or(strings.TrimSpace(v.r.Form.Get("arguments")), "{}")); err != nil {
		return nil, err
	}
	if call.Caller, err = v.Endpoint.Callers.Resolve(realm.Ref{ID: key.ID}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), callTimeout)
	defer cancel()
	result, err := v.Endpoint.Run(ctx, &call)
	defer result.Release()
	done := &outcome{Code: string(sdk.CodeOf(err)), RequestID: call.ID, Took: time.Since(call.Start).Round(100 * time.Microsecond)}
	var body []byte
	switch {
	case err != nil:
		body = edge.ErrorJSON(v.Endpoint.Plugin, fault.From(err), call.ID)
	case result.Form == backend.Empty || result.Form == backend.Binary:
		body = fmt.Appendf(nil, "The backend answered %d, with nothing that can be shown here.", result.StatusCode())
	default:
		body = result.Body
	}
	shown := indent(body[:min(len(body), maxShown)])
	done.Body = strings.ToValidUTF8(shown[:min(len(shown), 2*maxShown)], "")
	done.Clipped = len(body) > maxShown || len(shown) > 2*maxShown
	return done, nil
}

func parseArguments(text string) (schema.Arguments, error) {
	value, err := schema.Decode([]byte(text))
	if err != nil {
		return nil, web.Invalid("arguments", "This is not valid JSON: %s", schema.Explain(err))
	}
	arguments, ok := value.(schema.Arguments)
	if !ok {
		return nil, web.Invalid("arguments", `Write the arguments as an object, such as {"name": "value"}`)
	}
	return arguments, nil
}

// indent lays JSON out, and leaves other text as it is.
func indent(text []byte) string {
	value := jsontext.Value(slices.Clone(text))
	if schema.CheckDepth(text) == nil {
		_ = value.Indent(jsontext.WithIndent("  ")) // a failure changes nothing
	}
	return strings.ToValidUTF8(string(value), "\uFFFD")
}

// field is one argument of a tool.
type field struct {
	Name, Type, Description string
	Values                  []string
	Required                bool
}

// describe returns a schema's arguments, the required ones first, and a call with those left blank.
func describe(published []byte) (fields []field, skeleton string) {
	var root struct {
		Required   []string
		Properties map[string]struct {
			Type        any // a name, or a list of names
			Description string
			Enum        []json.RawMessage
		}
	}
	_ = json.Unmarshal(published, &root) // it has compiled as a schema
	blanks := map[string]string{"string": `""`, "integer": "0", "number": "0", "boolean": "false", "array": "[]", "object": "{}"}
	var filled []string
	for _, name := range slices.Concat(root.Required, slices.Sorted(maps.Keys(root.Properties))) {
		if slices.ContainsFunc(fields, func(f field) bool { return f.Name == name }) {
			continue
		}
		property := root.Properties[name]
		f := field{Name: name, Description: property.Description, Required: slices.Contains(root.Required, name)}
		f.Type = strings.ReplaceAll(strings.Trim(fmt.Sprint(cmp.Or[any](property.Type, "any")), "[]"), " ", " or ")
		for _, written := range property.Enum {
			value, _ := schema.Decode(written) // keeps every digit
			f.Values = append(f.Values, schema.Text(value))
		}
		fields = append(fields, f)
		if f.Required {
			filled = append(filled, fmt.Sprintf("%q:%s", name, cmp.Or(blanks[f.Type], "null")))
		}
	}
	return fields, indent([]byte("{" + strings.Join(filled, ",") + "}"))
}
