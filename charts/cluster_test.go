//go:build integration

package charts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// definitions are the custom resources that the chart uses, in their makers' Go modules.
var definitions = map[string][]string{
	"sigs.k8s.io/gateway-api@v1.6.3": {"config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"},
	"github.com/prometheus-operator/prometheus-operator@v0.92.1": {
		"example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml",
		"example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml",
	},
}

// cluster is the kubeconfig of a real API server, with no controllers and no nodes.
type cluster string

func newCluster(t *testing.T) cluster {
	dir, token := t.TempDir(), rand.Text()
	write := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	encoded, err := x509.MarshalECPrivateKey(private)
	require.NoError(t, err)
	key := write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded})))

	etcd, peer, api := testbed.FreeAddress(), "http://"+testbed.FreeAddress(), testbed.FreeAddress()
	testbed.Start(t, etcd, "etcd", "--data-dir", dir+"/etcd", "--unsafe-no-fsync",
		"--listen-client-urls", "http://"+etcd, "--advertise-client-urls", "http://"+etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	t.Cleanup(testbed.Start(t, api, "kube-apiserver", "--etcd-servers", "http://"+etcd, "--cert-dir", dir,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", testbed.Port(api),
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.96.0.0/24",
		"--token-auth-file", write("tokens.csv", token+",admin,admin,system:masters\n"), "--authorization-mode", "RBAC",
		"--service-account-key-file", key, "--service-account-signing-key-file", key, "--service-account-issuer", "https://"+api).Kill)
	c := cluster(write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  contexts: [{name: test, context: {cluster: test, user: test}}], users: [{name: test, user: {token: %s}}],
  clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: apiserver.crt}}]}`, token, api)))
	gatewaytest.Until(t, time.Minute, "the API server", func() bool { return c.kubectl(t, "get --raw /readyz").Run() == nil })

	for module, files := range definitions {
		download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", module)
		download.Dir = dir
		source := decode[map[string]any](t, run(t, download))["Dir"]
		for _, file := range files {
			run(t, c.kubectl(t, "create -f", fmt.Sprint(source, "/", file)))
		}
	}
	run(t, c.kubectl(t, "wait --for condition=Established crd --all"))
	return c
}

func (c cluster) kubectl(t *testing.T, words string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "kubectl", append(strings.Fields(words), args...)...)
	cmd.Env = []string{"KUBECONFIG=" + string(c), "HOME=" + filepath.Dir(string(c))}
	return cmd
}

// helm returns all that a command printed, the API server's warnings included.
func (c cluster) helm(t *testing.T, namespace string, args ...string) string {
	t.Helper()
	output, err := helm(t, append(args, "--kubeconfig", string(c), "--namespace", namespace)...).CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func TestInstallUpgradeAndRollBack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for values, files := range valueSets {
		run(t, c.kubectl(t, "create namespace", values))
		run(t, c.kubectl(t, "label namespace", values, "pod-security.kubernetes.io/warn=restricted"))
		state := func() string {
			return run(t, c.kubectl(t, "get deployments,configmaps -o jsonpath={.items[*].spec}{.items[*].data} -n", values))
		}
		quietly := func(args ...string) {
			assert.NotRegexp(t, "(?i)warn|violate", c.helm(t, values, args...), values)
		}
		// The longest name that Helm allows.
		name := strings.Repeat("n", 53)
		upgrade := slices.Concat([]string{"upgrade", name, "./gatehouse"}, files)

		quietly(slices.Concat([]string{"install", name, "./gatehouse"}, files)...)
		installed := state()
		quietly(append(upgrade, "--set", "image.tag=next,config.database_pool=20")...)
		assert.Contains(t, state(), "gatehouse:next")
		quietly("rollback", name, "1")
		assert.Equal(t, installed, state(), values)

		if values == "local" {
			assert.Contains(t, c.helm(t, values, append(upgrade, "--set", "pod.securityContext.runAsNonRoot=false")...),
				"would violate PodSecurity", "the server does warn of a weak pod")
			c.helm(t, values, "uninstall", name)
			assert.Len(t, strings.Fields(run(t, c.kubectl(t, "get pvc -o jsonpath={.items[*].metadata.name} -n", values))), 3)
			assert.Empty(t, run(t, c.kubectl(t, "get pvc -o jsonpath={.items[*].metadata.deletionTimestamp} -n", values)),
				"the data outlives the release")
		}
	}
}
