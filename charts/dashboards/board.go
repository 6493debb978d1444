package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const gridWidth = 24

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// board is one dashboard.
type board struct {
	name, title string
	// filters are labels of metric. Each becomes a variable, narrowed by those before it.
	metric  string
	filters []string
	// rows share the width equally among their panels.
	rows [][]panel
}

type panel struct {
	draw               func(p panel, id, width uint32) cog.Builder[dashboard.Panel]
	title, unit, about string
	queries            []query
}

type query struct{ legend, expr string }

//nolint:staticcheck // Older Grafanas read only the classic format.
func (b board) builder() cog.Builder[dashboard.Dashboard] {
	tags := []string{"gatehouse"}
	built := dashboard.NewDashboardBuilder("Gatehouse / "+b.title).Uid("gatehouse-"+b.name).Tags(tags).
		Time("now-6h", "now").Refresh("1m").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Gatehouse").Type(dashboard.DashboardLinkTypeDashboards).
			Tags(tags).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))
	for i, label := range b.filters {
		values := fmt.Sprintf("label_values(%s{%s}, %s)", b.metric, chosen(b.filters[:i]...), label)
		all := dashboard.VariableOption{
			Text:  dashboard.StringOrArrayOfString{String: new("All")},
			Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		}
		built.WithVariable(dashboard.NewQueryVariableBuilder(label).Label(strings.ToUpper(label[:1]) + label[1:]).
			Datasource(datasource).Query(dashboard.StringOrMap{String: &values}).
			Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc).
			Multi(true).IncludeAll(true).AllValue(".+").Current(all))
	}
	var id uint32
	for _, row := range b.rows {
		for _, p := range row {
			id++
			built.WithPanel(p.draw(p, id, gridWidth/uint32(len(row))))
		}
	}
	return built
}

// panelBuilder is what the SDK's builders of every kind of panel have in common.
type panelBuilder[B any] interface {
	Id(uint32) B
	Title(string) B
	Description(string) B
	Unit(string) B
	Span(uint32) B
	Datasource(common.DataSourceRef) B
	WithTarget(cog.Builder[variants.Dataquery]) B
}

type queryOption = func(*prometheus.DataqueryBuilder) *prometheus.DataqueryBuilder

func fill[B panelBuilder[B]](built B, p panel, id, width uint32, option queryOption) B {
	for i, q := range p.queries {
		built.WithTarget(option(prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Expr(q.expr).LegendFormat(q.legend)))
	}
	return built.Id(id).Title(p.title).Description(p.about).Unit(p.unit).Span(width).Datasource(datasource)
}

// number draws one figure.
func number(p panel, id, width uint32) cog.Builder[dashboard.Panel] {
	return fill(stat.NewPanelBuilder(), p, id, width, (*prometheus.DataqueryBuilder).Instant).Height(4).
		ColorMode(common.BigValueColorModeNone).GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

// graph draws series over time.
func graph(p panel, id, width uint32) cog.Builder[dashboard.Panel] {
	return fill(timeseries.NewPanelBuilder(), p, id, width, (*prometheus.DataqueryBuilder).Range).Height(8).Min(0).FillOpacity(10).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).
			Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
}

// ranking draws one query as a table, largest first. Its legend names the column of values.
func ranking(p panel, id, width uint32) cog.Builder[dashboard.Panel] {
	column := p.queries[0].legend
	return fill(table.NewPanelBuilder(), p, id, width, func(q *prometheus.DataqueryBuilder) *prometheus.DataqueryBuilder {
		return q.Instant().Format(prometheus.PromQueryFormatTable)
	}).Height(10).
		SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(column).Desc(true)}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: map[string]any{
			"excludeByName": map[string]bool{"Time": true}, "renameByName": map[string]string{"Value": column},
		}})
}
