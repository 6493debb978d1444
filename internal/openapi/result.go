package openapi

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// shapeResult settles which fields of a result callers see, and what they are told of it.
func (b *builder) shapeResult(d *draft, entry operationEntry, at yamlfile.Place) error {
	if !at.Has("result") && !entry.OutputSchema {
		return nil
	}
	if d.Download {
		return at.At("result").Errorf("a download has no fields")
	}
	results, err := b.document.resultSchemas(d.route)
	if err != nil {
		return at.Errorf("%w", err)
	}
	if d.Handler != nil { // the document describes the backend's answer, not the handler's
		results = nil
	}
	var s sieve
	if s.keep, d.Keep, err = d.fieldPaths(entry.Result.Keep, results, at.At("result"), "keep"); err != nil {
		return err
	}
	if s.drop, d.Drop, err = d.fieldPaths(entry.Result.Drop, results, at.At("result"), "drop"); err != nil {
		return err
	}
	if s.keep != nil || s.drop != nil {
		d.Filter = s.filter
	} else if at.Has("result") {
		return at.At("result").Errorf("list the fields to keep or to drop")
	}
	if !entry.OutputSchema {
		return nil
	}
	for _, result := range results {
		s.prune(result)
	}
	output, err := outputSchema(results)
	if err != nil {
		return at.At("output_schema").Errorf("%w", err)
	}
	d.Output = jsontext.Value(schema.Text(output))
	return nil
}

func (d *draft) fieldPaths(written []string, results []object, at yamlfile.Place, key string) (paths fieldPaths, plain []string, _ error) {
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
			return nil, nil, at.At(key, i).Errorf("%w", err)
		}
		if !documented {
			d.notes = append(d.notes, fmt.Sprintf("result.%s names %s, which the document does not have; check its spelling", key, text))
		}
		paths, plain = append(paths, path), append(plain, strings.Join(path, "."))
	}
	return paths, plain, nil
}
