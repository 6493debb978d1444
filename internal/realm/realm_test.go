package realm_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/grant"
	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// world is two processes on one database, with the team acme.
type world struct {
	t        *testing.T
	db       *store.DB
	stores   [2]*realm.Store
	operator realm.Realm
	endpoint *config.Endpoint
	owner    realm.Membership
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, db: storetest.Open(t, store.Gateway)}
	shop, err := manifest.Load(gatewaytest.Shop())
	require.NoError(t, err)
	w.endpoint = &config.Endpoint{Environment: "local", Plugin: shop, Product: config.Product{Teams: []string{"*"}}}
	for i := range w.stores {
		w.stores[i], err = realm.Open(t.Context(), w.db)
		require.NoError(t, err)
	}
	w.operator = w.stores[0].Realm("local", realm.Actor{Name: "operator"})
	owners := []realm.MemberSettings{{Email: "a@example.com", Role: policy.Owner}, {Email: "b@example.com", Role: policy.Owner}}
	_, err = w.operator.Apply(t.Context(), []realm.TeamSpec{{Slug: "acme", Members: owners}}, realm.ApplyOptions{})
	require.NoError(t, err)
	person, err := w.operator.Person(t.Context(), "a@example.com")
	require.NoError(t, err)
	w.owner = person.Memberships[0]
	return w
}

// tenant is the team acting through one of the processes.
func (w *world) tenant(process int) realm.Realm {
	return w.stores[process%2].Realm("local", realm.Actor{Name: "tenant", Tenant: w.owner.TeamID})
}

func (w *world) key(spec realm.KeySpec) *realm.Issued {
	spec.Team, spec.AllScopes = "acme", true
	issued, err := w.operator.CreateKey(w.t.Context(), w.endpoint, spec)
	require.NoError(w.t, err)
	return issued
}

func refresh(ctx context.Context, r realm.Realm, token string) (*grant.Tokens, error) {
	presented, err := grant.In(r).ByRefreshToken(ctx, token)
	if err != nil {
		return nil, err
	}
	return presented.Refresh(ctx, 0)
}

func (w *world) connect() *grant.Tokens {
	code, err := grant.In(w.tenant(0)).
		Approve(w.t.Context(), w.endpoint, grant.Approval{Membership: w.owner, Scopes: []string{"orders:read"}})
	require.NoError(w.t, err)
	presented, err := grant.In(w.tenant(0)).ByCode(w.t.Context(), code)
	require.NoError(w.t, err)
	tokens, err := presented.Exchange(w.t.Context())
	require.NoError(w.t, err)
	return tokens
}

func (w *world) works(secret string) bool {
	principal, err := w.operator.Principal(w.t.Context(), "shop", realm.Ref{Hash: realm.HashOf([]byte(secret))})
	require.NoError(w.t, err)
	return principal.Check(time.Now()) == nil
}

// race runs the function so many times at once, and returns how often it succeeded.
func race(count int, run func(i int) error) int {
	var racers sync.WaitGroup
	var won atomic.Int64
	for i := range count {
		racers.Go(func() {
			if run(i) == nil {
				won.Add(1)
			}
		})
	}
	racers.Wait()
	return int(won.Load())
}

func TestTwoOwnersCannotBothLeave(t *testing.T) {
	w := newWorld(t)
	assert.Equal(t, 1, race(2, func(i int) error {
		return w.tenant(i).RemoveMember(t.Context(), "acme", []string{"a@example.com", "b@example.com"}[i], false)
	}))
}

func TestARefreshTokenWorksOnceAndItsReuseEndsTheConnection(t *testing.T) {
	w := newWorld(t)
	tokens := w.connect()
	assert.Equal(t, 1, race(8, func(i int) error {
		_, err := refresh(t.Context(), w.tenant(i), tokens.Refresh)
		return err
	}))
	assert.False(t, w.works(tokens.Access))
}

func TestNoSecretSurvivesARevocationThatItRacedWith(t *testing.T) {
	w := newWorld(t)
	for range 5 {
		parent := w.key(realm.KeySpec{Enrollment: true})
		agent, err := w.tenant(0).RegisterAgent(t.Context(), w.endpoint, parent.ID, sdk.AgentSpec{Lifetime: time.Hour})
		require.NoError(t, err)
		issued := make([]*realm.Issued, 9)
		race(len(issued), func(i int) (err error) {
			switch {
			case i == len(issued)/2:
				assert.NoError(t, w.operator.Revoke(t.Context(), parent.ID))
			case i%3 == 0:
				issued[i], err = w.tenant(i).RegisterAgent(t.Context(), w.endpoint, parent.ID, sdk.AgentSpec{Lifetime: time.Hour})
			default:
				issued[i], err = w.tenant(i).Renew(t.Context(), agent.ID, time.Hour)
			}
			return err
		})
		for _, late := range append(issued, agent) {
			assert.True(t, late == nil || !w.works(late.Secret))
		}
	}
}

func TestATeamCannotUseUpTheRoomForAnOperatorsRules(t *testing.T) {
	w := newWorld(t)
	assert.Equal(t, 200, race(210, func(i int) error {
		_, err := w.tenant(i).
			Deny(t.Context(), w.endpoint.Plugin, realm.Rule{Team: "acme", Pattern: "replace_note", When: fmt.Sprintf(`args.id == "%d"`, i)})
		return err
	}))
	_, err := w.operator.Deny(t.Context(), w.endpoint.Plugin, realm.Rule{Team: "acme", Writes: true})
	assert.NoError(t, err)
}

func TestAReviewLiftsOnlyTheDoubt(t *testing.T) {
	w := newWorld(t)
	version := func(operations string) map[string]*plugin.Plugin {
		p, err := manifest.Load(gatewaytest.Plugin("operations: {" + operations + "}")[0])
		require.NoError(t, err)
		return map[string]*plugin.Plugin{"app": p}
	}
	before := version("a: {route: POST /a, scopes: all}, b: {route: POST /b, scopes: all}")
	after := version("renamed: {route: POST /a, scopes: all}, c: {route: POST /c, scopes: all}")
	rule, err := w.operator.Deny(t.Context(), before["app"], realm.Rule{Pattern: "a|b"})
	require.NoError(t, err)
	standing := func(plugins map[string]*plugin.Plugin) string {
		require.NoError(t, w.stores[0].Sweep(t.Context(), time.Now()))
		rules, err := w.operator.TracedRules(t.Context(), "", "", plugins)
		require.NoError(t, err)
		return rules[0].Standing.String()
	}
	assert.Equal(t, "needs review, and until then denies c; follows renamed", standing(after))
	require.NoError(t, w.operator.ReviewRule(t.Context(), rule.ID, "", after))
	assert.Equal(t, "follows renamed", standing(after))
	assert.Equal(t, "active", standing(before))
	assert.Equal(t, "dormant", standing(nil))
}
