package openapi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/tree"
	"github.com/gatehouse-mcp/gatehouse/internal/wholefile"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

const (
	// maxDocument is the size of the largest OpenAPI document, with the files that it refers to.
	maxDocument = 32 << 20
	// maxHops ends a chain of references that leads back to itself.
	maxHops = 32
)

// reference is the value of a "$ref", and where it stands.
type reference struct {
	text, from string
	line       int
}

// MarshalText gives back a "$ref" that turns out to be data, as in a default.
func (r reference) MarshalText() ([]byte, error) { return []byte(r.text), nil }

// target returns the file and the JSON pointer that the reference names. The
// file is "" if it is not in the folder.
func (r reference) target() (file, pointer string) {
	file, pointer, _ = strings.Cut(r.text, "#")
	for _, part := range []*string{&file, &pointer} {
		if decoded, err := url.PathUnescape(*part); err == nil {
			*part = decoded
		}
	}
	if file == "" {
		return r.from, pointer
	}
	file = strings.ReplaceAll(file, `\`, "/")
	inside := path.Join(path.Dir(r.from), file)
	if strings.Contains(file, ":") || path.IsAbs(file) || !fs.ValidPath(inside) {
		return "", pointer
	}
	return inside, pointer
}

// library is the files of a document, each read when it is first needed.
type library struct {
	folder fs.FS
	dir    string
	files  map[string]*file
	size   int
	// Memory is about what reading them takes.
	Memory int
	// Unread is why a file could not be read just now. Unlike one that is missing,
	// it must not pass for a schema that accepts anything.
	Unread error
}

type file struct {
	tree       any
	references []reference
	err        error
}

func (l *library) label(name string) string { return filepath.Join(l.dir, name) }

func (l *library) open(name string) *file {
	if l.files[name] == nil {
		f, p := &file{}, parser{file: name, label: l.label(name)}
		var data []byte
		data, f.err = l.read(name)
		if f.err == nil {
			f.tree, f.err = p.parse(data)
		}
		f.references, l.files[name] = p.references, f
	}
	return l.files[name]
}

func (l *library) read(name string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s makes the document larger than the limit of %d MiB", l.label(name), maxDocument>>20)
	switch info, err := fs.Stat(l.folder, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", l.label(name))
	case info.Size() > int64(maxDocument-l.size):
		return nil, tooLarge
	}
	source, err := l.folder.Open(name)
	if errors.Is(err, wholefile.ErrBeingWritten) {
		l.Unread = err
	}
	if err != nil {
		return nil, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, maxDocument))
	l.size += len(data)
	l.Memory += yamlfile.Weigh(data)
	if refusal := yamlfile.CheckRoom(l.label(name), l.Memory); refusal != nil {
		l.Unread = refusal
		return nil, refusal
	}
	return data, err
}

// lookUp returns what a reference names. Its error starts with the reference's place.
func (l *library) lookUp(ref reference) (any, error) {
	fail := func(why string) error {
		return fmt.Errorf("%s:%d: the reference %.200q %s", l.label(ref.from), ref.line, ref.text, why)
	}
	name, pointer := ref.target()
	if name == "" {
		return nil, fail("is outside the folder, and is never fetched")
	}
	f := l.open(name)
	if f.err != nil {
		return nil, fail("cannot be read: " + f.err.Error())
	}
	value := f.tree
	for token := range jsontext.Pointer(pointer).Tokens() {
		items := tree.As[[]any](value)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(items) {
			value = items[i]
		} else {
			value = tree.As[object](value)[token]
		}
	}
	if value == nil {
		return nil, fail("names nothing")
	}
	return value, nil
}

// follow returns the object that a value is or refers to. Keys beside a "$ref" win.
func (l *library) follow(value any) (object, error) {
	node := tree.As[object](value)
	for hops := 0; ; hops++ {
		ref, ok := node["$ref"].(reference)
		if !ok {
			return node, nil
		}
		if hops == maxHops {
			return nil, fmt.Errorf("%s:%d: the reference %.200q leads back to itself", l.label(ref.from), ref.line, ref.text)
		}
		target, err := l.lookUp(ref)
		if err != nil {
			return nil, err
		}
		node = tree.Overlay(tree.As[object](target), node, "$ref")
	}
}

// reachable returns the readable files that start refers to, at any remove, and start itself.
func (l *library) reachable(start string) []string {
	names, seen := []string{start}, map[string]bool{start: true, "": true}
	for i := 0; i < len(names); i++ {
		for _, ref := range l.open(names[i]).references {
			if name, _ := ref.target(); !seen[name] {
				seen[name] = true
				if l.open(name).err == nil {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
