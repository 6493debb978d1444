//go:build corpus

package onboard_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

// original reads a document with kin-openapi, which shares no code with the loader.
func original(t *testing.T, path string) *openapi3.T {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var tree object
	require.NoError(t, yaml.Unmarshal(data, &tree))
	if tree["swagger"] == nil {
		doc, err := openapi3.NewLoader().LoadFromData(data)
		require.NoError(t, err)
		return doc
	}
	data, err = json.Marshal(tree)
	require.NoError(t, err)
	var old openapi2.T
	require.NoError(t, json.Unmarshal(data, &old))
	if len(old.Consumes) == 0 {
		old.Consumes = []string{"application/json"}
	}
	doc, err := openapi2conv.ToV3(&old)
	require.NoError(t, err)
	return doc
}

// validate checks a request against one of the document's operations.
// kin-openapi reads neither a[0][b] pairs nor an exploded object with variants,
// so those are read here, and it checks their values.
func validate(doc *openapi3.T, method, path string, r *http.Request) error {
	item := *doc.Paths.Value(path)
	operation := *item.GetOperation(method)
	blank := regexp.MustCompile(`\\\{(.+?)\\\}`)
	values := regexp.MustCompile("^" + blank.ReplaceAllString(regexp.QuoteMeta(path), `([^/]+)`) + "$").
		FindStringSubmatch(r.URL.EscapedPath())
	if values == nil || r.Method != method {
		return fmt.Errorf("%s %s is not %s %s", r.Method, r.URL, method, path)
	}
	inPath := map[string]string{}
	for i, name := range regexp.MustCompile(`\{(.+?)\}`).FindAllStringSubmatch(path, -1) {
		inPath[name[1]], _ = url.PathUnescape(values[i+1])
	}
	query, plain := nest(r.URL.Query()), openapi3.Parameters{}
	for _, parameter := range operation.Parameters {
		p := parameter.Value
		value := query[p.Name]
		spread := p.Style != "deepObject" && p.Schema != nil &&
			len(p.Schema.Value.OneOf) > 0 && p.Schema.Value.OneOf[0].Value.Properties != nil
		switch {
		case spread:
			others := maps.Clone(query)
			maps.DeleteFunc(others, func(name string, _ any) bool { return operation.Parameters.GetByInAndName("query", name) != nil })
			value = others
		case p.Style != "deepObject":
			plain = append(plain, parameter)
			continue
		case value == nil && !p.Required:
			continue
		}
		if err := p.Schema.Value.VisitJSON(typed(value, p.Schema.Value)); err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	operation.Parameters = plain
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: inPath, Route: &routers.Route{
			Spec: doc, Path: path, PathItem: &item, Method: method, Operation: &operation,
		},
		Options: &openapi3filter.Options{
			AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true, RejectWhenRequestBodyNotSpecified: true,
		},
	})
}

// hasVariants reports whether an operation's request has anyOf or oneOf at any depth.
func hasVariants(operation *openapi3.Operation) bool {
	var pending openapi3.SchemaRefs
	for _, parameter := range operation.Parameters {
		pending = append(pending, parameter.Value.Schema)
	}
	if operation.RequestBody != nil {
		for _, media := range operation.RequestBody.Value.Content {
			pending = append(pending, media.Schema)
		}
	}
	for seen := map[*openapi3.Schema]bool{}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == nil || seen[pending[0].Value] {
			continue
		}
		s := pending[0].Value
		seen[s] = true
		if len(s.AnyOf)+len(s.OneOf) > 0 {
			return true
		}
		pending = append(slices.AppendSeq(append(pending, s.AllOf...), maps.Values(s.Properties)), s.Items, s.AdditionalProperties.Schema)
	}
	return false
}

func decodeForm(body io.Reader, _ http.Header, s *openapi3.SchemaRef, _ openapi3filter.EncodingFn) (any, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	pairs, err := url.ParseQuery(string(data))
	return typed(nest(pairs), s.Value), err
}

// nest reads a[b][0]=c into objects of text.
func nest(pairs url.Values) object {
	root := object{}
	for key, values := range pairs {
		steps, at := strings.Split(strings.ReplaceAll(key, "]", ""), "["), root
		for _, step := range steps[:len(steps)-1] {
			if at[step] == nil {
				at[step] = object{}
			}
			at = at[step].(object)
		}
		at[steps[len(steps)-1]] = values[0]
	}
	return root
}

// typed gives nested text the types that the schema asks for, where it can.
func typed(value any, s *openapi3.Schema) any {
	for _, variant := range slices.Concat(s.AnyOf, s.OneOf) {
		if tried := typed(value, variant.Value); variant.Value.VisitJSON(tried) == nil {
			return tried
		}
	}
	fields, nested := value.(object)
	switch {
	case s.Type.Is("array") && !nested:
		return []any{typed(value, s.Items.Value)}
	case s.Type.Is("array"):
		items := []any{}
		for i := range len(fields) {
			items = append(items, typed(fields[strconv.Itoa(i)], s.Items.Value))
		}
		return items
	case nested:
		out := object{}
		for name, field := range fields {
			out[name] = field
			if s.Properties[name] != nil {
				out[name] = typed(field, s.Properties[name].Value)
			} else if others := s.AdditionalProperties.Schema; others != nil {
				out[name] = typed(field, others.Value)
			}
		}
		return out
	case !s.Type.Is("string"):
		var parsed any
		if json.Unmarshal(fmt.Append(nil, value), &parsed) == nil {
			return parsed
		}
	}
	return value
}
