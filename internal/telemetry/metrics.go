// Package telemetry owns what operators watch: Prometheus metrics, the JSON log
// and OpenTelemetry traces. No label takes a value that a caller chose.
package telemetry

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// maxTeamLabels is how many teams get series of their own. Later ones share
// the label "(other)"; the usage table has them all.
const maxTeamLabels = 250

var secondsBuckets = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 120}

// Metrics are one process's.
type Metrics struct {
	registry *prometheus.Registry

	calls, teamCalls, refusals, dropped, reloads, loads *prometheus.CounterVec
	duration, backendDuration, size                     *prometheus.HistogramVec
	inFlight                                            *prometheus.GaugeVec
	reloadFailed                                        prometheus.Gauge

	mu    sync.Mutex
	teams map[string]bool
}

// NewMetrics registers every metric.
func NewMetrics(version string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), teams: map[string]bool{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	auto := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return auto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	perTool := func(name, help string, buckets []float64) *prometheus.HistogramVec {
		return auto.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets},
			[]string{"environment", "product", "tool"})
	}
	m.calls = counter("gatehouse_tool_calls_total", "Calls over MCP and REST. The outcome is ok or a platform error code.",
		"environment", "product", "tool", "outcome")
	m.teamCalls = counter("gatehouse_team_calls_total",
		"Calls by team. The outcome is ok, denied, rate_limited or error.", "environment", "product", "team", "outcome")
	m.refusals = counter("gatehouse_refusals_total", "Requests that the gateway refused itself.", "environment", "product", "reason")
	m.dropped = counter("gatehouse_records_dropped_total",
		"Records lost because too many waited for the database, and log lines that nobody read in time.", "record")
	m.loads = counter("gatehouse_credential_loads_total",
		"Credentials read afresh, because they were not cached or their team had changed.", "environment", "product")
	m.reloads = counter("gatehouse_config_reloads_total", "Attempts to reload the configuration. The outcome is ok or failed.", "outcome")
	m.reloadFailed = auto.NewGauge(prometheus.GaugeOpts{
		Name: "gatehouse_config_reload_failed", Help: "1 while the files are bad and the last good configuration is served.",
	})
	m.duration = perTool("gatehouse_tool_call_duration_seconds", "Time from a call's arrival to its result.", secondsBuckets)
	m.backendDuration = perTool("gatehouse_backend_duration_seconds", "The part of a call spent on the backend.", secondsBuckets)
	m.size = perTool("gatehouse_result_size_bytes", "Size of a successful call's result.", prometheus.ExponentialBuckets(256, 4, 9))
	m.inFlight = auto.NewGaugeVec(prometheus.GaugeOpts{Name: "gatehouse_calls_in_flight", Help: "Calls in progress."},
		[]string{"environment", "product"})
	auto.NewGauge(prometheus.GaugeOpts{
		Name: "gatehouse_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	for _, record := range []string{"usage", "denial", "outcome", "log"} {
		m.dropped.WithLabelValues(record)
	}
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Gauge adds a metric that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// Reloaded counts an attempt to reload the configuration.
func (m *Metrics) Reloaded(ok bool) {
	outcome, failed := "ok", 0.0
	if !ok {
		outcome, failed = "failed", 1
	}
	m.reloads.WithLabelValues(outcome).Inc()
	m.reloadFailed.Set(failed)
}

// Dropped counts a lost record.
func (m *Metrics) Dropped(record string) { m.dropped.WithLabelValues(record).Inc() }

// Endpoint is one endpoint's metrics.
type Endpoint struct {
	InFlight prometheus.Gauge
	Loads    prometheus.Counter

	all                  *Metrics
	environment, product string
}

// Endpoint returns one endpoint's metrics.
func (m *Metrics) Endpoint(environment, product string) *Endpoint {
	return &Endpoint{
		m.inFlight.WithLabelValues(environment, product), m.loads.WithLabelValues(environment, product), m, environment, product,
	}
}

// Refused counts a refusal.
func (e *Endpoint) Refused(reason string) {
	e.all.refusals.WithLabelValues(e.environment, e.product, reason).Inc()
}

// Outcomes counts calls by outcome. The commonest, "ok", needs no lookup.
type Outcomes struct {
	ok     prometheus.Counter
	vector *prometheus.CounterVec
	labels [3]string
}

func (e *Endpoint) outcomes(vector *prometheus.CounterVec, subject string) Outcomes {
	return Outcomes{vector.WithLabelValues(e.environment, e.product, subject, "ok"), vector, [3]string{e.environment, e.product, subject}}
}

// Count adds one call.
func (o *Outcomes) Count(outcome string) {
	if outcome == "ok" {
		o.ok.Inc()
	} else {
		o.vector.WithLabelValues(o.labels[0], o.labels[1], o.labels[2], outcome).Inc()
	}
}

// Team returns a team's counters.
func (e *Endpoint) Team(slug string) Outcomes {
	e.all.mu.Lock()
	defer e.all.mu.Unlock()
	if len(e.all.teams) < maxTeamLabels {
		e.all.teams[slug] = true
	} else if !e.all.teams[slug] {
		slug = "(other)"
	}
	return e.outcomes(e.all.teamCalls, slug)
}

// Tool is one operation's metrics. Its count of successes is there from the
// start, so that idle tools show; its histograms appear with its first call.
type Tool struct {
	Outcomes
	histograms func() [3]prometheus.Observer
}

// Tool returns one operation's metrics.
func (e *Endpoint) Tool(name string) *Tool {
	return &Tool{e.outcomes(e.all.calls, name), sync.OnceValue(func() (observers [3]prometheus.Observer) {
		for i, vector := range []*prometheus.HistogramVec{e.all.duration, e.all.backendDuration, e.all.size} {
			observers[i] = vector.WithLabelValues(e.environment, e.product, name)
		}
		return observers
	})}
}

// Observe records one call. A call that never reached the backend has no
// backend time, and one without a result has a negative size.
func (t *Tool) Observe(outcome string, took, inBackend time.Duration, size int) {
	t.Count(outcome)
	histograms := t.histograms()
	histograms[0].Observe(took.Seconds())
	if inBackend > 0 {
		histograms[1].Observe(inBackend.Seconds())
	}
	if size >= 0 {
		histograms[2].Observe(float64(size))
	}
}
