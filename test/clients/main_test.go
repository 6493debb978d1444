//go:build clients

// Package clients connects real MCP clients to `gatehouse dev`, with the
// settings that `gatehouse connect` prints. It runs only on Linux.
package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const (
	// binaryVariable names the built gatehouse, and is set only inside the namespace.
	binaryVariable = "GATEHOUSE_CLIENTS_BINARY"
	patience       = 2 * time.Minute
)

// TestMain builds gatehouse, and runs the tests again in namespaces of their
// own: the only network is loopback, and no process outlives them.
func TestMain(m *testing.M) {
	if os.Getenv(binaryVariable) != "" {
		os.Exit(m.Run())
	}
	binary, _ := filepath.Abs("../../bin/gatehouse")
	for _, line := range [][]string{
		{"go", "build", "-o", binary, "../../cmd/gatehouse"},
		append([]string{
			"unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
			"sh", "-c", `PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"`, "sh",
		}, os.Args...),
	} {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), binaryVariable+"="+binary)
		if err := cmd.Run(); err != nil {
			fmt.Fprintln(os.Stderr, line[0]+":", err)
			os.Exit(1)
		}
	}
}

// product has a tool that takes no arguments, and whose result holds sample.
type product struct{ name, tool, sample string }

var products = []product{
	{"steerd", "list_contacts", "Procurement lead"},
	{"stuckbot", "stuckbot_find_work", "Invoice export"},
}

// dev is the folder in which `gatehouse dev` runs.
type dev string

func startDev(t *testing.T) dev {
	address := testbed.FreeAddress()
	cmd := exec.Command(os.Getenv(binaryVariable), "dev", "--listen", address, "--ops-listen", testbed.FreeAddress())
	cmd.Dir, cmd.Env = t.TempDir(), []string{}
	process, err := testbed.Launch(cmd, t.TempDir(), address)
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	gatewaytest.Until(t, patience, "the greeting", func() bool { return strings.Contains(process.Output(), "Metrics") })
	return dev(cmd.Dir)
}

// gatehouse returns a command's standard output.
func (d dev) gatehouse(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), os.Getenv(binaryVariable), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = string(d), []string{}, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return strings.TrimSpace(string(output))
}
