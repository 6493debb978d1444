package steerd

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const newYear = "2030-01-01"

// entryOn returns the body of a time entry on a new project.
func (c client) entryOn(date string, minutes int) object {
	return object{"projectId": c.add("/projects", object{"name": "P"}), "date": date, "minutes": minutes}
}

func TestNobodyLogsMoreThanADayInADay(t *testing.T) {
	owner := start(t)
	member := owner.key("member", allScopes()...)
	entry := owner.entryOn(newYear, 600)
	require.Equal(t, map[int]int{201: 2, 400: 6}, member.race(times(8, "/time-entries"), entry))

	refused := member.Post("/time-entries", owner.entryOn(newYear, 241)).Fails(400, "bad_request")
	require.Contains(t, refused.Message, "1200")
	refused = member.only("time_entries:write").Post("/time-entries", entry).Fails(400, "bad_request")
	require.NotContains(t, refused.Message, "1200")
	owner.add("/time-entries", entry)

	last := "/time-entries/" + member.add("/time-entries", with(entry, object{"minutes": 240}))
	tomorrows := "/time-entries/" + member.add("/time-entries", with(entry, object{"date": "2030-01-02", "minutes": 1}))
	for _, editor := range []client{member, owner} {
		editor.Patch(last, object{"minutes": 241}).Fails(400, "bad_request")
		editor.Patch(tomorrows, object{"date": newYear}).Fails(400, "bad_request")
		editor.Patch(last, object{"description": "still editable"}).Is(200)
	}
	member.Patch(last, object{"voided": true}).Is(200)
	member.Patch(tomorrows, object{"date": newYear}).Is(200)
	member.Patch(last, object{"voided": false}).Fails(400, "bad_request")
}

func TestADayThatIsAlreadyTooLongCanBeShortened(t *testing.T) {
	c := start(t)
	path := "/time-entries/" + c.add("/time-entries", c.entryOn(newYear, 1440))
	require.NoError(t, c.server.DB.Exec("UPDATE time_totals SET minutes = minutes + 2880").Error)
	c.Patch(path, object{"minutes": 60}).Is(200)
	c.Patch(path, object{"minutes": 61}).Fails(400, "bad_request")
}

func TestAnArchivedProjectTakesNoMoreTime(t *testing.T) {
	c := start(t)
	entry := c.entryOn(newYear, 60)
	project := "/projects/" + entry["projectId"].(string)
	logged := "/time-entries/" + c.add("/time-entries", entry)
	elsewhere := "/time-entries/" + c.add("/time-entries", c.entryOn(newYear, 60))
	c.Post(project+"/archive", nil).Is(200)

	require.Contains(t, c.Post("/time-entries", entry).Fails(400, "bad_request").Message, "archived")
	c.Patch(elsewhere, object{"projectId": entry["projectId"]}).Fails(400, "bad_request")
	c.Patch(logged, object{"minutes": 61}).Fails(400, "bad_request")
	c.Patch(logged, object{"minutes": 59, "date": "2030-01-02", "billable": false}).Is(200)
	c.Patch(logged, object{"voided": true}).Is(200)
	c.Patch(logged, object{"voided": false}).Fails(400, "bad_request")

	c.Post(project+"/restore", nil).Is(200)
	c.Patch(logged, object{"voided": false}).Is(200)
}

func TestAVoidedEntryIsKeptButCountsForNothing(t *testing.T) {
	c := start(t)
	entry := c.entryOn(newYear, 60)
	kept, duplicate := c.add("/time-entries", entry), c.add("/time-entries", entry)
	path := "/time-entries/" + duplicate
	c.Post("/time-entries", with(entry, object{"voided": true})).Fails(400, "bad_request")

	for range 2 {
		require.Subset(t, c.Patch(path, object{"voided": true}).Is(200).Object(), object{"voided": true, "minutes": 60.0})
	}
	c.Patch(path, object{"description": "Logged twice"}).Is(200)
	require.Subset(t, c.Get(path).Object(), object{"voided": true, "description": "Logged twice"})
	require.Equal(t, Sums{Minutes: 60, BillableMinutes: 60, Entries: 1}, c.summary(newYear, newYear, "day").Total)
	for _, list := range []string{"/time-entries?", "/time-entries?userId=me&from=" + newYear} {
		require.Equal(t, []string{kept}, c.all(list, "id"))
		require.Equal(t, []string{duplicate}, c.all(list+"&voided=true", "id"))
	}
	for _, other := range []client{c.key("member", allScopes()...), c.otherTeam(nil)} {
		require.Empty(t, other.all("/time-entries?voided=true", "id"))
		other.Patch(path, object{"voided": false}).Fails(404, "not_found")
	}

	c.Patch(path, object{"voided": false}).Is(200)
	require.Equal(t, []string{duplicate, kept}, c.all("/time-entries", "id"))
	require.Equal(t, 120, c.summary(newYear, newYear, "day").Total.Minutes)

	project := "/projects/" + entry["projectId"].(string)
	c.Patch(path, object{"voided": true}).Is(200)
	c.Delete("/time-entries/" + kept).Is(204)
	require.Equal(t, []any{"time_entries"}, c.Delete(project).Fails(400, "bad_request").Details["referencedBy"])
	c.Delete(path).Is(204)
	c.Delete(project).Is(204)
}
