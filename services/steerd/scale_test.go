package steerd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

// BenchmarkScale asks for answers of one size, over HTTP, from a team with 10,000
// rows in each large table and from one with 1,000,000. The build tag integration
// runs it on PostgreSQL.
func BenchmarkScale(b *testing.B) {
	var owners, members [2]client
	for i, rows := range chassistest.Sizes {
		owners[i] = start(b)
		load(b, owners[i], rows)
		caller := *owners[i].key("member", allScopes()...).Caller
		caller.Creator.ID = "u1"
		members[i] = owners[i].as(&caller)
	}
	const month = "from=2030-02-01&to=2030-02-28"
	for _, request := range []struct {
		name, path string
		by         [2]client
	}{
		{"tasks", "/tasks", owners},
		{"tasks-page-2", "/tasks?&cursor=", owners},
		{"tasks-status", "/tasks?status=open", owners},
		{"tasks-rare-status", "/tasks?status=doing", owners},
		{"tasks-project", "/tasks?projectId=p1", owners},
		{"tasks-rare-project", "/tasks?projectId=p10", owners},
		{"tasks-employee-status", "/tasks?employeeId=e1&status=done", owners},
		{"tasks-rare-pair", "/tasks?projectId=p0&employeeId=e1", owners},
		{"tasks-unfinished", "/tasks?status=unfinished", owners},
		{"tasks-unfinished-rare-project", "/tasks?status=unfinished&projectId=p10", owners},
		{"tasks-overdue", "/tasks?status=overdue", owners},
		{"tasks-overdue-page-2", "/tasks?status=overdue&cursor=", owners},
		{"tasks-overdue-employee", "/tasks?status=overdue&employeeId=e1", owners},
		{"tasks-overdue-rare-project", "/tasks?status=overdue&projectId=p10", owners},
		{"tasks-unfinished-due-by", "/tasks?status=unfinished&dueBy=2020-12-30", owners},
		{"tasks-employee-due-by", "/tasks?status=unfinished&dueBy=2020-12-30&employeeId=e1", owners},
		{"tasks-rare-due-by", "/tasks?dueBy=2019-12-31", owners},
		{"assignments-rare-pair", "/assignments?projectId=p0&employeeId=e1", owners},
		{"contacts", "/contacts", owners},
		{"contacts-rare-organization", "/contacts?organizationId=o10", owners},
		{"activities-rare-type", "/activities?type=call", owners},
		{"activities-project-type", "/activities?projectId=p1&type=note", owners},
		{"activities-client", "/activities?includeRelated=true&organizationId=o10", owners},
		{"activities-client-rare-type", "/activities?includeRelated=true&organizationId=o10&type=call", owners},
		{"activities-rare-client", "/activities?includeRelated=true&organizationId=o11", owners},
		{"attachments", "/attachments?parentType=project&parentId=p10", owners},
		{"time", "/time-entries", owners},
		{"time-user", "/time-entries?userId=u1", owners},
		{"time-voided", "/time-entries?voided=true", owners},
		{"time-own", "/time-entries", members},
		{"time-own-project", "/time-entries?projectId=p1", members},
		{"time-month", "/time-entries?" + month, owners},
		{"time-own-month", "/time-entries?" + month, members},
		{"search-every-row", "/search?query=task", owners},
		{"search-prefix", "/search?query=ta", owners},
		{"search-1-in-365", "/search?query=topic123", owners},
		{"search-two-words", "/search?query=task+topic123", owners},
		{"search-oldest-30", "/search?query=needle", owners},
		{"search-oldest-30-two-words", "/search?query=task+needle", owners},
		{"search-newest-25", "/search?query=fresh", owners},
		{"search-every-name", "/search?query=person", owners},
		{"search-every-name-page-2", "/search?query=person&cursor=", owners},
		{"search-name-1-in-365", "/search?query=name123", owners},
		{"search-oldest-name-then-mentions", "/search?query=maria+berg", owners},
		{"search-every-note", "/search?query=knows", owners},
		{"search-respaced", "/search?query=mc+donald", owners},
		{"search-phone", "/search?query=0301234567", owners},
		{"search-older-half", "/search?query=imported", owners},
		{"search-older-half-page-2", "/search?query=imported&cursor=", owners},
		{"search-older-half-two-words", "/search?query=task+imported", owners},
		{"search-oldest-fiftieth", "/search?query=legacy", owners},
		{"summary-organization", "/time-summary?groupBy=organization&" + month, owners},
		{"summary-project", "/time-summary?groupBy=project&" + month, owners},
		{"summary-user", "/time-summary?groupBy=user&" + month, owners},
		{"summary-day", "/time-summary?groupBy=day&" + month, owners},
		{"summary-own", "/time-summary?groupBy=project&" + month, members},
	} {
		b.Run(request.name, func(b *testing.B) {
			var calls [2]func()
			var lengths [2]int
			for i, c := range request.by {
				c = c.as(c.Caller) // the whole run outlasts a token
				path := request.path
				if first, paged := strings.CutSuffix(path, "&cursor="); paged {
					path += *c.page(first).NextCursor
				}
				var answer struct{ Items, Groups []object }
				c.Get(path).Is(200).Into(&answer)
				lengths[i], calls[i] = len(answer.Items)+len(answer.Groups), func() { c.Get(path).Is(200) }
			}
			require.GreaterOrEqual(b, lengths[0], 7)
			require.InEpsilon(b, lengths[0], lengths[1], 0.1)
			chassistest.CompareSizes(b, calls)
		})
	}
}
