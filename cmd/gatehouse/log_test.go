//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestALogThatNobodyReadsStopsNothing(t *testing.T) {
	backend := httptest.NewServer(gatewaytest.Echo)
	defer backend.Close()
	address, ops, file := testbed.FreeAddress(), testbed.FreeAddress(), filepath.Join(t.TempDir(), "gatehouse.yaml")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `{listen: %q, ops_listen: %q, secrets: [%q], environments: {local: {products: {
		steerd: {url: "http://localhost/mcp", backend: {url: %q}, limits: off}}}}}`, address, ops, gatewaytest.Secret, backend.URL), 0o600))
	command := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "gatehouse", append(args, "--config", file)...)
	}
	require.NoError(t, command("team", "create", "acme").Run())
	secret, err := command("key", "create", "--team", "acme", "--product", "steerd", "--all-scopes").Output()
	require.NoError(t, err)

	unread, log, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	serve := command("serve")
	serve.Stderr = log
	require.NoError(t, errors.Join(serve.Start(), log.Close()))
	client := gatewaytest.Client{
		T: t, HTTP: gatewaytest.Via(func() string { return address }),
		URL: "http://localhost/mcp", Secret: strings.TrimSpace(string(secret)),
	}
	client.HTTP.Timeout = 10 * time.Second
	gatewaytest.Until(t, 30*time.Second, "the gateway", func() bool {
		_, err := client.Try(http.MethodGet, client.URL, nil)
		return err == nil
	})
	for range 1500 { // a pipe holds about 200 lines
		client.Must("list_contacts", "{}")
	}
	client.HTTP.CloseIdleConnections()
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(30*time.Second, func() { _ = serve.Process.Kill() }).Stop()
	require.NoError(t, serve.Wait())
}
