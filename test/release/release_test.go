//go:build release

// Package release checks the two ways to install Gatehouse. Run `task release` first.
package release

import (
	"debug/elf"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const module = "github.com/gatehouse-mcp/gatehouse"

func TestTheArchive(t *testing.T) {
	const dist = "../../dist"
	require.Equal(t, 6, strings.Count(run(t, dist, "shasum", "--check", "checksums.txt"), ": OK"), "five archives and the chart")
	archives, err := filepath.Glob(dist + "/gatehouse_*_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz")
	require.NoError(t, err)
	require.Len(t, archives, 1)
	version, dir := strings.Split(filepath.Base(archives[0]), "_")[1], t.TempDir()
	run(t, ".", "tar", "-xzf", archives[0], "-C", dir)
	require.Contains(t, run(t, dist, "helm", "show", "chart", "gatehouse-"+version+".tgz"), "appVersion: "+version)

	binary := filepath.Join(dir, "gatehouse")
	if runtime.GOOS == "linux" {
		file, err := elf.Open(binary)
		require.NoError(t, err)
		defer file.Close()
		require.Nil(t, file.Section(".interp"), "the binary is static")
	}
	try(t, binary, version)
}

// TestGoInstall installs the last commit, as git serves it from a local URL.
func TestGoInstall(t *testing.T) {
	const version = "v0.0.1-trial"
	dir := t.TempDir()
	run(t, "../..", "git", "clone", "--quiet", "--bare", ".", filepath.Join(dir, "gatehouse"))
	run(t, dir, "git", "--git-dir", "gatehouse", "tag", version)
	// A module cache of its own keeps the trial version out of yours, from which it takes the rest.
	cache := strings.TrimSpace(run(t, ".", "go", "env", "GOMODCACHE"))
	run(t, dir, "env", "GOMODCACHE="+filepath.Join(dir, "modules"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
		"GOPROXY=file://"+cache+"/cache/download,"+strings.TrimSpace(run(t, ".", "go", "env", "GOPROXY")),
		"GOPRIVATE="+path.Dir(module), "GONOSUMDB=*",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+dir+"/gatehouse.insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GOBIN="+filepath.Join(dir, "bin"), "go", "install", module+"/cmd/gatehouse@"+version)
	try(t, filepath.Join(dir, "bin", "gatehouse"), version)
}

// try runs `gatehouse dev` in an empty folder with an empty environment, and uses it.
func try(t *testing.T, binary, version string) {
	dir, address := t.TempDir(), testbed.FreeAddress()
	require.Contains(t, run(t, dir, binary, "version"), "gatehouse "+version+" ")
	run(t, dir, "bash", "-ec", `source <("$0" completion bash); complete -p gatehouse`, binary)

	cmd := exec.Command(binary, "dev", "--listen", address, "--ops-listen", testbed.FreeAddress())
	cmd.Dir, cmd.Env = dir, []string{}
	dev, err := testbed.Launch(cmd, t.TempDir(), address)
	require.NoError(t, err)
	defer dev.Stop()
	gatewaytest.Until(t, time.Minute, "the greeting", func() bool { return strings.Contains(dev.Output(), "Metrics") })
	client := func(product, endpoint string) gatewaytest.Client {
		key, err := os.ReadFile(filepath.Join(dir, ".gatehouse", product+".key"))
		require.NoError(t, err)
		return gatewaytest.Client{
			T: t, HTTP: http.DefaultClient, URL: "http://" + address + endpoint, Secret: strings.TrimSpace(string(key)),
		}
	}
	require.Contains(t, client("steerd", "/api/public/v1/mcp").Must("list_contacts", "{}").Body, "Procurement lead")
	require.Contains(t, client("stuckbot", "/mcp").Must("stuckbot_find_work", "{}").Body, "Invoice export")
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}
