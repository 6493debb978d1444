package console

import (
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

func (v *visit) audit() (err error) {
	page := struct {
		*visit
		Rows     []audit.Entry
		Next     string
		Filtered bool
	}{visit: v, Filtered: len(v.r.Query) > 0}
	given := func(name string) string { return strings.TrimSpace(v.r.Query.Get(name)) }
	day := func(name string, offset int) time.Time {
		date, err := time.Parse(time.DateOnly, given(name))
		if err == nil {
			return date.AddDate(0, 0, offset)
		} else if given(name) != "" {
			v.r.Mistake(web.Invalid(name, "Write a date as 2030-01-31"))
		}
		return time.Time{}
	}
	filter := v.records()
	filter.Actor, filter.CredentialID = given("actor"), given("credential")
	filter.Operation, filter.Outcome = given("operation"), strings.ToLower(given("outcome"))
	filter.Since, filter.Until = day("from", 0), day("to", 1)
	if strings.Contains(filter.Actor, "@") {
		filter.Actor = strings.ToLower(filter.Actor)
	}
	if !v.Manages() {
		filter.Actor = v.Email
	}
	if page.Rows, page.Next, err = audit.Page(v.r.Ctx, v.r.Site.DB, filter, given("before"), pageSize); err != nil {
		return err
	}
	return v.render("audit", "Audit", page)
}
