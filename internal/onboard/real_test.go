//go:build corpus

package onboard_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestCorpusAlertmanagerNeedsNoEdit(t *testing.T) {
	address, dir := testbed.FreeAddress(), t.TempDir()
	routes := filepath.Join(dir, "routes.yml")
	require.NoError(t, os.WriteFile(routes, []byte("{route: {receiver: nobody}, receivers: [{name: nobody}]}"), 0o600))
	testbed.Start(t, address, "prometheus-alertmanager", "--config.file="+routes,
		"--storage.path="+dir, "--web.listen-address="+address, "--cluster.listen-address=")
	made := fromCorpus(t, corpus(t, "alertmanager*")[0])
	client := serveAt(gatewaytest.New(t), made.Dir, "http://"+address+made.Server)

	var id string
	for _, host := range []string{"db2", "db1"} {
		id = client.Must("post_silences", object{
			"matchers": []object{
				{"name": "alertname", "value": "DiskFull", "isRegex": false}, {"name": "host", "value": host, "isRegex": false},
			},
			"startsAt": time.Now(), "endsAt": time.Now().Add(time.Hour), "createdBy": "On-call engineer", "comment": "Disk on order",
		}).Text("silenceID")
	}
	listed := client.Must("get_silences", object{"filter": []string{`alertname="DiskFull"`, `host="db1"`}})
	assert.Len(t, listed.Get("result"), 1)
	assert.Equal(t, id, listed.Text("result.0.id"))

	client.Must("post_alerts", `{"body":[{"labels":{"alertname":"DiskFull","host":"db1"}}]}`)
	assert.Equal(t, id, client.Must("get_alerts", `{}`).Text("result.0.status.silencedBy.0"))
	assert.Contains(t, client.Call("get_silences", `{"filter":["no matcher"]}`).Text("error.message"), "bad matcher format")
}

// BenchmarkLargestDocument starts the real binary on the largest document, up
// to its first tools/list. It reads the peak of resident memory from Linux's /proc.
func BenchmarkLargestDocument(b *testing.B) {
	made, dir := fromCorpus(b, corpus(b, "stripe*")[0]), b.TempDir()
	binary := build(b, dir)
	var peak, seconds float64
	for b.Loop() {
		address, data, start := testbed.FreeAddress(), b.TempDir(), time.Now()
		process := testbed.Start(b, address, binary, "dev", "--data", data, "--listen", address, "--ops-listen", testbed.FreeAddress(),
			"--plugin", made.Dir+"=http://"+testbed.FreeAddress())
		var key []byte
		gatewaytest.Until(b, time.Minute, "the key", func() bool {
			key, _ = os.ReadFile(filepath.Join(data, "api.key"))
			return len(key) > 0
		})
		client := gatewaytest.Client{
			T: b, HTTP: http.DefaultClient, URL: "http://" + address + "/api/mcp", Secret: string(key[:len(key)-1]),
		}
		require.Len(b, client.Tools(), len(made.Tools))
		seconds = max(seconds, time.Since(start).Seconds())
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.PID()))
		require.NoError(b, err)
		kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]), 64)
		require.NoError(b, err)
		peak = max(peak, kilobytes*1024/1e6)
		process.Stop()
	}
	b.ReportMetric(seconds, "worst-s-to-list")
	b.ReportMetric(peak, "peak-MB")
}
