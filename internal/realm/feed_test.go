package realm_test

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

// follow returns a function that caches a credential. What that returns polls, and
// reports whether the entry is still current.
func (w *world) follow() func(credentialID string) (current func() bool) {
	feed, err := w.stores[1].Follow(w.t.Context(), time.Hour, slog.New(slog.DiscardHandler))
	require.NoError(w.t, err)
	w.t.Cleanup(func() { require.NoError(w.t, feed.Close()) })
	return func(id string) func() bool {
		feed.Poll(w.t.Context())
		stamp := feed.Read("local", func() (string, string) { return w.owner.TeamID, id })
		return func() bool {
			feed.Poll(w.t.Context())
			return stamp.Current()
		}
	}
}

func TestAChangeOutdatesWhatItConcernsAndNoMore(t *testing.T) {
	w := newWorld(t)
	cache, ctx := w.follow(), t.Context()
	testbed.Check(t, 25, func(r *rapid.T) {
		own, other, tokens := w.key(realm.KeySpec{}), w.key(realm.KeySpec{}), w.connect()
		current, concerned := cache(own.ID), false
		for _, change := range rapid.SliceOfN(rapid.SampledFrom([]string{"own", "other", "refresh", "team", "older binary", "poll"}), 1, 5).
			Draw(r, "changes") {
			var err error
			switch change {
			case "own":
				err, concerned = w.operator.Revoke(ctx, own.ID), true
			case "other":
				err = w.operator.Revoke(ctx, other.ID)
			case "refresh":
				tokens, err = refresh(ctx, w.tenant(0), tokens.Refresh)
			case "team":
				_, err = w.operator.SetTeam(ctx, "acme", realm.TeamSettings{})
				concerned = true
			case "older binary": // which knows only the columns that it was released with
				const announce = "UPDATE changes SET position = (SELECT position FROM feed) WHERE subject = ?"
				err = errors.Join(w.db.Exec("UPDATE feed SET position = position + 1").Error, w.db.Exec(announce, w.owner.TeamID).Error)
				concerned = true
			case "poll":
				require.Equal(r, !concerned, current())
			}
			require.NoError(r, err)
		}
		require.Equal(r, !concerned, current())
	})
}

func TestAnOlderBinaryHearsOfEveryRevocation(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.operator.Revoke(t.Context(), w.key(realm.KeySpec{}).ID))
	var subjects []string
	require.NoError(t, w.db.Raw("SELECT subject FROM changes WHERE position = (SELECT position FROM feed)").Scan(&subjects).Error)
	assert.Contains(t, subjects, w.owner.TeamID)
}

func TestAChangeAfterARestoreIsNotTakenForOneAlreadySeen(t *testing.T) {
	w := newWorld(t)
	key := w.key(realm.KeySpec{})
	var restored int64
	require.NoError(t, w.db.Table("feed").Select("position").Scan(&restored).Error)
	w.key(realm.KeySpec{})
	current := w.follow()(key.ID)
	require.NoError(t, w.db.Exec("UPDATE feed SET position = ?", restored).Error)
	require.NoError(t, w.operator.Revoke(t.Context(), key.ID))
	assert.False(t, current())
}
