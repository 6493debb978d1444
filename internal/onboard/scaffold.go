// Package onboard owns the work on plugin folders that comes before serving
// them: making one from an OpenAPI document, and checking, documenting and
// comparing them.
package onboard

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/openapi"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Spec asks for a new plugin folder.
type Spec struct {
	Name string
	// Document is the path of the OpenAPI document, and Out that of the folder.
	Document, Out string
	// KeyPrefix, if empty, comes from Name.
	KeyPrefix string
	// An operation is selected if it matches any of these, or there are none.
	Tags, Paths, Operations []string
}

// Prefix returns the start of the plugin's keys.
func (s Spec) Prefix() string {
	prefix := strings.ReplaceAll(s.Name, "-", "")
	if len(prefix) < 2 {
		prefix += "key"
	}
	return cmp.Or(s.KeyPrefix, prefix[:min(len(prefix), 12)])
}

// Made is a new plugin folder.
type Made struct {
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
	Tools []string `json:"tools"`
	// LeftOut are the operations that are not tools, each with its reason.
	LeftOut []openapi.Candidate `json:"left_out"`
	// Server is the document's idea of the backend's URL.
	Server string `json:"server,omitempty"`
	// Headers are those in which the backend takes API keys.
	Headers  []string  `json:"headers,omitempty"`
	Findings []Finding `json:"findings"`
}

// New writes a folder that is ready to serve. It overwrites nothing, and
// writes nothing unless the plugin loads.
func New(spec Spec) (*Made, error) {
	if err := manifest.CheckName(spec.Name); err != nil {
		return nil, fmt.Errorf("the name %q: %w", spec.Name, err)
	}
	if strings.Contains(spec.Document, "://") {
		return nil, errors.New("--openapi takes a file; download the document first")
	}
	path, err := filepath.EvalSymlinks(spec.Document)
	if err != nil {
		return nil, err
	}
	source, name := manifest.Dir(filepath.Dir(path)), filepath.Base(path)
	chooser := selection{Spec: spec, matched: map[string]bool{}}
	survey, err := openapi.New(source.Files, source.Dir).Survey(name, chooser.selects)
	if err == nil {
		err = chooser.check(survey)
	}
	if err != nil {
		return nil, err
	}
	made := &Made{Dir: spec.Out, Server: survey.Server, Headers: survey.Headers, LeftOut: []openapi.Candidate{}}
	for i := range survey.Operations {
		c := &survey.Operations[i]
		if c.Reason == openapi.ReasonDelete && chooser.names(*c) {
			c.Reason = ""
		}
		if c.Reason != "" {
			made.LeftOut = append(made.LeftOut, *c)
		} else {
			made.Tools = append(made.Tools, c.Name)
		}
	}
	if len(made.Tools) == 0 {
		selected := slices.IndexFunc(made.LeftOut, func(c openapi.Candidate) bool { return c.Reason != openapi.ReasonNotSelected })
		first := made.LeftOut[max(selected, 0)]
		return nil, fmt.Errorf("no operation can be a tool; %s %s is not, as %s", first.Method, first.Path, first.Reason)
	}
	files := fstest.MapFS{manifest.File: {Data: manifestText(spec, survey)}}
	for _, name := range survey.Files {
		if files[name] != nil {
			return nil, fmt.Errorf("a document cannot be called %s", name)
		}
		files[name] = &fstest.MapFile{}
		if files[name].Data, err = fs.ReadFile(source.Files, name); err != nil {
			return nil, err
		}
	}
	report, err := manifest.Inspect(sdk.Plugin{Dir: spec.Out, Files: files})
	if err != nil {
		return nil, err
	}
	made.Files, made.Findings = append([]string{manifest.File}, survey.Files...), Check(report)
	return made, write(spec.Out, made.Files, files)
}

func write(dir string, names []string, files fstest.MapFS) error {
	var missing []string
	for _, name := range names {
		switch present, err := os.ReadFile(filepath.Join(dir, name)); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, name)
		case err != nil:
			return err
		case name == manifest.File || !bytes.Equal(present, files[name].Data):
			return fmt.Errorf("%s already exists; choose another folder with --out", filepath.Join(dir, name))
		}
	}
	for _, name := range slices.Backward(missing) { // plugin.yaml last, so that the folder is whole once it is a plugin
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, files[name].Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
