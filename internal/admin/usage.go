package admin

import (
	"bufio"
	"cmp"
	"encoding/json"
	"iter"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// maxReports is how many are read at once, since each holds a database connection while
// it is written. One environment may have all but one, and the rest wait their turn.
const maxReports = 3

type usageQuery struct {
	Product string `query:"product" doc:"Only this product's"`
	Since   string `query:"since"   doc:"An RFC 3339 time"`
	Until   string `query:"until"   doc:"An RFC 3339 time"`
	By      string `query:"by" doc:"Any of hour, team, product, tool, credential and outcome, between commas" default:"team,product,tool"`
}

// describeReport documents the body that usage streams.
func describeReport(api huma.API, operation *huma.Operation) {
	operation.Responses["200"].Content = content[list[audit.Total]](api)
}

func usage(r *request, query *usageQuery, _ none) (*huma.StreamResponse, error) {
	filter := audit.Filter{Environment: r.Environment, Product: query.Product}
	if r.PathValue("team") != "" {
		team, err := r.team()
		if err != nil {
			return nil, err
		}
		filter.TeamID = team.ID
	}
	if err := cmp.Or(r.readTime("since", query.Since, &filter.Since), r.readTime("until", query.Until, &filter.Until)); err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		totals := func() error {
			return r.stream(c, audit.Totals(r.ctx, r.api.Gateway.DB, filter, strings.Split(query.By, ",")))
		}
		if err := r.api.reports.Run(r.ctx, r.Environment, totals); err != nil {
			r.sendFailure(c, err)
		}
	}}, nil
}

// readTime refuses an empty time too, which would widen the report.
func (r *request) readTime(name, text string, into *time.Time) error {
	if r.URL.Query().Has(name) && into.UnmarshalText([]byte(text)) != nil {
		return fault.New(fault.InvalidRequest, "%s must be an RFC 3339 time, such as 2030-01-31T00:00:00Z.", name)
	}
	return nil
}

// stream writes totals as they are read, so that their number costs no memory. It fails only before the first.
func (r *request) stream(c huma.Context, totals iter.Seq2[audit.Total, error]) error {
	c.SetHeader("Content-Type", plugin.JSONType)
	out := bufio.NewWriterSize(c.BodyWriter(), 64<<10) // it keeps its first error
	encoder, separator := json.NewEncoder(out), ""
	encoder.SetEscapeHTML(false)
	_, _ = out.WriteString(`{"items":[`)
	for total, err := range totals {
		if err != nil && separator == "" {
			return err
		}
		_, _ = out.WriteString(separator)
		separator = ","
		if err := cmp.Or(err, encoder.Encode(total)); err != nil {
			r.api.Gateway.Log.Error("a management reply broke off", "request_id", r.id, slog.Any("cause", err))
			panic(http.ErrAbortHandler) // so that the client cannot take a part for the whole
		}
	}
	_, _ = out.WriteString("]}\n")
	_ = out.Flush() // the client has left
	return nil
}
