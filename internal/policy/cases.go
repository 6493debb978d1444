package policy

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
	"github.com/gatehouse-mcp/gatehouse/internal/wholefile"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/policies"
)

// testCase is a call, and what the platform's rules should say to it.
type testCase struct {
	Name        string         `yaml:"name"`
	Role        Role           `yaml:"role"`
	Environment string         `yaml:"environment"`
	Product     string         `yaml:"product"`
	Door        Door           `yaml:"door"`
	Operation   string         `yaml:"operation"`
	Args        map[string]any `yaml:"args"`
	Expect      string         `yaml:"expect"`
}

// Outcome is the result of one test case.
type Outcome struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Reason is the deciding rule and, for a failure, the case's place.
	Reason string `json:"reason"`
}

// Test runs the cases in each .yaml file of dir, or the shipped ones if dir is "".
func (p Platform) Test(dir string, plugins map[string]*plugin.Plugin) ([]Outcome, error) {
	if dir == "" {
		return p.testFile("cases.yaml", policies.Cases, plugins)
	}
	var outcomes []Outcome
	err := eachFile(dir, []string{".yaml", ".yml"}, func(name string, data []byte) error {
		more, err := p.testFile(name, data, plugins)
		outcomes = append(outcomes, more...)
		return err
	})
	return outcomes, err
}

func (p Platform) testFile(name string, data []byte, plugins map[string]*plugin.Plugin) (outcomes []Outcome, _ error) {
	var file struct {
		Cases []testCase `yaml:"cases"`
	}
	at, err := yamlfile.Decode(name, data, &file, nil)
	if err != nil {
		return nil, err
	}
	for i, c := range file.Cases {
		at := at.At("cases", i)
		verdict, err := p.try(c, plugins[c.Product], at)
		if err != nil {
			return nil, err
		}
		outcome := Outcome{cmp.Or(c.Name, string(c.Role)+" calls "+c.Operation), verdict.Allowed == (c.Expect == "allow"), verdict.Reason}
		if !outcome.Passed {
			outcome.Reason = at.Errorf("expected %s; decided by %s", c.Expect, verdict.Reason).Error()
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// try returns the platform layer's verdict on a case.
func (p Platform) try(c testCase, product *plugin.Plugin, at yamlfile.Place) (verdict Verdict, _ error) {
	c.Door = cmp.Or(c.Door, MCP)
	switch {
	case product == nil:
		return verdict, at.At("product").Errorf("no plugin has this name")
	case product.Operation(c.Operation) == nil:
		return verdict, at.At("operation").Errorf("%s has no such operation", c.Product)
	case !slices.Contains(Roles, c.Role):
		return verdict, at.At("role").Errorf("expected one of %v", Roles)
	case c.Door != MCP && c.Door != REST:
		return verdict, at.At("door").Errorf("expected mcp or rest")
	case c.Expect != "allow" && c.Expect != "deny":
		return verdict, at.At("expect").Errorf("expected allow or deny")
	}
	var arguments schema.Arguments
	if c.Args != nil {
		encoded, err := json.Marshal(c.Args)
		if err != nil {
			return verdict, at.At("args").Wrap(err)
		}
		decoded, _ := schema.Decode(encoded)
		arguments, _ = decoded.(schema.Arguments)
	}
	policy, err := New(p, cmp.Or(c.Environment, "production"), product)
	if err != nil {
		return verdict, err
	}
	grant, err := policy.Explaining(Subject{Role: c.Role})
	if err != nil {
		return verdict, err
	}
	verdicts, _ := grant.Decide(0, product.Operation(c.Operation), c.Door, arguments)
	return verdicts[slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Layer == PlatformLayer })], nil
}

// eachFile reads the files of dir that have one of the extensions.
func eachFile(dir string, extensions []string, read func(name string, data []byte) error) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); err == nil && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
			var data []byte
			if data, err = wholefile.Read(name); err == nil {
				err = read(name, data)
			}
		}
	}
	return err
}
