package console_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

const (
	notes   = "/console/acme/notes/"
	shop    = "/console/acme/shop/"
	secret  = `<pre tabindex="0">(\w+_live_\w+)</pre>`
	problem = `role="alert">(?:<svg.*?</svg>)?(.*?)</`
)

var everyPage = []string{
	"keys", "keys/new", "agents", "connect", "tools", "tools/try?name=list_notes", "usage", "audit", "members", "policy", "policy/explain",
}

type world struct {
	*gatewaytest.Gateway
	t *testing.T
}

func start(t *testing.T) world { return world{gatewaytest.New(t).StartSites(""), t} }

func (w world) as(role policy.Role) *gatewaytest.Browser {
	return w.SignIn("live", "notes", "acme", role)
}

// keyOf creates a key for the person whom as signs in.
func (w world) keyOf(team string, role policy.Role) gatewaytest.Client {
	return w.Key("live", "notes", role, realm.KeySpec{
		Team: team, Creator: fmt.Sprintf("%s@%s.example.com", role, team), Name: fmt.Sprintf("%s-%s-key", team, role),
	})
}

func works(key gatewaytest.Client) bool { return key.Call("list_notes", "{}").Code() == "" }

func TestEveryPageShowsItsEnvironmentAndLoadsNothingFromElsewhere(t *testing.T) {
	w := start(t)
	owner := w.as(policy.Owner)
	for _, page := range everyPage {
		response := owner.Get(notes + page)
		require.Equal(t, http.StatusOK, response.Status, page)
		assert.Equal(t, "live", response.Find(`Environment: </span>(\w+)`), page)
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
		assert.Equal(t, "no-store", response.Header.Get("Cache-Control"))
		assert.NotRegexp(t, `(src|href)="(\w+:|//)`, response.Body)
		assert.Equal(t, notes+page, w.Browser(owner.Origin).Get(notes+page).Sent().Get("next"), "a stranger is asked to sign in")
	}
	for _, asset := range owner.Follow("/console/keys").FindAll(`"(/console/assets/[^"#]*)`) {
		assert.Contains(t, owner.Get(asset).Header.Get("Cache-Control"), "immutable", asset)
	}
	assert.Contains(t, owner.Get(notes+"connect?client=codex").Body, "[mcp_servers.notes]")
	assert.Contains(t, owner.Get(notes+"connect").Body, "Keep notes short.")
}

func TestAKeysLife(t *testing.T) {
	w := start(t)
	member := w.as(policy.Member)
	for message, fields := range map[string][]string{
		"Give the key a name":       {"name", " ", "scope", "notes:read"},
		"Choose at least one scope": {"name", "CI"},
		"Expected a length of time": {"name", "CI", "scope", "notes:read", "expires", "-1h"},
	} {
		assert.Contains(t, member.Submit(notes+"keys/new", fields...).Find(problem), message)
	}
	first := member.Submit(notes+"keys/new", "name", "<b>CI</b>", "scope", "notes:read", "expires", "30d").Find(secret)
	made, err := w.Realm("live").CredentialOf(t.Context(), first)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(30*24*time.Hour), *made.ExpiresAt, time.Minute)
	key := gatewaytest.Client{T: t, HTTP: w.HTTP, URL: "https://live.test/notes/mcp", Secret: first}
	assert.True(t, works(key))
	assert.NotContains(t, key.Tools(), "create_note")

	list := member.Get(notes + "keys").Body
	assert.Contains(t, list, "&lt;b&gt;CI")
	assert.NotContains(t, list, first)

	second := key.With(member.Submit(notes+"keys", "action", "rotate", "id", made.ID, "overlap", "1h").Find(secret))
	assert.True(t, works(key) && works(second))
	third := key.With(member.Submit(notes+"keys", "action", "rotate", "id", made.ID).Find(secret))
	assert.Equal(t, []bool{false, false, true}, []bool{works(key), works(second), works(third)})
	member.Submit(notes+"keys", "action", "revoke", "id", made.ID)
	assert.False(t, works(third))
	assert.Contains(t, member.Get(notes+"keys").Body, "No keys yet")
	assert.Contains(t, member.Get(notes+"keys?ended=on").Body, made.ID)

	limited, err := w.Realm("live").CredentialOf(t.Context(),
		member.Submit(shop+"keys/new", "name", "Fleet", "kind", "enrollment", "scope", "orders:read", "project", "p1").Find(secret))
	require.NoError(t, err)
	assert.Equal(t, "enrollment [p1]", fmt.Sprint(limited.Kind, " ", limited.Projects))
}

func TestListsAreSearchedAndPaged(t *testing.T) {
	w := start(t)
	owner := w.as(policy.Owner)
	for i := range 55 {
		w.Key("live", "notes", policy.Service, realm.KeySpec{Name: fmt.Sprint("Job_", i)})
	}
	pages := func(address, row string) (sizes []int) {
		for address != "" {
			page := owner.Get(address)
			sizes, address = append(sizes, len(page.FindAll(row))), page.Find(`rel="next" href="(.*?)"`)
		}
		return sizes
	}
	const row = `(<td class="lead">)`
	tomorrow := time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	for address, sizes := range map[string][]int{
		"keys": {50, 5}, "keys?q=job_5": {6}, "keys?q=%25": {0}, "agents": {0},
		"audit?operation=key.create": {50, 5}, "audit?actor=Owner@acme.example.com": {1}, "audit?outcome=forbidden": {0},
		"audit?from=" + tomorrow: {0}, "audit?operation=team.create&to=" + tomorrow: {1},
	} {
		assert.Equal(t, sizes, pages(notes+address, row), address)
	}
	assert.Equal(t, []int{0}, pages(shop+"audit?operation=key.create", row), "those are another product's")
	assert.Contains(t, owner.Get(notes+"audit?from=monday").Find(problem), "Write a date")

	// The sole match lies beyond what one page examines.
	require.NoError(t, w.DB.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
		INSERT INTO audit SELECT 'f' || i, at, environment, team_id, team, product, 'someone', '', '', '', door, operation, '', outcome, 1
		FROM n, audit WHERE operation = 'team.create'`).Error)
	assert.Equal(t, []int{0, 1}, pages(notes+"audit?operation=team.create&actor=test", row))
}

func TestPlaygroundCallsGoThroughThePipeline(t *testing.T) {
	w := start(t)
	owner, key := w.as(policy.Owner), w.keyOf("acme", policy.Owner)
	run := func(arguments string) gatewaytest.Response {
		return owner.Submit(notes+"tools/try?name=create_note", "credential", key.ID, "arguments", arguments)
	}
	const outcome = `Result <span class="badge \w+">(\w+)`
	made := run(`{"text": "</pre><script>"}`)
	assert.Equal(t, "ok", made.Find(outcome))
	assert.Contains(t, made.Body, "POST /api/notes")
	assert.NotContains(t, made.Body, "</pre><script>")
	assert.Equal(t, "invalid_request", run(`{"txet": "a"}`).Find(outcome))
	assert.Contains(t, run(`{"text"`).Find(problem), "not valid JSON")

	assert.Contains(t, owner.Submit(notes+"policy", "pattern", "create_note", "when", "args.txet == 'no'").Find(problem), "txet")
	owner.Submit(notes+"policy", "pattern", "create_note", "when", "args.text == 'no'")
	assert.Equal(t, "forbidden", run(`{"text": "no"}`).Find(outcome))
	explain := func(arguments string) gatewaytest.Response {
		return owner.Submit(notes+"policy/explain", "credential", key.ID, "tool", "create_note", "arguments", arguments)
	}
	const verdicts = `">(allows|denies)</span>`
	assert.Equal(t, []string{"allows", "allows", "allows"}, explain(`{"text": "yes"}`).FindAll(verdicts))
	assert.Equal(t, []string{"allows", "allows", "denies"}, explain(`{"text": "no"}`).FindAll(verdicts))
	assert.Equal(t, "create_note when args.text == 'no'", explain(`{"text": "no"}`).Find(`</small><code>(.*?)</code>`))
	owner.Submit(notes+"policy", "action", "remove", "id", owner.Get(notes+"policy").Find(`name="id" value="(.*?)"`))
	assert.Equal(t, "ok", run(`{"text": "no"}`).Find(outcome))

	gatewaytest.Until(t, 15*time.Second, "usage to be stored", func() bool {
		return owner.Get(notes+"usage").Find(`Calls</dt><dd>(\d+)`) == "4"
	})
	usage := owner.Get(notes + "usage?period=30d")
	assert.Equal(t, "50.0", usage.Find(`Failed or refused</dt><dd>([\d.]+)`))
	assert.Equal(t, "1", usage.Find(`Credentials in use</dt><dd>(\d+)`))
	assert.ElementsMatch(t, []string{"create_note", "acme-owner-key", "ok", "forbidden", "invalid_request"},
		usage.FindAll(`<li><span>(.*?)</span>`))
	assert.Contains(t, w.as(policy.Member).Get(notes+"usage").Body, "No calls", "a member sees only their own")
	assert.Contains(t, w.SignIn("live", "notes", "rival", policy.Owner).Follow("/console/usage").Body, "No calls")
}
