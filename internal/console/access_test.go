package console_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

func TestNothingOfAnotherTeamIsSeenOrChanged(t *testing.T) {
	w := start(t)
	owner, theirs := w.as(policy.Owner), w.keyOf("rival", policy.Owner)
	product := w.Config.Endpoints[0].Plugin
	rule, err := w.Realm("live").Deny(t.Context(), product, realm.Rule{Team: "rival", Pattern: "get_stats"})
	require.NoError(t, err)
	general, err := w.Realm("live").Deny(t.Context(), product, realm.Rule{Pattern: "get_health"})
	require.NoError(t, err)

	for _, page := range everyPage {
		assert.Equal(t, http.StatusNotFound, owner.Get("/console/rival/notes/"+page).Status, page)
		assert.NotContains(t, owner.Get(notes+page).Body, "rival", page)
	}
	for _, page := range []string{"keys?q=", "audit?credential=", "policy/explain?credential="} {
		assert.NotContains(t, owner.Get(notes+page+theirs.ID).Body, "rival", page)
	}
	for _, attempt := range [][]string{
		{"/console/rival/notes/keys/new", "name", "x", "scope", "notes:read"},
		{"/console/rival/notes/members", "action", "add", "email", "owner@acme.example.com", "role", "owner"},
		{notes + "keys", "action", "revoke", "id", theirs.ID},
		{notes + "keys", "action", "rotate", "id", theirs.ID},
		{notes + "agents", "id", theirs.ID},
		{notes + "tools/try?name=list_notes", "credential", theirs.ID},
		{notes + "policy/explain", "credential", theirs.ID, "tool", "list_notes"},
		{notes + "policy", "action", "remove", "id", rule.ID},
		{notes + "policy", "action", "remove", "id", general.ID},
		{notes + "members", "action", "remove", "email", "owner@rival.example.com"},
	} {
		assert.Equal(t, http.StatusNotFound, owner.Submit(attempt[0], attempt[1:]...).Status, attempt)
	}
	owner.Submit(notes+"policy", "pattern", "*", "team", "rival")
	assert.True(t, works(theirs))
}

func TestNobodyGrantsMoreThanTheirRole(t *testing.T) {
	w := start(t)
	owner, admin, member, viewer := w.as(policy.Owner), w.as(policy.Admin), w.as(policy.Member), w.as(policy.Viewer)
	owners, members := w.keyOf("acme", policy.Owner), w.keyOf("acme", policy.Member)
	service := w.Key("live", "notes", policy.Service, realm.KeySpec{})
	for _, c := range []struct {
		who     *gatewaytest.Browser
		status  int
		attempt []string
	}{
		{member, 403, []string{shop + "keys/new", "name", "x", "scope", "orders:refund"}},
		{viewer, 403, []string{shop + "keys/new", "name", "x", "scope", "orders:write"}},
		{viewer, 200, []string{shop + "keys/new", "name", "x", "scope", "orders:read"}},
		{admin, 200, []string{shop + "keys/new", "name", "x", "scope", "orders:refund"}},
		{admin, 400, []string{shop + "keys/new", "name", "x", "scope", "orders:refund", "kind", "enrollment"}},
		{member, 404, []string{notes + "keys", "action", "revoke", "id", owners.ID}},
		{member, 404, []string{notes + "keys", "action", "rotate", "id", service.ID}},
		{viewer, 404, []string{notes + "tools/try?name=create_note", "credential", members.ID}},
		{admin, 403, []string{notes + "keys", "action", "rotate", "id", owners.ID}},
		{admin, 403, []string{notes + "tools/try?name=list_notes", "credential", owners.ID}},
		{admin, 403, []string{notes + "tools/try?name=list_notes", "credential", service.ID}},
		{viewer, 403, []string{shop + "keys/new", "name", "x", "scope", "orders:read", "kind", "enrollment"}},
		{admin, 404, []string{notes + "members", "action", "set", "email", "gone@example.com", "role", "member"}},
		{admin, 200, []string{notes + "keys", "action", "rotate", "id", service.ID}},
		{member, 403, []string{notes + "policy", "pattern", "*"}},
		{member, 403, []string{notes + "members", "action", "set", "email", "member@acme.example.com", "role", "member"}},
		{admin, 403, []string{notes + "members", "action", "set", "email", "admin@acme.example.com", "role", "owner"}},
		{admin, 403, []string{notes + "members", "action", "add", "email", "new@example.com", "role", " Owner"}},
		{admin, 403, []string{notes + "members", "action", "set", "email", " OWNER@acme.example.com", "role", "viewer"}},
		{admin, 403, []string{notes + "members", "action", "remove", "email", "owner@acme.example.com"}},
		{admin, 400, []string{notes + "members", "action", "add", "email", "member@acme.example.com", "role", "viewer"}},
		{admin, 303, []string{notes + "members", "action", "add", "email", "new@example.com", "role", "admin"}},
		{owner, 409, []string{notes + "members", "action", "set", "email", "owner@acme.example.com", "role", "admin"}},
		{owner, 409, []string{notes + "members", "action", "remove", "email", "owner@acme.example.com"}},
	} {
		assert.Equal(t, c.status, c.who.Submit(c.attempt[0], c.attempt[1:]...).Status, c.attempt)
	}
	for _, page := range []string{"keys", "audit", "audit?actor=test"} {
		assert.NotContains(t, member.Get(notes+page).Body, owners.ID)
		assert.Contains(t, admin.Get(notes+page).Body, owners.ID)
	}
	assert.Equal(t, http.StatusForbidden, viewer.Get(notes+"members").Status)
	admin.Submit(notes+"keys", "action", "revoke", "id", members.ID)
	assert.Equal(t, []bool{true, false}, []bool{works(owners), works(members)})

	owner.Submit(notes+"members", "action", "set", "email", "admin@acme.example.com", "role", "viewer")
	assert.Equal(t, http.StatusForbidden, admin.Get(notes+"members").Status, "a session has the current role")
}

func TestTwoOwnersCannotBothStepDown(t *testing.T) {
	w := start(t)
	browsers := map[string]*gatewaytest.Browser{"owner@acme.example.com": w.as(policy.Owner), "admin@acme.example.com": w.as(policy.Admin)}
	w.Member("live", "acme", "admin@acme.example.com", policy.Owner)
	var both sync.WaitGroup
	for email, b := range browsers {
		both.Go(func() { b.Submit(notes+"members", "action", "set", "email", email, "role", "member") })
	}
	both.Wait()
	members, err := w.Realm("live").Members(t.Context(), "acme")
	require.NoError(t, err)
	assert.ElementsMatch(t, []policy.Role{policy.Owner, policy.Member}, []policy.Role{members[0].Role, members[1].Role})
}

func TestFormsRefuseCrossSitePosts(t *testing.T) {
	w := start(t)
	owner, other, key := w.as(policy.Owner), w.as(policy.Admin), w.keyOf("acme", policy.Owner)
	for _, address := range []string{
		notes + "keys", notes + "keys/new", notes + "agents", notes + "tools/try?name=list_notes",
		notes + "members", notes + "policy", "/console/sign-out",
	} {
		for _, c := range [][]string{
			{""},
			{other.Token},
			{owner.Token, "Origin", "https://other.test"},
			{owner.Token, "Origin", "null"},
			{owner.Token, "Sec-Fetch-Site", "cross-site"},
			{owner.Token, "Sec-Fetch-Site", "same-site"},
		} {
			refusal := owner.PostForm(address, gatewaytest.Values("action", "revoke", "id", key.ID, "token", c[0]), c[1:]...)
			assert.True(t, refusal.Status == http.StatusForbidden &&
				strings.Contains(refusal.Body, "did not come from this site"), "%s %v", address, c)
		}
	}
	owner.Get(notes + "keys?action=revoke&id=" + key.ID + "&token=" + owner.Token)
	assert.True(t, works(key))
}

func TestASuspendedTeamGetsNoSecretsButCanRevoke(t *testing.T) {
	w := start(t)
	owner, key := w.as(policy.Owner), w.keyOf("acme", policy.Owner)
	_, err := w.Realm("live").Suspend(t.Context(), "acme", true)
	require.NoError(t, err)
	assert.Contains(t, owner.Get(notes+"usage").Find(problem), "acme is suspended")
	assert.Equal(t, http.StatusForbidden, owner.Submit(notes+"keys/new", "name", "x", "scope", "notes:read").Status)
	assert.Equal(t, http.StatusForbidden, owner.Submit(notes+"keys", "action", "rotate", "id", key.ID).Status)
	assert.Equal(t, http.StatusSeeOther, owner.Submit(notes+"keys", "action", "revoke", "id", key.ID).Status)
}

func TestAnEndpointsTeamsHoldInTheConsoleAndAtConsent(t *testing.T) {
	g := gatewaytest.New(t)
	g.Start(append(gatewaytest.Notes(), gatewaytest.Shop()), `environments: {live: {products: {
  notes: {url: "http://live.test/notes", backend: {url: %[1]q}},
  shop: {url: "http://live.test/shop", backend: {url: %[1]q}, teams: [ops]}}}}`, g.Backend(gatewaytest.Echo))
	owner := g.SignIn("live", "notes", "acme", policy.Owner)
	assert.Equal(t, http.StatusNotFound, owner.Get(shop+"tools").Status)
	client := owner.REST("POST", "/oauth/register", `{"redirect_uris": ["http://localhost/cb"]}`).Text("client_id")
	assert.Contains(t,
		owner.Get("/oauth/authorize?response_type=code&resource=http://live.test/shop&code_challenge_method=S256&code_challenge="+
			strings.Repeat("a", 43)+"&client_id="+client).Body, "You have no team here")
}

func TestAChangeOfMembersUsesTheRolesOfThatMoment(t *testing.T) {
	w := start(t)
	w.as(policy.Owner)
	w.Member("live", "acme", "second@example.com", policy.Owner)
	stale, err := w.Realm("live").Person(t.Context(), "second@example.com")
	require.NoError(t, err)
	w.Member("live", "acme", "second@example.com", policy.Admin)
	require.ErrorContains(t, w.Realm("live").
		Administer(t.Context(), stale.Memberships[0], realm.ActionSet, "second@example.com", policy.Owner), "only your own role")
}

func TestAddingAStrangerNeitherMovesNorTracksThem(t *testing.T) {
	w := start(t)
	const stranger = "member@acme.example.com"
	w.Member("live", "acme", stranger, policy.Member)
	admin := w.SignIn("live", "notes", "aaa", policy.Owner)
	require.Equal(t, http.StatusSeeOther,
		admin.Submit("/console/aaa/notes/members", "action", "add", "email", stranger, "role", "viewer").Status)
	signIns := func() []string {
		return admin.Get("/console/aaa/notes/audit?actor=" + stranger).FindAll(`(<td class="lead">)`)
	}
	b := w.as(policy.Member)
	assert.Equal(t, notes+"keys", b.Get("/console").Header.Get("Location"))
	assert.Empty(t, signIns())
	b.Get("/console/aaa/notes/keys")
	b.Get("/console/aaa/notes/tools")
	assert.Len(t, signIns(), 1)
}
