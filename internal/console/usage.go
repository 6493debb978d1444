package console

import (
	"cmp"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// ranked is how many tools and credentials the charts name.
const ranked = 8

// period is a stretch of time that usage is shown for, in so many columns.
type period struct {
	Name, Title string
	columns     int
	step        time.Duration
	layout      string
}

var periods = []period{
	{"24h", "24 hours", 24, time.Hour, "15:04"},
	{"7d", "7 days", 28, 6 * time.Hour, "2 Jan 15:04"},
	{"30d", "30 days", 30, 24 * time.Hour, "2 Jan"},
}

// bar is one row or column of a chart. Its sizes are percentages of the chart's scale.
type bar struct {
	Label           string
	Calls, Errors   int64
	Size, ErrorSize float64
}

type usagePage struct {
	*visit
	Periods                            []period
	Period                             period
	Calls, Errors, Scale               int64
	MeanMillis, ErrorPercent           float64
	Credentials                        int
	Timeline, ByTool, ByKey, ByOutcome []bar
}

// Axis returns the labels under the timeline.
func (p usagePage) Axis() []string {
	return []string{p.Timeline[0].Label, p.Timeline[len(p.Timeline)/2].Label, p.Timeline[len(p.Timeline)-1].Label}
}

func (v *visit) usage() error {
	period := periods[max(slices.IndexFunc(periods, func(p period) bool { return p.Name == v.r.Query.Get("period") }), 0)]
	page := usagePage{visit: v, Periods: periods, Period: period}
	filter := v.records()
	filter.Since = v.r.Start.UTC().Truncate(period.step).Add(-time.Duration(period.columns-1) * period.step)
	if !v.Manages() {
		filter.CreatorID = v.ID
	}
	var hours, tools, credentials []audit.Total
	var queries errgroup.Group
	sum := func(into *[]audit.Total, limit int, by ...string) {
		queries.Go(func() (err error) {
			*into, err = audit.Busiest(v.r.Ctx, v.r.Site.DB, filter, by, limit)
			return err
		})
	}
	sum(&hours, -1, "hour")
	sum(&tools, -1, "tool", "outcome")
	sum(&credentials, ranked, "credential")
	if err := queries.Wait(); err != nil {
		return err
	}
	page.plot(hours, filter.Since)
	names, err := v.names(credentials)
	if err != nil {
		return err
	}
	if len(credentials) > 0 {
		page.Credentials = credentials[0].Among
	}
	page.ByTool = rank(tools, func(t audit.Total) string { return t.Tool })
	page.ByOutcome = rank(tools, func(t audit.Total) string { return t.Outcome })
	page.ByKey = rank(credentials, func(t audit.Total) string { return t.CredentialID })
	for i, row := range page.ByKey {
		page.ByKey[i].Label = cmp.Or(names[row.Label], row.Label)
	}
	return v.render("usage", "Usage", page)
}

// records selects the place's own records.
func (v *visit) records() audit.Filter {
	return audit.Filter{Environment: v.Endpoint.Environment, TeamID: v.Team.ID, Product: v.Endpoint.Plugin.Name}
}

// names returns the names of the busiest credentials, by id.
func (v *visit) names(busiest []audit.Total) (map[string]string, error) {
	ids, names := []string{}, map[string]string{}
	for _, total := range busiest {
		ids = append(ids, total.CredentialID)
	}
	found, err := v.search(realm.CredentialSearch{IDs: ids, Ended: true}, ranked)
	for _, credential := range found {
		names[credential.ID] = credential.Name
	}
	return names, err
}

// plot fills in the timeline and the sums.
func (p *usagePage) plot(hours []audit.Total, since time.Time) {
	for i := range p.Period.columns {
		p.Timeline = append(p.Timeline, bar{Label: since.Add(time.Duration(i) * p.Period.step).Format(p.Period.layout)})
	}
	var tallest int64
	for _, hour := range hours {
		column := &p.Timeline[min(int(hour.Hour.Sub(since)/p.Period.step), len(p.Timeline)-1)]
		column.Calls, column.Errors = column.Calls+hour.Calls, column.Errors+hour.Errors
		p.Calls, p.Errors, tallest = p.Calls+hour.Calls, p.Errors+hour.Errors, max(tallest, column.Calls)
		p.MeanMillis += hour.MeanMillis * float64(hour.Calls)
	}
	if p.Calls == 0 {
		return
	}
	p.MeanMillis, p.ErrorPercent = p.MeanMillis/float64(p.Calls), 100*float64(p.Errors)/float64(p.Calls)
	unit := int64(math.Pow10(int(math.Log10(float64(tallest)))))
	p.Scale = (tallest + unit - 1) / unit * unit
	scale(p.Timeline, p.Scale)
}

// rank sums totals by label, and returns the largest.
func rank(totals []audit.Total, label func(audit.Total) string) (bars []bar) {
	index := map[string]int{}
	for _, total := range totals {
		i, seen := index[label(total)]
		if !seen {
			i, index[label(total)] = len(bars), len(bars)
			bars = append(bars, bar{Label: label(total)})
		}
		bars[i].Calls, bars[i].Errors = bars[i].Calls+total.Calls, bars[i].Errors+total.Errors
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Calls, a.Calls) })
	bars = bars[:min(len(bars), ranked)]
	if len(bars) > 0 {
		scale(bars, bars[0].Calls)
	}
	return bars
}

func scale(bars []bar, full int64) {
	percent := func(count int64) float64 { return math.Ceil(1000*float64(count)/float64(full)) / 10 }
	for i, b := range bars {
		bars[i].Size, bars[i].ErrorSize = percent(b.Calls), percent(b.Errors)
	}
}
