package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// shapeResult settles which fields of a result callers see, and what they are told of it.
func (b *builder) shapeResult(d *draft, entry operationEntry, at yamlfile.Place) error {
	if !at.Has("result") && !at.Has("mcp_result") && !entry.OutputSchema {
		return nil
	}
	if d.Download {
		return at.At("result").Errorf("a download has no fields")
	}
	results, err := b.document.ResultSchemas(d.route)
	if err != nil {
		return at.Wrap(err)
	}
	if d.Handler != nil { // the document describes the backend's answer, not the handler's
		results = nil
	}
	if at.Has("result") {
		if d.Filter, err = d.filter(entry.Result, results, at.At("result"), "result"); err != nil {
			return err
		}
	}
	if at.Has("mcp_result") {
		if d.MCPFilter, err = d.filter(entry.MCPResult, results, at.At("mcp_result"), "mcp_result"); err != nil {
			return err
		}
	}
	if !entry.OutputSchema {
		return nil
	}
	output, err := outputSchema(results)
	if err != nil {
		return at.At("output_schema").Wrap(err)
	}
	d.Output = jsontext.Value(schema.Text(output))
	return nil
}

// filter reads the fields to keep and to drop, and prunes the results' schemas to match.
func (d *draft) filter(entry resultEntry, results []object, at yamlfile.Place, name string) (_ *plugin.Filter, err error) {
	var s fieldFilter
	var filter plugin.Filter
	if s.keep, filter.Keep, err = d.fieldPaths(entry.Keep, results, at, name, "keep"); err != nil {
		return nil, err
	}
	if s.drop, filter.Drop, err = d.fieldPaths(entry.Drop, results, at, name, "drop"); err != nil {
		return nil, err
	}
	if s.keep == nil && s.drop == nil {
		return nil, at.Errorf("list the fields to keep or to drop")
	}
	for _, result := range results {
		s.prune(result)
	}
	filter.Apply = s.filter
	return &filter, nil
}

func (d *draft) fieldPaths(
	written []string, results []object, at yamlfile.Place, name, key string,
) (paths fieldPaths, plain []string, _ error) {
	if len(written) == 0 && at.Has(key) {
		return nil, nil, at.At(key).Errorf("list at least one field, or take the key out")
	}
	for i, text := range written {
		path, err := parseFieldPath(text)
		documented := false
		if err == nil {
			documented, err = locate(path, results)
		}
		if err != nil {
			return nil, nil, at.At(key, i).Wrap(err)
		}
		if !documented {
			d.Notes = append(d.Notes, fmt.Sprintf("%s.%s names %s, which the document does not have; check its spelling", name, key, text))
		}
		paths, plain = append(paths, path), append(plain, strings.Join(path, "."))
	}
	return paths, plain, nil
}

// outputSchema describes structuredContent: the backend's object with the
// notice in it or, for anything else, an object that has it as "result".
func outputSchema(results []object) (object, error) {
	if !slices.ContainsFunc(results, func(s object) bool { return s != nil }) {
		return nil, errors.New("the document gives no schema for its result")
	}
	var forms []object
	for _, s := range results {
		if s == nil {
			s = object{"type": "string"}
		}
		if !schema.IsObject(s) {
			if len(schema.Types(s)) == 0 || slices.Contains(schema.Types(s), "object") {
				forms = append(forms, object{}) // it may be an object after all
			}
			s = object{"properties": object{"result": s}, "required": []any{"result"}}
		} else if slices.Contains(schema.Types(s), "null") || slices.ContainsFunc(schema.Variants(s), schema.IsNull) {
			forms = append(forms, object{})
		}
		forms = append(forms, s)
	}
	flat, _ := schema.Flatten(object{"anyOf": tree.List(forms)})
	root := object{
		"type":       "object",
		"properties": tree.Overlay(tree.As[object](flat["properties"]), object{plugin.NoticeKey: object{"type": "string"}}, ""),
	}
	schema.SetRequired(root, append(schema.Required(flat), plugin.NoticeKey))
	return schema.Loosen(root), nil
}
