// Package yamlfile reads the YAML files that people write. It refuses unknown
// keys, and every error, its own or its caller's, names the file and the line.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v4"
)

// File remembers where each key of a decoded file stands.
type File struct {
	name  string
	lines map[string]int
}

// Place is a key in a file, for errors that are found after decoding.
type Place struct {
	file *File
	path string
	line int
}

// Decode fills target, a pointer to a struct, from data. If expand is not nil,
// it rewrites each value first. Errors never repeat a value: it may be a secret.
func Decode(name string, data []byte, target any, expand func(string) (string, error)) (Place, error) {
	root := Place{file: &File{name: name, lines: map[string]int{}}, line: 1}
	if err := CheckRoom(name, Weigh(data)); err != nil {
		return root, err
	}
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return root, root.Errorf("the file is empty")
	} else if err != nil {
		return root, root.syntaxError(err)
	}
	if err := decoder.Decode(&extra); err != nil && !errors.Is(err, io.EOF) {
		return root, root.syntaxError(err)
	} else if err == nil && extra.Content[0].ShortTag() != "!!null" {
		return root, root.on(&extra).Errorf("a second YAML document starts here; keep one to a file")
	}
	if expand != nil {
		if err := root.expand(&document, expand); err != nil {
			return root, err
		}
	}
	if err := root.check(document.Content[0], reflect.TypeOf(target)); err != nil {
		return root, err
	}
	if err := document.Decode(target); err != nil {
		return root, root.syntaxError(err)
	}
	return root, nil
}

// At returns the place of a key or list index below p. A key that the file
// lacks has its parent's line.
func (p Place) At(keys ...any) Place {
	for _, key := range keys {
		p.path = strings.TrimPrefix(fmt.Sprintf("%s.%v", p.path, key), ".")
		if line, ok := p.file.lines[p.path]; ok {
			p.line = line
		}
	}
	return p
}

// Has reports whether the file has a key below p, even one with no value.
func (p Place) Has(key string) bool {
	_, ok := p.file.lines[p.At(key).path]
	return ok
}

// SyntaxError words the YAML library's error for a file that [Decode] does not read.
func SyntaxError(name string, err error) error {
	return Place{file: &File{name: name}, line: 1}.syntaxError(err)
}

// Errorf returns an error that starts with "FILE:LINE: KEY: ".
func (p Place) Errorf(format string, args ...any) error {
	if p.path == "" {
		return fmt.Errorf("%s:%d: %w", p.file.name, p.line, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %s: %w", p.file.name, p.line, p.path, fmt.Errorf(format, args...))
}

// Wrap is Errorf for another error. It returns nil for nil.
func (p Place) Wrap(err error) error { return p.Require(err == nil, "%w", err) }

// Require is Errorf unless ok.
func (p Place) Require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return p.Errorf(format, args...)
}

func (p Place) on(node *yaml.Node) Place {
	p.line = node.Line
	return p
}

// syntaxError puts the library's error in this package's form.
func (p Place) syntaxError(err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return p.Errorf("not valid YAML: %w", err)
	}
	if strings.Contains(fault.Message, "cannot start any token") {
		fault.Message += ", such as a tab (indent with spaces), or @ or ` (put the value in quotes)"
	}
	p.line = cmp.Or(fault.Mark.Line, p.line)
	if fault.ContextMark.Line > 0 && fault.ContextMark.Line != p.line {
		return p.Errorf("not valid YAML: %s, %s that starts on line %d", fault.Message, fault.ContextMsg, fault.ContextMark.Line)
	}
	return p.Errorf("not valid YAML: %s", fault.Message)
}

func (p Place) expand(node *yaml.Node, expand func(string) (string, error)) error {
	if node.Kind == yaml.ScalarNode {
		value, err := expand(node.Value)
		if err != nil {
			return p.on(node).Errorf("%w", err)
		}
		if value != node.Value && value != "" {
			node.Tag, node.Style = "", 0 // so that "${POOL}" can be a number
		}
		node.Value = value
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		if err := p.expand(child, expand); err != nil {
			return err
		}
	}
	return nil
}
