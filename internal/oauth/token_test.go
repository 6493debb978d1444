package oauth_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

func (a *app) expiry() time.Time {
	credentials, err := a.Realm("live").Credentials(a.t.Context(), realm.CredentialFilter{Limit: 1})
	require.NoError(a.t, err)
	return *credentials[0].ExpiresAt
}

func TestCodeWorksOnceForAMinute(t *testing.T) {
	a := start(t, "")
	code := a.code()
	assert.WithinDuration(t, time.Now().Add(time.Minute), a.expiry(), 10*time.Second)
	for refusal, changes := range map[string][][]string{
		"invalid_grant": {
			{"code_verifier", a.verifier + "x"}, {"client_id", "another"}, {"redirect_uri", callback + "x"}, {"code", code + "x"},
		},
		"invalid_request":        {{"code_verifier", ""}, {"client_id", ""}, {"grant_type", ""}, {"code", code, "code", "another"}},
		"unsupported_grant_type": {{"grant_type", "client_credentials"}},
	} {
		for _, change := range changes {
			answer := a.exchange(code, change...)
			assert.Equal(t, []any{http.StatusBadRequest, refusal}, []any{answer.Status, answer.Text("error")}, change)
		}
	}
	tokens := a.exchange(code)
	require.True(t, a.works(tokens))
	assert.Equal(t, "invalid_grant", a.exchange(code).Text("error"))
	assert.False(t, a.works(tokens))
	assert.Equal(t, "invalid_grant", a.refresh(tokens).Text("error"))

	code = a.code()
	a.sql("UPDATE credentials SET expires_at = ?", store.Now())
	assert.Equal(t, "invalid_grant", a.exchange(code).Text("error"))
}

func TestTokensAreHashedAndSingleUse(t *testing.T) {
	a := start(t, "")
	code := a.code()
	first := a.exchange(code)
	assert.Equal(t, "no-store", first.Header.Get("Cache-Control"))
	assert.Equal(t, "3600", first.Text("expires_in"))
	assert.WithinDuration(t, time.Now().Add(30*24*time.Hour), a.expiry(), time.Minute)
	for _, table := range []string{"credentials", "secrets", "oauth_connections", "refresh_tokens", "audit"} {
		var rows []map[string]any
		require.NoError(t, a.DB.Table(table).Find(&rows).Error)
		for _, secret := range []string{code, first.Text("access_token"), first.Text("refresh_token")} {
			assert.NotContains(t, fmt.Sprintf("%s", rows)+a.Log(), secret)
		}
	}
	assert.Equal(t, http.StatusUnauthorized, a.caller(notesURL, first).With(first.Text("refresh_token")).Post("{}").Status)
	for _, change := range [][]string{
		{"refresh_token", first.Text("access_token")}, {"refresh_token", first.Text("refresh_token") + "x"}, {"client_id", "another"},
	} {
		assert.Equal(t, "invalid_grant", a.refresh(first, change...).Text("error"))
	}

	second := a.refresh(first)
	third, other := a.refresh(second), a.connect()
	require.True(t, a.works(first) && a.works(third))
	assert.Equal(t, "invalid_grant", a.refresh(first).Text("error"))
	assert.False(t, a.works(first) || a.works(second) || a.works(third))
	assert.Equal(t, "invalid_grant", a.refresh(third).Text("error"))
	assert.True(t, a.works(other), "each approval is its own connection")

	unused := a.connect()
	a.sql("UPDATE secrets SET expires_at = ?", store.Now())
	assert.Equal(t, "token_expired", a.caller(notesURL, unused).Post("{}").Code())
	assert.True(t, a.works(a.refresh(unused)))
}

// race refreshes one token 20 times at once, over two replicas, and returns the successes.
func race(t *testing.T, login string) (_ *app, first gatewaytest.Response, won []gatewaytest.Response) {
	a, replica := start(t, login), gatewaytest.New(t)
	replica.Database = a.Database
	b := *a
	b.own = replica.StartSites(login).Browser(issuer)
	first = b.exchange(a.code()) // authorized on one replica, exchanged on the other
	require.True(t, a.works(first))
	answers := make([]gatewaytest.Response, 20)
	var racers sync.WaitGroup
	for i := range answers {
		racers.Go(func() { answers[i] = []*app{a, &b}[i%2].refresh(first) })
	}
	racers.Wait()
	return a, first, slices.DeleteFunc(answers, func(answer gatewaytest.Response) bool { return answer.Text("error") == "invalid_grant" })
}

func TestParallelRefreshesWithoutGrace(t *testing.T) {
	a, first, won := race(t, "")
	require.Len(t, won, 1)
	gatewaytest.Within(t, "the connection to end", func() bool { return !a.works(first) && !a.works(won[0]) })
}

func TestParallelRefreshesWithinGrace(t *testing.T) {
	a, first, won := race(t, "oauth: {refresh_grace: 5m}")
	require.Len(t, won, 20)
	for _, tokens := range won {
		assert.True(t, a.works(tokens) && a.works(a.refresh(tokens)))
	}
	a.sql("UPDATE refresh_tokens SET expires_at = ? WHERE used", store.Now())
	assert.Equal(t, "invalid_grant", a.refresh(first).Text("error"))
	assert.False(t, a.works(won[0]))
}

func TestRevocation(t *testing.T) {
	a := start(t, "")
	revoke := func(fields ...string) int {
		return a.own.PostForm("/oauth/revoke", gatewaytest.Values(fields...)).Status
	}
	for _, kind := range []string{"access_token", "refresh_token"} {
		tokens := a.connect()
		assert.Equal(t, http.StatusBadRequest, revoke("token", tokens.Text(kind), "client_id", "another"))
		require.True(t, a.works(tokens))
		assert.Equal(t, http.StatusOK, revoke("token", tokens.Text(kind), "client_id", a.id))
		assert.False(t, a.works(tokens))
		assert.Equal(t, "invalid_grant", a.refresh(tokens).Text("error"))
	}
	key := a.Key("live", "notes", policy.Service, realm.KeySpec{})
	assert.Equal(t, []int{http.StatusOK, http.StatusOK}, []int{revoke("token", key.Secret), revoke("token", "unknown")})
	key.Must("list_notes", "{}")
}

func TestRemovingAMemberEndsTheirConnectionsForGood(t *testing.T) {
	a := start(t, "")
	tokens, code := a.connect(), a.code()
	require.NoError(t, a.Realm("live").RemoveMember(t.Context(), "acme", "member@acme.example.com", false))
	a.Member("live", "acme", "member@acme.example.com", policy.Member)
	gatewaytest.Within(t, "the token to end", func() bool { return !a.works(tokens) })
	assert.Equal(t, "invalid_grant", a.refresh(tokens).Text("error"))
	assert.Equal(t, "invalid_grant", a.exchange(code).Text("error"))
}

func TestDatabaseFailureIsNotABadGrant(t *testing.T) {
	a := start(t, "")
	tokens, code := a.connect(), a.code()
	a.sql("ALTER TABLE refresh_tokens RENAME TO away")
	for _, answer := range []gatewaytest.Response{a.refresh(tokens), a.exchange(code)} {
		assert.Equal(t, []any{http.StatusServiceUnavailable, "temporarily_unavailable"}, []any{answer.Status, answer.Text("error")})
	}
	a.sql("ALTER TABLE away RENAME TO refresh_tokens")
	assert.True(t, a.works(a.refresh(tokens)) && a.works(a.exchange(code)), "neither was spent")
}

func TestAMemberSeesTheirConnectionsEnd(t *testing.T) {
	a := start(t, "")
	a.own.PostForm("/oauth/revoke", gatewaytest.Values("token", a.connect().Text("access_token")))
	tokens := a.connect()
	a.refresh(tokens)
	a.refresh(tokens)
	for _, operation := range []string{"oauth.revoke", "oauth.reuse"} {
		assert.Len(t, a.person.Get("/console/acme/notes/audit?operation="+operation).FindAll(`(<td class="lead">)`), 1, operation)
	}
}
