//go:build integration

package charts

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestAlertsPassTheirUnitTests(t *testing.T) {
	t.Parallel()
	run(t, exec.CommandContext(t.Context(), "promtool", "check", "rules", "--lint-fatal", "gatehouse/alerts.yaml"))
	run(t, exec.CommandContext(t.Context(), "promtool", "test", "rules", "testdata/alerts_test.yaml"))
}

// prometheus is the URL of a real one.
type prometheus string

// newPrometheus scrapes what the release's ServiceMonitor selects, with the
// labels that the operator would add, and loads the release's rules.
func newPrometheus(t *testing.T, n *node) prometheus {
	monitor := spec[struct {
		Selector  selector
		Endpoints []struct{ Port, Path string }
	}](t, n.one(t, "ServiceMonitor", "gatehouse"))
	selected := slices.DeleteFunc(n.all("Service"), func(o object) bool { return !monitor.Selector.matches(o.Metadata.Labels) })
	require.Len(t, selected, 1)
	require.Equal(t, monitor.Endpoints[0].Port, spec[service](t, selected[0]).Ports[0].Name)
	job, dir, address := selected[0].Metadata.Name, t.TempDir(), testbed.FreeAddress()

	rules, err := yaml.Marshal(spec[any](t, n.one(t, "PrometheusRule", "gatehouse")))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rules, 0o600))
	settings := fmt.Appendf(nil, `{global: {scrape_interval: 1s, evaluation_interval: 1s}, rule_files: [rules.yaml],
  scrape_configs: [{job_name: %s, metrics_path: %s, static_configs: [{targets: [%q], labels: {namespace: %s}}]}]}`,
		job, monitor.Endpoints[0].Path, n.services[job], namespace)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yaml"), settings, 0o600))
	testbed.Start(t, address, "prometheus", "--config.file", dir+"/prometheus.yaml", "--storage.tsdb.path", dir+"/data",
		"--web.listen-address", address)
	gatewaytest.Until(t, time.Minute, "Prometheus", func() bool {
		status, _ := get(t, "http://"+address+"/-/ready")
		return status == http.StatusOK
	})
	return prometheus("http://" + address)
}

// numbers returns an expression's values, apart from NaN, which a panel draws as nothing.
func (p prometheus) numbers(t *testing.T, expr string) (values []string) {
	status, body := get(t, string(p)+"/api/v1/query?query="+url.QueryEscape(expr))
	require.Equal(t, http.StatusOK, status, "%s\n%s", expr, body)
	type sample struct{ Value [2]string }
	for _, sample := range decode[struct{ Data struct{ Result []sample } }](t, body).Data.Result {
		if sample.Value[1] != "NaN" {
			values = append(values, sample.Value[1])
		}
	}
	return values
}

// dashboardQueries returns the expression of each panel and variable, as Grafana would send it.
func dashboardQueries(t *testing.T, r release, environment string) (queries []string) {
	variables := strings.NewReplacer("$__rate_interval", "1m", "$__range", "1m", "$environment", environment, "$product", ".+",
		"$tool", ".+", "$team", ".+")
	labelValues := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
	for _, name := range []string{"overview", "tools", "tenants"} {
		board := decode[struct {
			Panels     []struct{ Targets []struct{ Expr string } }
			Templating struct{ List []struct{ Query string } }
		}](t, r.one(t, "ConfigMap", "gatehouse-dashboard-"+name).Data["gatehouse-"+name+".json"])
		require.NotEmpty(t, board.Panels)
		for _, panel := range board.Panels {
			require.NotEmpty(t, panel.Targets)
			for _, target := range panel.Targets {
				queries = append(queries, variables.Replace(target.Expr))
			}
		}
		for _, variable := range board.Templating.List[2:] { // those after the data source and the environment
			queries = append(queries, labelValues.ReplaceAllString(variables.Replace(variable.Query),
				`label_replace($1, "has", "yes", "$2", ".+") and on (has) label_replace(vector(1), "has", "yes", "", "")`))
		}
	}
	return queries
}

// traffic returns a function that makes one call of each kind.
func traffic(t *testing.T, n *node) func() {
	n.exec("team create acme")
	n.exec("team create busy --product steerd --limit team=1/m")
	steerd, stuckbot := n.key("steerd", "--team acme --all-scopes"), n.key("stuckbot", "--team acme --all-scopes")
	reader, busy := n.key("steerd", "--team acme --scope contacts:read"), n.key("steerd", "--team busy --all-scopes")
	busy.Must("list_projects", "{}")
	return func() {
		steerd.Must("list_projects", "{}")
		steerd.Must("create_organization", `{"name": "Example"}`)
		assert.Equal(t, "bad_request", steerd.Call("get_project", "{}").Code())
		assert.Equal(t, "forbidden", reader.Call("list_projects", "{}").Code())
		busy.Call("list_projects", "{}")
		assert.Equal(t, http.StatusUnauthorized, steerd.With("wrong").Call("list_projects", "{}").Status)
		stuckbot.Call("stuckbot_wait_for_ticket", `{"ticket_id": "00000000-0000-4000-8000-000000000000", "timeout_seconds": 0}`)
	}
}

func TestPrometheusAnswersEveryPanel(t *testing.T) {
	t.Parallel()
	n := newNode(t, render(t, "production"), newSecret(t)).start()
	p, call := newPrometheus(t, n), traffic(t, n)

	unanswered := dashboardQueries(t, n.release, "production")
	t.Logf("%d queries", len(unanswered))
	for deadline := time.Now().Add(45 * time.Second); len(unanswered) > 0; time.Sleep(300 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "no data for:\n%s", strings.Join(unanswered, "\n"))
		call()
		unanswered = slices.DeleteFunc(unanswered, func(expr string) bool { return len(p.numbers(t, expr)) > 0 })
	}
	for _, expr := range dashboardQueries(t, n.release, "staging") {
		assert.Empty(t, p.numbers(t, expr), "another environment's data shows in %s", expr)
	}

	// Unit tests invent their series. These are the real ones.
	for _, rule := range spec[ruleFile](t, n.one(t, "PrometheusRule", "gatehouse")).Groups[0].Rules {
		selectors := regexp.MustCompile(`(\w+\{job="[^"]+", namespace="[^"]+")`).FindAllString(rule.Expr, -1)
		assert.Len(t, selectors, strings.Count(rule.Expr, "{"), rule.Alert)
		for _, selector := range selectors {
			assert.NotEmpty(t, p.numbers(t, selector+"}"), rule.Alert)
		}
	}

	_, metrics := get(t, "http://"+n.services["gatehouse-ops"]+"/metrics")
	lint := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(metrics)
	run(t, lint)
	documented := read(t, "../docs/alerts.md")
	for _, metric := range regexp.MustCompile(`# TYPE (gatehouse_\w+)`).FindAllStringSubmatch(metrics, -1) {
		assert.Contains(t, documented, "| `"+metric[1]+"` |")
	}
	_, line, _ := strings.Cut(n.pods["gatehouse"].Output(), `"msg":"call",`)
	line, _, _ = strings.Cut(line, "\n")
	for field := range decode[map[string]any](t, "{"+line) {
		assert.Contains(t, documented, "`"+field+"`")
	}

	n.one(t, "ConfigMap", "gatehouse").Data["gatehouse.yaml"] += "unknown: key\n"
	n.mount(n.release)
	gatewaytest.Until(t, 20*time.Second, "a bad edit to start its alert", func() bool {
		return len(p.numbers(t, `ALERTS{alertname="GatehouseConfigReloadFailed", environment="production"}`)) == 1
	})
}
