//go:build integration

package charts

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

func TestRenderedPodsRun(t *testing.T) {
	for values := range valueSets {
		t.Run(values, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, render(t, values, "--set", "drainSeconds=5"), newSecret(t))
			n.exec("check")
			assert.Contains(t, n.exec("version"), imageVersion)
			n.start()
			for name, p := range n.pods {
				assert.True(t, p.passes(t, p.Startup) && p.passes(t, p.Readiness) && p.passes(t, p.Liveness), name)
				assert.Greater(t, p.Template.Spec.Grace, 5+35, name)
			}
			team := followNotes(t, n)
			steerd := n.key("steerd", "--all-scopes --team "+team)
			steerd.Must("list_projects", "{}")
			n.key("stuckbot", "--all-scopes --team "+team).Must("stuckbot_list_tickets", "{}")

			for _, p := range n.pods {
				require.NoError(t, p.Signal(syscall.SIGTERM))
			}
			gateway := n.pods["gatehouse"]
			gatewaytest.Within(t, "readiness to fail", func() bool { return !gateway.passes(t, gateway.Readiness) })
			assert.True(t, gateway.passes(t, gateway.Liveness))
			steerd.Must("list_projects", "{}")
		})
	}
}

// followNotes does what the release's notes say, and returns the team that they create.
func followNotes(t *testing.T, n *node) (team string) {
	var asked, needed []string
	for _, match := range regexp.MustCompile(`--from-literal=(\w+)=`).FindAllStringSubmatch(n.notes, -1) {
		asked = append(asked, match[1])
	}
	for _, p := range n.pods {
		for _, variable := range p.Env {
			if from := variable.From.Secret; from != nil {
				needed = append(needed, from.Key)
			}
		}
	}
	assert.ElementsMatch(t, needed, asked)

	var printed string
	for _, match := range regexp.MustCompile(`exec deploy/gatehouse -- gatehouse (.*)`).FindAllStringSubmatch(n.notes, -1) {
		printed = n.exec(match[1])
	}
	key := regexp.MustCompile(`\b[a-z]+_[a-z]+_\w{32,}`).FindString(printed)
	curlCommand := regexp.MustCompile(`curl -sS '(\S+)'(?: -H 'Host: (\S+)')? -H "Authorization: Bearer \$KEY" .* -d '(.*)'`)
	curl := curlCommand.FindStringSubmatch(n.notes)
	target, err := url.Parse(curl[1])
	require.NoError(t, err)
	if curl[2] != "" {
		target.Host = curl[2]
	}
	listed := n.client(target.String(), key).Post(curl[3])
	assert.NotEmpty(t, listed.Text("result.tools.0.name"), listed.Body)
	return regexp.MustCompile(`team create (\S+)`).FindStringSubmatch(n.notes)[1]
}

func TestPluginsPoliciesAndSecretsReachTheGateway(t *testing.T) {
	t.Parallel()
	n := newNode(t, render(t, "everything"), newSecret(t)).start()
	n.exec("team create ops")
	notes, steerd := n.key("notes", "--all-scopes --team ops"), n.key("steerd", "--all-scopes --team ops")
	seen := notes.Must("list_notes", "{}")
	assert.Equal(t, "Bearer "+n.keys["NOTES_TOKEN"], seen.Text("authorization"))
	assert.Equal(t, "${NOT_A_KEY}", seen.Text("plain"))
	assert.NotContains(t, steerd.Tools(), "create_contact", "the values' policy allows only reads")

	admin := gatewaytest.Client{
		T:      t,
		HTTP:   http.DefaultClient,
		Origin: "http://" + n.services["gatehouse-admin"],
		Secret: n.keys["ADMIN_TOKEN"],
	}
	assert.Contains(t, admin.REST(http.MethodGet, "/admin/v1/teams", "").Body, `"ops"`)

	changed := render(t, "everything", "--set-json", `policies.writes\.csv="p, *, *, *, *, write, *, allow"`,
		"--set", "environment.products.notes.teams={sales}")
	assert.Equal(t, spec[any](t, n.one(t, "Deployment", "gatehouse")), spec[any](t, changed.one(t, "Deployment", "gatehouse")),
		"this restarts no pod")
	n.mount(changed)
	gatewaytest.Until(t, 10*time.Second, "the reload", func() bool {
		return slices.Contains(steerd.Tools(), "create_contact") && notes.Call("list_notes", "{}").Code() == "forbidden"
	})
}
