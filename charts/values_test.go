//go:build integration

package charts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRendersAreCleanAndIdentical(t *testing.T) {
	t.Parallel()
	for values, args := range valueSets {
		run(t, helm(t, append([]string{"lint", "--strict", "./gatehouse"}, args...)...))
		first, second := render(t, values), render(t, values)
		assert.Equal(t, first.manifest+first.notes, second.manifest+second.notes, values)
		assert.Empty(t, first.all("Secret"), values)
		assert.NotContains(t, first.manifest, "subPath", values)
	}
}

func TestUnsafeValuesAreRefused(t *testing.T) {
	t.Parallel()
	const steerd = "environment.products.steerd."
	for _, refusal := range []struct{ values, set, says string }{
		{"", "replicas=1", "Set environment.name"},
		{"local", "replicas=2", "cannot share SQLite"},
		{"local", "autoscaling.enabled=true", "cannot share SQLite"},
		{"local", "services.steerd.replicas=2", "services.steerd.database"},
		{"local", "config.database=sqlite:gatehouse.db", "/config/database"},
		{"local", "ingress.enabled=true", "config.trusted_proxies"},
		{"local", "httpRoute.enabled=true", "config.trusted_proxies"},
		{"local", "services.steerd.enabled=false", "services.steerd.enabled"},
		{"local", "environment.products.crm.url=https://example.com/mcp", "plugins.crm"},
		{"local", "prometheusRule.enabled=true", "serviceMonitor.enabled"},
		{"local", "replica=2", "'replica' not allowed"},
		{"local", steerd + "team={ops}", "'team' not allowed"},
		{"local", steerd + "url=https://${HOST}/mcp", "/steerd/url"},
		{"local", steerd + "limits=true", "/steerd/limits"},
		{"local", "plugins.crm.volume.configMap.name=crm", "restPath"},
		{"local", `plugins.crm.files.plugin\.yaml=name: [`, "plugins.crm is not valid"},
		{"staging", "config.redis=", "Without Redis"},
		{"production", "config.redis=", "Without Redis"},
		{"production", "autoscaling.maxReplicas=2", "minReplicas is above"},
		{"production", "httpRoute.enabled=true", "httpRoute.parentRefs"},
		{"production", "networkPolicy.ops=null", "keep Prometheus out"},
		{"production", "prometheusRule.without={Down}", "no alert named Down"},
		{"production", "services.steerd.database=${GATEHOUSE_DATABASE}", "a database of its own"},
		{"production", "config.secrets={0123456789abcdef0123456789abcdef}", "/config/secrets/0"},
		{"production", "config.database=postgres://user:password@db/gatehouse", "/config/database"},
		{"production", "config.database=postgres://db/gatehouse?password=password", "/config/database"},
		{"production", "config.redis=redis://:password@redis:6379", "/config/redis"},
		{"production", "services.stuckbot.mail=smtp://user:password@mail:587?from=a@example.com", "/stuckbot/mail"},
		{"production", "environment.admin_tokens.ci=token", "/admin_tokens/ci"},
		{"production", "environment.sign_in.oidc.client_secret=secret", "/client_secret"},
		{"production", steerd + "backend.headers.Authorization=Bearer token", "/headers/Authorization"},
	} {
		output, err := template(t, refusal.values, "--set", refusal.set).CombinedOutput()
		if assert.Error(t, err, refusal.set) {
			assert.Contains(t, string(output), refusal.says, refusal.set)
		}
	}
}

func TestWhatIsReadAtStartRestartsThePods(t *testing.T) {
	t.Parallel()
	var before any
	for _, change := range []string{
		`config.secrets=["${OLD}"]`, `config.secrets=["${OLD}","${NEW}"]`,
		`config.secrets=["${NEW}","${OLD}"]`, `config.secrets=["${NEW}"]`,
		`config.database_pool=10`, `config.database_pool=20`, `config.retention={"audit":"90d"}`, `config.retention={"audit":"30d"}`,
		`config.database="postgres://gatehouse:${PASSWORD}@a/gatehouse"`, `config.database="postgres://gatehouse:${PASSWORD}@b/gatehouse"`,
	} {
		after := spec[struct{ Template any }](t, render(t, "production", "--set-json", change).one(t, "Deployment", "gatehouse"))
		assert.NotEqual(t, before, after, change)
		before = after
	}
}

func TestPluginFromAVolume(t *testing.T) {
	t.Parallel()
	r := render(t, "production", "--set", "plugins.crm.volume.configMap.name=large,plugins.crm.restPath=/crm",
		"--set-json", `environment.products.crm={"url":"https://mcp.example.com/mcp","backend":{"url":"http://crm"}}`)
	assert.Contains(t, ingressClaims(t, r), claim{"mcp.example.com", "/crm", true})
	assert.True(t, slices.ContainsFunc(spec[deployment](t, r.one(t, "Deployment", "gatehouse")).Template.Spec.Volumes,
		func(v volume) bool { return v.ConfigMap != nil && v.ConfigMap.Name == "large" }))
}

func TestNetworkPoliciesOpenOnlyThePublicPort(t *testing.T) {
	t.Parallel()
	type rule struct {
		Ports []struct{ Port int }
		From  []struct {
			Pods *selector `yaml:"podSelector"`
		}
	}
	r := render(t, "local", "--set", "environment.admin_tokens.ci=${TOKEN},networkPolicy.ops=null")
	var admitted []string
	for _, o := range r.all("NetworkPolicy") {
		policy := spec[struct {
			Pods    selector `yaml:"podSelector"`
			Ingress []rule
		}](t, o)
		require.True(t, policy.Pods.matches(spec[deployment](t, r.one(t, "Deployment", o.Metadata.Name)).Template.Metadata.Labels))
		for _, rule := range policy.Ingress {
			var from []string
			for _, peer := range rule.From {
				for _, d := range r.all("Deployment") {
					if peer.Pods.matches(spec[deployment](t, d).Template.Metadata.Labels) {
						from = append(from, d.Metadata.Name)
					}
				}
			}
			slices.Sort(from)
			if len(rule.From) == 0 {
				from = []string{"anyone"}
			}
			admitted = append(admitted, fmt.Sprintf("%s:%d from %s", o.Metadata.Name, rule.Ports[0].Port, strings.Join(from, " ")))
		}
	}
	assert.ElementsMatch(t, []string{
		"gatehouse:3100 from anyone", "gatehouse:9100 from gatehouse gatehouse-steerd gatehouse-stuckbot",
		"gatehouse-steerd:8080 from gatehouse", "gatehouse-stuckbot:8080 from gatehouse",
	}, admitted)
}
