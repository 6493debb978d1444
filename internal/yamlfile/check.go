package yamlfile

import (
	"encoding"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// check walks a node beside the type that it will be decoded into. It records
// each key's line, and finds what the library would report without a line or
// with the value in the message.
func (p Place) check(node *yaml.Node, target reflect.Type) error {
	for target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	isText := reflect.PointerTo(target).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := target.Kind(); {
	case node.ShortTag() == "!!null" || kind == reflect.Interface || target == reflect.TypeFor[yaml.Node]():
		return nil
	case node.Kind == yaml.ScalarNode:
		return p.checkScalar(node, target, isText)
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for i, item := range node.Content {
			if err := p.mark(i, item).check(item, target.Elem()); err != nil {
				return err
			}
		}
		return nil
	case node.Kind == yaml.MappingNode && (kind == reflect.Map || kind == reflect.Struct && len(fields(target)) > 0):
		return p.checkMapping(node, target)
	case isText:
		return p.Errorf("expected a single value")
	}
	return p.Errorf("expected %s", describe(target))
}

func (p Place) checkScalar(node *yaml.Node, target reflect.Type, isText bool) error {
	if isText || target.Kind() != reflect.String {
		node.Value = strings.TrimSpace(node.Value)
	}
	value := reflect.New(target).Interface()
	if isText {
		if err := value.(encoding.TextUnmarshaler).UnmarshalText([]byte(node.Value)); err != nil {
			return p.Errorf("%w", err)
		}
	} else if node.Decode(value) != nil {
		return p.Errorf("expected %s", describe(target))
	}
	return nil
}

func (p Place) checkMapping(node *yaml.Node, target reflect.Type) error {
	known := fields(target)
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.ShortTag() == "!!merge" {
			if err := p.checkMerge(value, target); err != nil {
				return err
			}
			continue
		}
		valueType := known[strings.ToLower(key.Value)]
		switch {
		case target.Kind() == reflect.Map:
			valueType = target.Elem()
		case valueType != nil:
			key.Value = strings.ToLower(key.Value)
		default:
			return p.on(key).Errorf("unknown key %q; the keys here are %s", key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		if line, twice := seen[key.Value]; twice {
			return p.on(key).Errorf("%q is already set on line %d", key.Value, line)
		}
		seen[key.Value] = key.Line
		if err := p.mark(key.Value, key).check(value, valueType); err != nil {
			return err
		}
	}
	return nil
}

// checkMerge checks the mappings after "<<". Decoding them first lets the
// library refuse one that contains itself.
func (p Place) checkMerge(value *yaml.Node, target reflect.Type) error {
	var merged any
	if err := value.Decode(&merged); err != nil {
		return p.on(value).syntaxError(err)
	}
	if value.Kind == yaml.SequenceNode {
		target = reflect.SliceOf(target)
	}
	return p.check(value, target)
}

func (p Place) mark(key any, node *yaml.Node) Place {
	p = p.At(key).on(node)
	p.file.lines[p.path] = node.Line
	return p
}

// fields returns the types of a struct's YAML keys.
func fields(target reflect.Type) map[string]reflect.Type {
	if target.Kind() != reflect.Struct {
		return nil
	}
	known := map[string]reflect.Type{}
	for field := range target.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			maps.Copy(known, fields(field.Type))
		case name != "" && name != "-":
			known[name] = field.Type
		}
	}
	return known
}

func describe(target reflect.Type) string {
	switch target.Kind() {
	case reflect.Slice:
		return "a list, such as [a, b]"
	case reflect.Map, reflect.Struct:
		return "keys with values"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	default:
		return "a whole number"
	}
}
