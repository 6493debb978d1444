package admin

import (
	"cmp"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// report is a list that holds a database connection while it is written.
type report = list[audit.Total]

// maxReports is how many are read at once. One environment may have all but one, and the rest wait their turn.
const maxReports = 3

func usage(r *request, _ none) (totals report, _ error) {
	query := r.URL.Query()
	filter := audit.Filter{Environment: r.environment, Product: query.Get("product")}
	if r.PathValue("team") != "" {
		team, err := r.team()
		if err != nil {
			return totals, err
		}
		filter.TeamID = team.ID
	}
	for name, moment := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if query.Has(name) && moment.UnmarshalText([]byte(query.Get(name))) != nil {
			return totals, fault.New(fault.InvalidRequest, "%s must be an RFC 3339 time, such as 2030-01-31T00:00:00Z.", name)
		}
	}
	by := strings.Split(cmp.Or(query.Get("by"), "team,product,tool"), ",")
	return report{each: audit.Totals(r.ctx, r.api.Gateway.DB, filter, by)}, nil
}
