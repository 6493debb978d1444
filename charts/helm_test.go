//go:build integration

package charts

import (
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

const namespace = "tools"

// valueSets are the arguments that choose each values file.
var valueSets = map[string][]string{
	"local":      {"-f", "gatehouse/values-local.yaml"},
	"staging":    {"-f", "gatehouse/values-staging.yaml"},
	"production": {"-f", "gatehouse/values-production.yaml"},
	"everything": {"-f", "gatehouse/values-staging.yaml", "-f", "testdata/values-everything.yaml"},
}

// helm returns a command that knows no cluster unless its arguments name one.
func helm(t *testing.T, args ...string) *exec.Cmd {
	cmd, home := exec.CommandContext(t.Context(), "helm", args...), t.TempDir()
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + home + "/none"}
	return cmd
}

func template(t *testing.T, values string, args ...string) *exec.Cmd {
	install := []string{"install", "gatehouse", "./gatehouse", "--dry-run=client", "--namespace", namespace, "-o", "json"}
	return helm(t, slices.Concat(install, valueSets[values], args)...)
}

// release is a rendered chart.
type release struct {
	manifest, notes string
	objects         []object
}

type object struct {
	Kind     string
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Data map[string]string
	Spec yaml.Node
}

func render(t *testing.T, values string, args ...string) release {
	t.Helper()
	printed := decode[struct {
		Manifest string
		Info     struct{ Notes string }
	}](t, run(t, template(t, values, args...)))
	r := release{manifest: printed.Manifest, notes: printed.Info.Notes}
	for documents := yaml.NewDecoder(strings.NewReader(r.manifest)); ; {
		var next object
		err := documents.Decode(&next)
		if errors.Is(err, io.EOF) {
			return r
		}
		require.NoError(t, err)
		r.objects = append(r.objects, next)
	}
}

func (r release) all(kind string) []object {
	return slices.DeleteFunc(slices.Clone(r.objects), func(o object) bool { return o.Kind != kind })
}

func (r release) one(t *testing.T, kind, name string) object {
	t.Helper()
	i := slices.IndexFunc(r.objects, func(o object) bool { return o.Kind == kind && o.Metadata.Name == name })
	require.GreaterOrEqual(t, i, 0, "there is no %s %s", kind, name)
	return r.objects[i]
}

func spec[T any](t *testing.T, o object) (value T) {
	t.Helper()
	require.NoError(t, o.Spec.Decode(&value))
	return value
}

type selector struct {
	MatchLabels map[string]string `yaml:"matchLabels"`
}

func (s selector) matches(labels map[string]string) bool {
	for key, value := range s.MatchLabels {
		if labels[key] != value {
			return false
		}
	}
	return true
}

type deployment struct {
	Template struct {
		Metadata struct{ Labels map[string]string }
		Spec     struct {
			Grace      int `yaml:"terminationGracePeriodSeconds"`
			Containers []container
			Volumes    []volume
		}
	}
}

type container struct {
	Command, Args []string
	Env           []struct {
		Name, Value string
		From        struct {
			Secret *struct{ Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Readiness probe `yaml:"readinessProbe"`
	Liveness  probe `yaml:"livenessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

type volume struct {
	Name      string
	ConfigMap *struct{ Name string } `yaml:"configMap"`
	Secret    *struct {
		Name string `yaml:"secretName"`
	}
}

type service struct {
	Selector map[string]string
	Ports    []struct {
		Name   string
		Port   int
		Target string `yaml:"targetPort"`
	}
}
