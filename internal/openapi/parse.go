package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// object is a JSON object of a document. Its numbers are [json.Number], and the
// value of "$ref" is a [reference].
type object = map[string]any

// parser reads one file into a tree. Of two equal keys, the last counts.
type parser struct {
	file, label string // its name in the folder, and in messages
	references  []reference

	data         []byte
	offset, line int // how far lines have been counted

	anchors map[*yaml.Node]*anchor
	size    int // of the YAML so far, with its aliases written out
}

type anchor struct {
	value any
	size  int
}

func (p *parser) parse(data []byte) (_ any, err error) {
	if p.data, _, err = transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("%s: %w", p.label, err)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(p.data), []byte("{")) {
		return p.parseYAML()
	}
	var value any
	if err = schema.WithDecoder(p.data, func(decoder *jsontext.Decoder) error {
		value, err = p.fromJSON(decoder)
		p.advance(int(decoder.InputOffset()))
		return err
	}, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err == nil {
		return value, nil
	}
	if value, err := p.parseYAML(); err == nil { // JSON with final commas is YAML
		return value, nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		p.advance(int(syntax.ByteOffset))
		err = syntax.Err
	}
	return nil, fmt.Errorf("%s:%d: not valid JSON: %w", p.label, p.line+1, err)
}

func (p *parser) advance(offset int) {
	offset = min(max(offset, p.offset), len(p.data))
	p.line, p.offset = p.line+bytes.Count(p.data[p.offset:offset], []byte("\n")), offset
}

func (p *parser) fromJSON(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '{':
		fields := object{}
		for {
			token, err = decoder.ReadToken()
			if err != nil || token.Kind() == '}' {
				return fields, err
			}
			key := token.String()
			value, err := p.fromJSON(decoder)
			if err != nil {
				return nil, err
			}
			p.advance(int(decoder.InputOffset()))
			p.set(fields, key, value, p.line+1)
		}
	case '[':
		items := []any{}
		for decoder.PeekKind() != ']' {
			item, err := p.fromJSON(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = decoder.ReadToken()
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, err
}

// number keeps the digits as they are written. What is not a JSON number of a sane size is text.
func number(digits string) any {
	if value, err := schema.Decode([]byte(digits)); err == nil && tree.As[json.Number](value) != "" {
		return value
	}
	return digits
}

func (p *parser) set(fields object, key string, value any, line int) {
	if text, isText := value.(string); isText && key == "$ref" {
		ref := reference{text: strings.TrimSpace(text), from: p.file, line: line}
		value, p.references = ref, append(p.references, ref)
	}
	fields[key] = value
}

func (p *parser) parseYAML() (any, error) {
	// Text pasted into descriptions brings control characters, which YAML forbids.
	data := bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) {
			return ' '
		}
		return r
	}, p.data)
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, yamlfile.SyntaxError(p.label, err)
	}
	if len(root.Content) == 0 {
		return nil, fmt.Errorf("%s:1: the file is empty", p.label)
	}
	return p.fromYAML(root.Content[0])
}

// fromYAML shares what an anchor names among its aliases.
func (p *parser) fromYAML(node *yaml.Node) (any, error) {
	line := node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	known, seen := p.anchors[node]
	if seen && known == nil {
		return nil, fmt.Errorf("%s:%d: the alias *%s is inside what it names", p.label, line, node.Anchor)
	}
	if seen {
		p.size += known.size
		if p.size > 2*maxDocument {
			return nil, fmt.Errorf("%s:%d: aliases make this larger than the limit of %d MiB", p.label, line, maxDocument>>20)
		}
		return known.value, nil
	}
	if node.Anchor == "" {
		return p.fromNode(node)
	}
	if p.anchors == nil {
		p.anchors = map[*yaml.Node]*anchor{}
	}
	p.anchors[node] = nil
	before := p.size
	value, err := p.fromNode(node)
	p.anchors[node] = &anchor{value, p.size - before}
	return value, err
}

func (p *parser) fromNode(node *yaml.Node) (_ any, err error) {
	p.size += len(node.Value) + 4
	children := make([]any, len(node.Content))
	for i, child := range node.Content {
		if children[i], err = p.fromYAML(child); err != nil {
			return nil, err
		}
	}
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.SequenceNode:
		return children, nil
	case node.Kind == yaml.MappingNode:
		fields, merged := object{}, object{}
		for i := 0; i+1 < len(children); i += 2 {
			if key := node.Content[i]; key.ShortTag() != "!!merge" {
				p.set(fields, key.Value, children[i+1], key.Line)
				continue
			}
			for _, source := range slices.Backward(append(slices.Clone(tree.As[[]any](children[i+1])), children[i+1])) {
				maps.Copy(merged, tree.As[object](source))
			}
		}
		maps.Copy(merged, fields)
		return merged, nil
	case tag == "!!null":
		return nil, nil
	case tag == "!!bool":
		return tree.IsTrue(node.Value), nil
	case tag == "!!int" || tag == "!!float":
		return number(node.Value), nil
	}
	return node.Value, nil
}

// FromYAML returns a node of the named file as JSON, with every digit of its numbers.
func FromYAML(file string, node *yaml.Node) (any, error) {
	return (&parser{label: file}).fromYAML(node)
}
