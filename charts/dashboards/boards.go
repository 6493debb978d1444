package main

import "fmt"

var (
	endpoints   = selection(chosen("environment", "product"))
	chosenTools = endpoints.and(chosen("tool"))
	chosenTeams = endpoints.and(chosen("team"))
	promptTools = chosenTools.and(notWaiting)
)

const losingRecords = "(sum by (job, instance) (rate(gatehouse_records_dropped_total[$__rate_interval])) > bool 0)"

const (
	byEndpoint       = "environment, product"
	endpointLegend   = "{{environment}} / {{product}}"
	byTeam           = byEndpoint + ", team"
	teamLegend       = endpointLegend + " / {{team}}"
	withoutWaits     = "Waiting tools are left out."
	aboutFailures    = "Timeouts, unreachable backends and internal errors. Callers' mistakes and refusals are not failures."
	aboutGatewayTime = "Of the average call. The gateway's part includes Redis and a write's audit row. " + withoutWaits
)

var overview = board{
	name: "overview", title: "Overview", metric: inFlight, filters: []string{"environment", "product"},
	rows: [][]panel{{
		{number, "Calls", "reqps", "Through MCP and REST.", []query{{"", endpoints.rate(calls, "")}}},
		{number, "Failures", "percentunit", aboutFailures, []query{{"", endpoints.share(failed, calls, "")}}},
		{number, "p95", "s", withoutWaits, []query{{"", endpoints.and(notWaiting).quantile(.95, callTime, "")}}},
		{number, "Replicas", "none", "Those that Prometheus reaches.", []query{{"", "count(" + ofReplicas("gatehouse_build_info") + ")"}}},
	}, {
		{graph, "Calls by endpoint", "reqps", "Whatever their outcome.", []query{{endpointLegend, endpoints.rate(calls, byEndpoint)}}},
		{graph, "Failures by endpoint", "percentunit", aboutFailures, []query{
			{endpointLegend, endpoints.share(failed, calls, byEndpoint)},
		}},
		{graph, "p95 by endpoint", "s", withoutWaits, []query{
			{endpointLegend, endpoints.and(notWaiting).quantile(.95, callTime, byEndpoint)},
		}},
	}, {
		{graph, "Outcomes", "reqps", "ok, or the platform's error code.", []query{{"{{outcome}}", endpoints.rate(calls, "outcome")}}},
		{graph, "Refusals", "reqps", "Requests that the gateway turned away itself.", []query{
			{"{{reason}}", endpoints.rate(refusals, "reason")},
		}},
		{graph, "Calls in flight", "short", "Waiting calls included.", []query{
			{endpointLegend, fmt.Sprintf("sum by (%s) (%s{%s})", byEndpoint, inFlight, endpoints)},
		}},
	}, {
		{graph, "CPU", "short", "Cores, by replica.", []query{
			{"{{instance}}", ofReplicas("rate(process_cpu_seconds_total[$__rate_interval])")},
		}},
		{graph, "Memory", "bytes", "Resident, by replica.", []query{{"{{instance}}", ofReplicas("process_resident_memory_bytes")}}},
		{graph, "Change feed age", "s", "Time since a replica last read the database. Past database_grace it answers 503.", []query{
			{"{{instance}}", ofReplicas("gatehouse_change_feed_age_seconds")},
		}},
		{graph, "Replicas in trouble", "none", "Every line should stay at zero.", []query{
			{"without Redis", "sum(" + ofReplicas("(1 - gatehouse_redis_up)") + ")"},
			{"configuration refused", "sum(" + ofReplicas("gatehouse_config_reload_failed") + ")"},
			{"losing records", "sum(" + ofReplicas(losingRecords) + ")"},
		}},
	}},
}

var tools = board{
	name: "tools", title: "Tools", metric: calls, filters: []string{"environment", "product", "tool"},
	rows: [][]panel{{
		{graph, "Calls by tool", "reqps", "Tools with no calls are left out.", []query{
			{"{{product}} / {{tool}}", chosenTools.rate(calls, "product, tool") + " > 0"},
		}},
		{graph, "Outcomes", "reqps", "ok, or the platform's error code.", []query{{"{{outcome}}", chosenTools.rate(calls, "outcome")}}},
	}, {
		{graph, "Latency", "s", withoutWaits, promptTools.percentiles(callTime)},
		{graph, "Gateway against backend time", "s", aboutGatewayTime, []query{
			{"gateway", fmt.Sprintf("(%s - %s) / %s",
				promptTools.rate(callTime+"_sum", ""), promptTools.rate(backendTime+"_sum", ""), promptTools.rate(callTime+"_count", ""))},
			{"backend", promptTools.rate(backendTime+"_sum", "") + " / " + promptTools.rate(callTime+"_count", "")},
		}},
		{graph, "Result size", "bytes", "Large results fill a model's context.", chosenTools.percentiles(resultSize)},
	}, {
		{ranking, "Top tools", "short", "In the time range.", []query{{"Calls", top(chosenTools.total(calls, "product, tool"))}}},
		{ranking, "Errors by tool", "short", "Many invalid_request errors suggest a description that misleads models.", []query{
			{"Errors", top(chosenTools.and(`outcome!="ok"`).total(calls, "product, tool, outcome"))},
		}},
		{ranking, "Idle tools", "short", "No call in the time range. Operations offered only over REST are listed too.", []query{
			{"Calls", chosenTools.total(calls, "product, tool") + " == 0"},
		}},
	}, {
		{ranking, "Slowest tools", "s", withoutWaits, []query{{"p95", "topk(20, " + promptTools.overallP95(callTime) + ")"}}},
		{ranking, "Largest results", "bytes", "Of successful calls.", []query{
			{"p95", "topk(20, " + chosenTools.overallP95(resultSize) + ")"},
		}},
		{graph, "Average wait", "s", "How long waiting tools were held open.", []query{
			{"{{tool}}", chosenTools.and(waiting).rate(callTime+"_sum", "tool") + " / " +
				chosenTools.and(waiting).rate(callTime+"_count", "tool")},
		}},
	}},
}

var tenants = board{
	name: "tenants", title: "Tenants", metric: teamCalls, filters: []string{"environment", "product", "team"},
	rows: [][]panel{
		teamsRow("Calls", "Past a replica's first 250 teams, the rest count as (other). `gatehouse usage` has them all.", chosenTeams),
		teamsRow("Denials", "A scope was missing, or a rule said no. `gatehouse audit` says who tried what.",
			chosenTeams.and(`outcome="denied"`)),
		teamsRow("Rate-limited calls", "Calls over a limit of the gateway or of the backend.", chosenTeams.and(`outcome="rate_limited"`)),
		{
			{graph, "Denials by layer", "reqps", "Of all teams.", []query{
				{"{{reason}}", endpoints.and(`reason=~".*_policy|insufficient_scope|forbidden"`).rate(refusals, "reason")},
			}},
			{graph, "Refusals by limit", "reqps", "Of all teams. The address limit comes before a team is known.", []query{
				{"{{reason}}", endpoints.and(`reason=~".*_limit"`).rate(refusals, "reason")},
			}},
		},
	},
}

func teamsRow(what, about string, teams selection) []panel {
	return []panel{
		{ranking, what + ": top teams", "short", about, []query{{what, top(teams.total(teamCalls, byTeam))}}},
		{graph, what + " by team", "reqps", "The ten highest at each moment.", []query{
			{teamLegend, "topk(10, " + teams.rate(teamCalls, byTeam) + ")"},
		}},
	}
}
