//go:build integration

package charts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// node runs a release's Deployments as processes, one replica each, as a kubelet
// would. Only places change: mounts become folders, and ports and the names of
// Services become loopback addresses.
type node struct {
	t *testing.T
	release
	secret
	pods map[string]*pod
	// services are the addresses that Services lead to, by name.
	services map[string]string
}

// secret is the existing Secret, and the files of any mounted one.
type secret struct{ keys, files map[string]string }

type pod struct {
	*testbed.Process
	deployment
	container
	root string
	// addresses are by the port's name.
	addresses map[string]string
	places    []string
}

func newNode(t *testing.T, r release, s secret) *node {
	n := &node{t: t, release: r, secret: s, pods: map[string]*pod{}, services: map[string]string{}}
	for _, o := range r.all("Deployment") {
		p := &pod{deployment: spec[deployment](t, o), root: t.TempDir(), addresses: map[string]string{}}
		p.container = p.Template.Spec.Containers[0]
		for _, port := range p.Ports {
			p.addresses[port.Name] = testbed.FreeAddress()
			p.places = append(p.places, fmt.Sprint("0.0.0.0:", port.Number), p.addresses[port.Name])
		}
		for _, mount := range p.Mounts {
			if mount.Path != "/tmp" {
				p.places = append(p.places, mount.Path, p.root+mount.Path)
			}
		}
		n.pods[o.Metadata.Name] = p
	}
	for _, o := range r.all("Service") {
		n.connect(o.Metadata.Name, spec[service](t, o))
	}
	n.mount(r)
	return n
}

func (n *node) connect(name string, s service) {
	for _, p := range n.pods {
		if (selector{s.Selector}).matches(p.Template.Metadata.Labels) {
			require.Empty(n.t, n.services[name], "the Service %s selects two workloads", name)
			n.services[name] = p.addresses[s.Ports[0].Target]
		}
	}
	require.NotEmpty(n.t, n.services[name], "the Service %s leads nowhere", name)
	for _, p := range n.pods {
		p.places = append(p.places, fmt.Sprintf("%s.%s.svc:%d", name, namespace, s.Ports[0].Port), n.services[name])
	}
}

func (n *node) localize(p *pod, text string) string {
	text = strings.NewReplacer(p.places...).Replace(text)
	require.NotRegexp(n.t, `\.svc\b|0\.0\.0\.0:`, text, "a Service or a port that the chart does not declare")
	return text
}

// mount writes each volume as the kubelet does: into a new folder, to which the link ..data then moves.
func (n *node) mount(r release) {
	for _, p := range n.pods {
		for _, mount := range p.Mounts {
			dir := p.root + mount.Path
			require.NoError(n.t, os.MkdirAll(dir, 0o700))
			files := n.files
			i := slices.IndexFunc(p.Template.Spec.Volumes, func(v volume) bool { return v.Name == mount.Name })
			if v := p.Template.Spec.Volumes[i]; v.ConfigMap != nil {
				files = r.one(n.t, "ConfigMap", v.ConfigMap.Name).Data
			} else if v.Secret == nil {
				continue
			}
			version, err := os.MkdirTemp(dir, "..")
			require.NoError(n.t, err)
			for name, text := range files {
				require.NoError(n.t, os.WriteFile(filepath.Join(version, name), []byte(n.localize(p, text)), 0o600))
				_ = os.Symlink("..data/"+name, filepath.Join(dir, name)) // it is there after the first time
			}
			require.NoError(n.t, os.Symlink(filepath.Base(version), dir+"/..data_tmp"))
			require.NoError(n.t, os.Rename(dir+"/..data_tmp", dir+"/..data"))
		}
	}
}

// command is a command in a pod, with the pod's variables and no others.
func (n *node) command(p *pod, words ...string) *exec.Cmd {
	require.Equal(n.t, "gatehouse", words[0], "the image holds no other program")
	cmd := exec.CommandContext(context.Background(), binary(n.t))
	for _, word := range words[1:] {
		cmd.Args = append(cmd.Args, n.localize(p, word))
	}
	cmd.Dir, cmd.Env = p.root, []string{}
	for _, variable := range p.Env {
		value := n.localize(p, variable.Value)
		if from := variable.From.Secret; from != nil {
			require.Contains(n.t, n.keys, from.Key)
			value = n.keys[from.Key]
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+value)
	}
	return cmd
}

// exec is `kubectl exec deploy/gatehouse -- gatehouse …`.
func (n *node) exec(args string) string {
	n.t.Helper()
	return run(n.t, n.command(n.pods["gatehouse"], strings.Fields("gatehouse "+args)...))
}

func (n *node) start() *node {
	for _, p := range n.pods {
		var err error
		p.Process, err = testbed.Launch(n.command(p, slices.Concat(p.Command, p.Args)...), n.t.TempDir(), p.addresses[p.Startup.Get.Port])
		require.NoError(n.t, err)
		n.t.Cleanup(p.Kill)
	}
	return n
}
