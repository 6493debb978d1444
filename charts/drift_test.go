package charts

import (
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
)

const module = "github.com/gatehouse-mcp/gatehouse"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// decode reads YAML or JSON. A field with no tag takes the key that is its name in lower case.
func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
	return value
}

// run returns the standard output of a command that has to succeed.
func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, output, &stderr)
	return string(output)
}

type schema struct {
	Ref                     string `yaml:"$ref"`
	Properties, Definitions map[string]schema
}

// keys lists the dotted paths of a schema's properties.
func (s schema) keys(definitions map[string]schema) (keys []string) {
	if s.Ref != "" {
		s = definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
	}
	for name, property := range s.Properties {
		keys = append(keys, name)
		for _, inner := range property.keys(definitions) {
			keys = append(keys, name+"."+inner)
		}
	}
	return keys
}

// yamlKeys lists the dotted paths of a struct's keys.
func yamlKeys(target reflect.Type) (keys []string) {
	if target.Kind() != reflect.Struct {
		return nil
	}
	for field := range target.Fields() {
		switch name := field.Tag.Get("yaml"); name {
		case "", "-":
		case ",inline":
			keys = append(keys, yamlKeys(field.Type)...)
		default:
			keys = append(keys, name)
			for _, inner := range yamlKeys(field.Type) {
				keys = append(keys, name+"."+inner)
			}
		}
	}
	return keys
}

func TestSchemaHasEveryKeyOfTheConfiguration(t *testing.T) {
	s := decode[schema](t, read(t, "gatehouse/values.schema.json"))
	setByChart := []string{"listen", "ops_listen", "admin_listen", "drain_delay", "plugins", "policies", "environments"}
	assert.ElementsMatch(t, yamlKeys(reflect.TypeFor[config.File]()), append(s.Properties["config"].keys(s.Definitions), setByChart...))
	assert.ElementsMatch(t, append(yamlKeys(reflect.TypeFor[config.Environment]()), "name"),
		s.Properties["environment"].keys(s.Definitions))
	assert.ElementsMatch(t, yamlKeys(reflect.TypeFor[config.Product]()), s.Definitions["product"].keys(s.Definitions))
}

func TestReadmeDescribesEveryValue(t *testing.T) {
	readme := read(t, "gatehouse/README.md")
	for key, value := range decode[map[string]any](t, read(t, "gatehouse/values.yaml")) {
		assert.Contains(t, readme, "`"+key)
		inner, _ := value.(map[string]any)
		for name := range maps.Keys(inner) {
			assert.Regexp(t, "[.`]"+name+"`", readme, key)
		}
	}
}

type ruleFile struct {
	Groups []struct {
		Rules []struct {
			Alert, Expr string
			Annotations map[string]string
		}
	}
}

func TestEveryAlertHasARunbookEntryAndATest(t *testing.T) {
	runbook, tests := read(t, "../docs/alerts.md"), read(t, "testdata/alerts_test.yaml")
	rules := decode[ruleFile](t, read(t, "gatehouse/alerts.yaml")).Groups[0].Rules
	assert.Len(t, rules, strings.Count(runbook, "\n### Gatehouse"))
	for _, rule := range rules {
		assert.Contains(t, runbook, "\n### "+rule.Alert+"\n")
		assert.True(t, strings.HasSuffix(rule.Annotations["runbook_url"], "/docs/alerts.md#"+strings.ToLower(rule.Alert)), rule.Alert)
		assert.Contains(t, tests, "- alertname: "+rule.Alert+"\n")
	}
}

func TestImageGetsAllThatTheBinaryNeedsAndNoGrafana(t *testing.T) {
	allowed := strings.Fields(read(t, "../.dockerignore"))
	packages := strings.Fields(run(t, exec.CommandContext(t.Context(), "go", "list", "-deps", module+"/cmd/gatehouse")))
	require.True(t, slices.Contains(packages, module+"/internal/cli"))
	for _, name := range packages {
		assert.NotContains(t, name, "grafana")
		if path, ours := strings.CutPrefix(name, module+"/"); ours {
			folder, _, _ := strings.Cut(path, "/")
			assert.Contains(t, allowed, "!"+folder)
		}
	}
}
