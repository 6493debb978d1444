package steerd

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// addUnranked adds a contact whose entry has only the terms of its plain words,
// and which the team's count "refreshed" does not cover.
func (c client) addUnranked(t *testing.T, name string) string {
	id := c.add("/contacts", object{"name": name})
	s := newSession(t.Context(), c.server.DB, c.Caller)
	seq, err := s.seqOf(id)
	require.NoError(t, err)
	require.NoError(t, s.putTerms(entry{Seq: seq, Type: "contact", RecordID: id},
		terms(s.team, "contact", anywhere, wordPrefixes(splitWords(name)))))
	count := seq - floorOf(seq)
	require.NoError(t, s.from("teams").Where("refreshed = ?", count).Update("refreshed", count-1).Error)
	return id
}

func TestARefreshGivesOlderEntriesTheirRanksAndSpellings(t *testing.T) {
	c := start(t)
	rival := c.otherTeam(nil)
	maria, theirs := c.addUnranked(t, "Maria Müller"), rival.addUnranked(t, "Müller")
	for range 2 * refreshBatch {
		c.addUnranked(t, "Maria Müllerson")
	}
	c.Delete("/contacts/" + c.addUnranked(t, "Gone")).Is(204)
	newer := c.add("/tasks", object{"title": "Call Maria Müller"})
	require.Equal(t, []string{newer}, c.all(searchFor("mueller"), "id"))
	require.Contains(t, c.all(searchFor("muller"), "id"), maria)

	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() { assert.NoError(t, refreshIndex(t.Context(), c.server.DB)) })
	}
	replicas.Wait()
	found := c.all(searchFor("maria mueller"), "id")
	require.Len(t, found, 2*refreshBatch+2)
	require.Equal(t, maria, found[0])
	require.Equal(t, []string{theirs}, rival.all(searchFor("mueller"), "id"))

	c.add("/tasks", object{"title": "New records need no refresh"})
	behind, err := exists(c.server.DB.Table("teams").Where("refreshed <> indexed"))
	require.NoError(t, err)
	require.False(t, behind)
}
