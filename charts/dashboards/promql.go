package main

import (
	"fmt"
	"strings"
)

const (
	calls       = "gatehouse_tool_calls_total"
	teamCalls   = "gatehouse_team_calls_total"
	refusals    = "gatehouse_refusals_total"
	inFlight    = "gatehouse_calls_in_flight"
	callTime    = "gatehouse_tool_call_duration_seconds"
	backendTime = "gatehouse_backend_duration_seconds"
	resultSize  = "gatehouse_result_size_bytes"

	// A waiting tool takes as long as its caller asks, which says nothing of speed.
	waitingTools = ".*wait_for_.*"
	notWaiting   = `tool!~"` + waitingTools + `"`
	waiting      = `tool=~"` + waitingTools + `"`
	// failed are the outcomes that are no fault of the caller.
	failed = `outcome=~"internal_error|backend_unavailable|api_timeout"`
)

// chosen matches the values picked in the variables of these labels.
func chosen(labels ...string) string {
	matchers := make([]string, len(labels))
	for i, label := range labels {
		matchers[i] = fmt.Sprintf(`%s=~"$%[1]s"`, label)
	}
	return strings.Join(matchers, ", ")
}

// selection is a set of series, as PromQL matchers.
type selection string

func (s selection) and(matcher string) selection { return s + ", " + selection(matcher) }

func (s selection) sum(function, window, metric, by string) string {
	if by != "" {
		by = " by (" + by + ") "
	}
	return fmt.Sprintf("sum%s(%s(%s{%s}[%s]))", by, function, metric, s, window)
}

func (s selection) rate(metric, by string) string {
	return s.sum("rate", "$__rate_interval", metric, by)
}

// total is a counter's growth over the dashboard's time range.
func (s selection) total(metric, by string) string { return s.sum("increase", "$__range", metric, by) }

func (s selection) quantile(q float64, histogram, by string) string {
	return fmt.Sprintf("histogram_quantile(%g, %s)", q, s.rate(histogram+"_bucket", strings.TrimPrefix(by+", le", ", ")))
}

// overallP95 is per tool, over the dashboard's time range, and leaves out tools with no call in it.
func (s selection) overallP95(histogram string) string {
	return fmt.Sprintf("histogram_quantile(0.95, %s) > 0", s.total(histogram+"_bucket", "product, tool, le"))
}

func (s selection) percentiles(histogram string) []query {
	return []query{{"p50", s.quantile(.5, histogram, "")}, {"p95", s.quantile(.95, histogram, "")}, {"p99", s.quantile(.99, histogram, "")}}
}

// share is the part of a counter that matches. An outcome has no series until it
// first happens, so the whole, times zero, stands in for it.
func (s selection) share(matcher, metric, by string) string {
	return fmt.Sprintf("(%s or 0 * %s) / %[2]s", s.and(matcher).rate(metric, by), s.rate(metric, by))
}

// top is the 20 largest counts.
func top(expr string) string { return "topk(20, round(" + expr + ") > 0)" }

// ofReplicas narrows a metric of the process, which has no environment label,
// to the replicas that serve the chosen endpoints.
func ofReplicas(expr string) string {
	return fmt.Sprintf("%s and on (job, instance) %s{%s}", expr, inFlight, endpoints)
}
