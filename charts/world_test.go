//go:build integration

package charts

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

const imageVersion = "1.2.3"

var (
	binaryDir string
	build     sync.Once
)

func TestMain(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "gatehouse"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	storetest.Main(m)
}

// binary returns the path of gatehouse, linked with the Dockerfile's flags.
func binary(t *testing.T) string {
	path := filepath.Join(binaryDir, "gatehouse")
	build.Do(func() {
		flags := regexp.MustCompile(`-ldflags "(.*)"`).FindStringSubmatch(read(t, "../Dockerfile"))[1]
		flags = strings.ReplaceAll(flags, "$VERSION", imageVersion)
		run(t, exec.CommandContext(t.Context(), "go", "build", "-ldflags", flags, "-o", path, module+"/cmd/gatehouse"))
	})
	return path
}

// newSecret starts all that the values files' Secret points to.
func newSecret(t *testing.T) secret {
	address := testbed.FreeAddress()
	redis, err := testbed.Launch(testbed.Redis(address), t.TempDir(), address)
	require.NoError(t, err)
	t.Cleanup(redis.Kill)
	notes := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"authorization": %q, "plain": %q}`, r.Header.Get("Authorization"), r.Header.Get("X-Plain"))
	}))
	t.Cleanup(notes.Close)
	keys := map[string]string{"GATEHOUSE_REDIS": "redis://" + address, "STUCKBOT_MAIL": "file:" + t.TempDir(), "NOTES_URL": notes.URL}
	for _, key := range []string{"GATEHOUSE_DATABASE", "STEERD_DATABASE", "STUCKBOT_DATABASE"} {
		keys[key] = storetest.Address(t)
	}
	for _, key := range []string{"GATEHOUSE_SECRET", "ADMIN_TOKEN", "LOGIN_SECRET", "NOTES_TOKEN"} {
		keys[key] = rand.Text() + rand.Text()
	}
	return secret{
		keys,
		map[string]string{"ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: notes.Certificate().Raw}))},
	}
}

// client reaches the public Service whatever host a URL names, as through a proxy that ends TLS.
func (n *node) client(url, key string) gatewaytest.Client {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, n.services["gatehouse"])
	}
	transport := &http.Transport{DialContext: dial, DialTLSContext: dial}
	n.t.Cleanup(transport.CloseIdleConnections)
	return gatewaytest.Client{T: n.t, HTTP: &http.Client{Transport: transport}, URL: url, Secret: key}
}

// key makes a key with these flags, and returns a client that holds it.
func (n *node) key(product, flags string) gatewaytest.Client {
	url := regexp.MustCompile(`(?m)^  ` + product + `: (\S+)$`).FindStringSubmatch(n.notes)[1]
	return n.client(url, decode[struct{ Secret string }](n.t, n.exec("key create --json --product "+product+" "+flags)).Secret)
}

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(data)
}

func (p *pod) passes(t *testing.T, probe probe) bool {
	status, _ := get(t, "http://"+p.addresses[probe.Get.Port]+probe.Get.Path)
	return status == http.StatusOK
}
