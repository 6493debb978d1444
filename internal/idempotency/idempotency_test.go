package idempotency_test

import (
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/idempotency"
	"github.com/gatehouse-mcp/gatehouse/internal/seal"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// replicas returns two stores on one database, and a function that makes a team's keys.
func replicas(t *testing.T) (db *store.DB, stores [2]*idempotency.Store, key func(team, id string) idempotency.Key) {
	db = storetest.Open(t, store.Gateway)
	secrets, err := seal.NewKeyring([]string{"a secret"})
	require.NoError(t, err)
	for i := range stores {
		stores[i] = idempotency.NewStore(t.Context(), db, store.DefaultPool, slog.New(slog.DiscardHandler))
	}
	return db, stores, func(team, id string) idempotency.Key {
		return idempotency.Key{ID: team + id, TeamID: team, Fingerprint: "request", Secrets: secrets}
	}
}

func claim(t *testing.T, s *idempotency.Store, key idempotency.Key) *idempotency.Claim {
	t.Helper()
	claimed, _, err := s.Begin(t.Context(), key)
	require.NoError(t, err)
	require.NotNil(t, claimed)
	return claimed
}

func answer(t *testing.T, s *idempotency.Store, key idempotency.Key) (_ idempotency.Answer, kept bool) {
	t.Helper()
	stored, err := s.Read(t.Context(), key)
	require.NoError(t, err)
	first, kept, err := stored.Open()
	require.NoError(t, err)
	return first, kept
}

func TestOneOfManyRacersMakesTheCall(t *testing.T) {
	_, stores, key := replicas(t)
	var claims atomic.Int64
	var racers sync.WaitGroup
	for i := range 20 {
		racers.Go(func() {
			claimed, _, err := stores[i%2].Begin(t.Context(), key("acme", "k"))
			switch {
			case !assert.NoError(t, err):
			case claimed == nil:
				first, _ := answer(t, stores[i%2], key("acme", "k"))
				assert.Equal(t, "done", string(first.Body))
			case claims.Add(1) < 3: // these do nothing, so the next may try
				claimed.Release()
			default:
				claimed.Finish(idempotency.Answer{Status: 201, Body: []byte("done")})
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 3, claims.Load())

	other := key("acme", "k")
	other.Fingerprint = "another request"
	_, _, err := stores[0].Begin(t.Context(), other)
	assert.ErrorIs(t, err, idempotency.ErrReused)
	claim(t, stores[0], key("acme", "lost")).Abandon()
	_, _, err = stores[1].Begin(t.Context(), key("acme", "lost"))
	assert.ErrorIs(t, err, idempotency.ErrUnknown)
}

func TestALateClaimCannotEndItsSuccessor(t *testing.T) {
	db, stores, key := replicas(t)
	late := claim(t, stores[0], key("acme", "k"))
	require.NoError(t, db.Exec("UPDATE replays SET expires_at = ?", store.Now()).Error)
	claim(t, stores[1], key("acme", "k")).Finish(idempotency.Answer{Status: 200})
	late.Release()
	claimed, _, err := stores[0].Begin(t.Context(), key("acme", "k"))
	require.NoError(t, err)
	assert.Nil(t, claimed)
}

func TestATeamsOldestAnswersMakeRoomAndStillRunOnce(t *testing.T) {
	db, stores, key := replicas(t)
	large := idempotency.Answer{Status: 201, Body: make([]byte, 1<<20), Upload: "hash"}
	claim(t, stores[0], key("other", "first")).Finish(large)
	const count = 60
	for i := range count {
		if i%10 == 0 { // a process takes only so many at once
			stores[0] = idempotency.NewStore(t.Context(), db, store.DefaultPool, slog.New(slog.DiscardHandler))
		}
		claim(t, stores[0], key("acme", fmt.Sprint(i))).Finish(large)
	}
	var stored int
	require.NoError(t, db.Raw("SELECT SUM(length(sealed)) FROM replays WHERE team_id = 'acme'").Scan(&stored).Error)
	assert.InDelta(t, idempotency.Quota, stored, idempotency.Quota/16)

	claimed, _, err := stores[1].Begin(t.Context(), key("acme", "0"))
	require.NoError(t, err)
	assert.Nil(t, claimed)
	oldest, kept := answer(t, stores[1], key("acme", "0"))
	assert.False(t, kept)
	assert.Equal(t, idempotency.Answer{Status: 201, Upload: "hash"}, oldest)
	for _, whole := range []idempotency.Key{key("acme", fmt.Sprint(count-1)), key("other", "first")} {
		_, kept := answer(t, stores[1], whole)
		assert.True(t, kept, whole.ID)
	}
}

func TestAFloodOfLargeAnswersIsNotAllWritten(t *testing.T) {
	db, stores, key := replicas(t)
	for i := range 30 {
		claim(t, stores[0], key("acme", fmt.Sprint(i))).Finish(idempotency.Answer{Status: 201, Body: make([]byte, 1<<20)})
	}
	var whole int64
	require.NoError(t, db.Table("replays").Where("key_id <> ''").Count(&whole).Error)
	assert.GreaterOrEqual(t, whole, int64(16))
	assert.Less(t, whole, int64(30))
	claim(t, stores[0], key("acme", "small")).Finish(idempotency.Answer{Status: 201, Body: []byte("{}")})
	_, kept := answer(t, stores[0], key("acme", "small"))
	assert.True(t, kept)
}
