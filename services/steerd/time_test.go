package steerd

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (c client) summary(from, to, groupBy string) (summary timeSummary) {
	c.Get("/time-summary?from=" + from + "&to=" + to + "&groupBy=" + groupBy).Is(200).Into(&summary)
	return summary
}

func TestTimeFollowsTheCreatorsCurrentRole(t *testing.T) {
	owner := start(t)
	admin, member := owner.key("admin", allScopes()...), owner.key("member", allScopes()...)
	entry := object{"projectId": owner.add("/projects", object{"name": "P"}), "date": "2030-01-01", "minutes": 10}
	admins, members := admin.add("/time-entries", entry), member.add("/time-entries", entry)

	for _, boss := range []client{owner, admin} {
		require.Equal(t, []string{members, admins}, boss.all("/time-entries", "id"))
		require.Equal(t, []string{members}, boss.all("/time-entries?userId="+member.Caller.Creator.ID, "id"))
		edited := boss.Patch("/time-entries/"+members, object{"minutes": 30}).Is(200).Object()
		require.Equal(t, object{"id": member.Caller.Creator.ID, "email": member.Caller.Creator.Email}, edited["user"])
		require.Equal(t, 40, boss.summary("2030-01-01", "2030-01-01", "user").Total.Minutes)
	}
	require.Equal(t, []string{admins}, admin.all("/time-entries?userId=me", "id"))
	require.Equal(t, member.Caller.Creator.Email, *owner.summary("2030-01-01", "2030-01-01", "user").Groups[0].Label)

	demoted := *admin.Caller
	demoted.Role = "member"
	for _, own := range []struct {
		client
		id, other string
	}{{member, members, admins}, {admin.as(&demoted), admins, members}} {
		require.Equal(t, []string{own.id}, own.all("/time-entries", "id"))
		require.Equal(t, []string{own.id}, own.all("/time-entries?to=2030-01-01", "id"))
		require.Equal(t, 1, own.summary("2030-01-01", "2030-01-01", "project").Total.Entries)
		own.Patch("/time-entries/"+own.id, object{"minutes": 5}).Is(200)
		own.Get("/time-entries?userId="+owner.Caller.Creator.ID).Fails(403, "forbidden")
		for _, method := range []string{"GET", "PATCH", "DELETE"} {
			own.Do(method, "/time-entries/"+own.other, object{"minutes": 1}).Fails(404, "not_found")
		}
	}

	demoted.Role = "viewer"
	for _, barred := range []client{admin.as(&demoted), owner.key("service", allScopes()...)} {
		barred.Get("/time-entries").Fails(403, "forbidden")
		barred.Get("/time-summary?from=2030-01-01&to=2030-01-01").Fails(403, "forbidden")
		barred.Post("/time-entries", entry).Fails(403, "forbidden")
		for _, method := range []string{"GET", "PATCH", "DELETE"} {
			barred.Do(method, "/time-entries/"+admins, object{"minutes": 1}).Fails(403, "forbidden")
		}
	}
}

func TestASummaryNamesProjectsOnlyToThoseWhoMayReadThem(t *testing.T) {
	c := start(t)
	c.populate()
	require.Equal(t, "Crossing", *c.summary("2030-01-01", "2030-01-31", "project").Groups[0].Label)
	require.Nil(t, c.key("admin", "time_entries:read").summary("2030-01-01", "2030-01-31", "project").Groups[0].Label)
	c.Get("/time-summary?from=2030-02-01&to=2030-01-01").Fails(400, "bad_request")
}

func TestAnEntrysTaskBelongsToItsProject(t *testing.T) {
	c := start(t)
	first, second := c.add("/projects", object{"name": "1"}), c.add("/projects", object{"name": "2"})
	task := c.add("/tasks", object{"title": "T", "projectId": first})
	entry := object{"projectId": first, "taskId": task, "date": "2030-01-01", "minutes": 10}
	c.Post("/time-entries", with(entry, object{"projectId": second})).Fails(400, "bad_request")
	path := "/time-entries/" + c.add("/time-entries", entry)
	c.Patch(path, object{"projectId": second}).Fails(400, "bad_request")
	c.Patch("/tasks/"+task, object{"projectId": second}).Is(200)
	c.Patch(path, object{"minutes": 20}).Is(200)
}

// Summaries and date ranges read the running totals; the plain list does not.
func TestTotalsAndRangesAgreeWithTheEntries(t *testing.T) {
	owner := start(t)
	people := []client{owner, owner.key("member", allScopes()...)}
	projectIDs := []string{owner.add("/projects", object{"name": "1"}), owner.add("/projects", object{"name": "2"})}
	days := rapid.SampledFrom([]string{"2030-01-01", "2030-01-02", "2030-01-03", "2030-01-04"})
	entries := rapid.Custom(func(t *rapid.T) object {
		return object{
			"projectId": rapid.SampledFrom(projectIDs).Draw(t, "project"), "date": days.Draw(t, "date"),
			"minutes": rapid.IntRange(1, 30).Draw(t, "minutes"), "billable": rapid.Bool().Draw(t, "billable"),
		}
	})
	var ids []string
	for seed := range 60 {
		person := people[seed%2]
		switch victim := seed % max(len(ids), 1); seed % 5 {
		case 3:
			changes := with(entries.Example(seed), object{"voided": rapid.Bool().Example(seed)})
			owner.Patch("/time-entries/"+ids[victim], changes).Is(200)
		case 4:
			owner.Delete("/time-entries/" + ids[victim]).Is(204)
			ids = slices.Delete(ids, victim, victim+1)
		default:
			ids = append(ids, person.add("/time-entries", entries.Example(seed)))
		}

		from, to := min(days.Example(seed), days.Example(-seed)), max(days.Example(seed), days.Example(-seed))
		var visible page[timeEntry]
		person.Get("/time-entries?limit=50").Into(&visible)
		inRange, want := []string{}, map[string]Sums{}
		for _, e := range visible.Items {
			if e.Date < from || e.Date > to {
				continue
			}
			if e.ProjectID == projectIDs[0] {
				inRange = append(inRange, e.ID)
			}
			for _, key := range []string{e.ProjectID, e.User.ID, e.Date} {
				sums := want[key]
				sums.Minutes, sums.Entries = sums.Minutes+e.Minutes, sums.Entries+1
				if e.Billable {
					sums.BillableMinutes += e.Minutes
				}
				want[key] = sums
			}
		}
		got := map[string]Sums{}
		for _, groupBy := range []string{"project", "user", "day"} {
			for _, group := range person.summary(from, to, groupBy).Groups {
				got[*group.Key] = group.Sums
			}
		}
		require.Equal(t, want, got)
		require.Equal(t, inRange,
			person.all(fmt.Sprintf("/time-entries?limit=2&from=%s&to=%s&projectId=%s", from, to, projectIDs[0]), "id"))
	}
}
