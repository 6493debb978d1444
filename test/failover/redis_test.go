//go:build integration

package failover

import (
	"fmt"
	"log/slog"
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
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func redis(t *testing.T, address string, args ...string) string {
	testbed.Start(t, address, "redis-server", slices.Concat(testbed.Redis(address).Args[1:], []string{"--dir", t.TempDir()}, args)...)
	return address
}

func redisCLI(t *testing.T, address string, args ...string) string {
	output, err := exec.CommandContext(t.Context(), "redis-cli",
		append([]string{"-h", "127.0.0.1", "-p", testbed.Port(address)}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// twoReplicas starts them on one Redis, and returns a check that they come to share limits.
func twoReplicas(t *testing.T, url string) (requireShared func()) {
	w := &world{t: t}
	first := w.replica("", "redis: "+url)
	second, teams := w.replica(first.Database, "redis: "+url), 0
	return func() {
		t.Helper()
		gatewaytest.Until(t, 15*time.Second, "Redis", func() bool {
			return first.Metric("gatehouse_redis_up") == "1" && second.Metric("gatehouse_redis_up") == "1"
		})
		for range 6 { // enough teams to meet each node of a cluster
			teams++
			here := first.Key("local", "notes", policy.Service, realm.KeySpec{Team: fmt.Sprint("team", teams)})
			there := here
			there.HTTP = second.HTTP
			const limited = `{"id":"1","text":"a"}` // to three a minute
			for range 3 {
				here.Must("replace_note", limited)
			}
			require.Equal(t, "rate_limited", there.Call("replace_note", limited).Code())
		}
	}
}

func TestLimitsAreSharedAgainAfterRedisFailsOver(t *testing.T) {
	t.Parallel()
	old, promoted := redis(t, testbed.FreeAddress()), redis(t, testbed.FreeAddress())
	relay := testbed.NewRelay(t, old)
	requireShared := twoReplicas(t, "redis://"+relay.Address)
	requireShared()
	relay.Move(promoted)
	redisCLI(t, old, "replicaof", "127.0.0.1", testbed.Port(promoted))
	time.Sleep(1500 * time.Millisecond) // for each replica's next probe
	requireShared()
}

func TestLimitsAreSharedOnRedisCluster(t *testing.T) {
	t.Parallel()
	var nodes, buses []string
	for i, slots := range [][2]string{{"0", "5000"}, {"5001", "11000"}, {"11001", "16383"}} {
		buses = append(buses, testbed.Port(testbed.FreeAddress()))
		nodes = append(nodes, redis(t, testbed.FreeAddress(), "--cluster-enabled", "yes", "--cluster-port", buses[i]))
		redisCLI(t, nodes[i], "cluster", "addslotsrange", slots[0], slots[1])
		redisCLI(t, nodes[i], "cluster", "meet", "127.0.0.1", testbed.Port(nodes[0]), buses[0])
	}
	for _, node := range nodes {
		gatewaytest.Until(t, 30*time.Second, "the cluster", func() bool {
			return strings.Contains(redisCLI(t, node, "cluster", "info"), "cluster_state:ok")
		})
	}
	twoReplicas(t, "redis://"+nodes[0])()
}

func TestTheGatewayStartsWhileSentinelIsDown(t *testing.T) {
	t.Parallel()
	master, sentinel := redis(t, testbed.FreeAddress()), testbed.FreeAddress()
	url := "redis://" + sentinel + "?master_set=limits"
	client, err := limit.DialRedis(t.Context(), url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	assert.Error(t, client.Ping(t.Context()), "as check --live reports")
	client.Close()

	requireShared := twoReplicas(t, url)
	settings := filepath.Join(t.TempDir(), "sentinel.conf")
	const text = "bind 127.0.0.1\nport %s\nsentinel monitor limits 127.0.0.1 %s 1\n"
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, text, testbed.Port(sentinel), testbed.Port(master)), 0o600))
	testbed.Start(t, sentinel, "redis-server", settings, "--sentinel")
	requireShared()
}
