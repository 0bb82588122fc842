// Package metrics describes the service to Prometheus. No label comes from the input, so the number
// of series is the same for one model as for thousands.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"escalier/consumer"
	"escalier/internal/decode"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

const namespace = "escalier"

// These series exist from the start, since Prometheus sees no increase in a counter's first sample.
var (
	reasons = []string{
		decode.Malformed, decode.TooLarge, decode.UnknownSchema, decode.NoValues, decode.BadValue, decode.BadID, decode.BadTime,
		pipeline.ReasonKey, pipeline.ReasonMaxKeys,
	}
	eventTypes = []string{
		schemas.WindowClosed, schemas.ClusterAppeared, schemas.ClusterMoved, schemas.ClusterSplit, schemas.ClusterMerged,
		schemas.ClusterDisappeared, schemas.ClusterReturned, schemas.SensorStrayed, schemas.SensorSilent, schemas.SensorRecovered,
	}
)

// Metrics counts a service's work, and serves the counts. It is safe for concurrent use.
type Metrics struct {
	http.Handler
	records, readings, outliers, checkpointed prometheus.Counter
	rejected, events                          *prometheus.CounterVec
	windows, commits                          prometheus.Histogram
}

// New returns metrics at zero. Each scrape calls state.
func New(state func() State) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		stateCollector(state), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help})
	}
	counters := func(name, help, label string, values []string) *prometheus.CounterVec {
		vector := factory.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, []string{label})
		for _, value := range values {
			vector.WithLabelValues(value)
		}
		return vector
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets})
	}
	return &Metrics{
		Handler:      promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		records:      counter("records_total", "Input records committed, rejected or not."),
		rejected:     counters("rejected_records_total", "Dead letters committed.", "reason", reasons),
		readings:     counter("readings_total", "Readings clustered."),
		outliers:     counter("outliers_total", "Readings that fitted no cluster."),
		events:       counters("events_total", "Events raised.", "type", eventTypes),
		checkpointed: counter("checkpoint_written_bytes_total", "Bytes committed to the checkpoint topic, before compression."),
		windows:      histogram("window_duration_seconds", "Time taken to cluster a window.", prometheus.ExponentialBuckets(100e-6, 2, 16)),
		commits:      histogram("commit_duration_seconds", "Time taken to commit a transaction.", prometheus.ExponentialBuckets(1e-3, 2, 16)),
	}
}

// Window counts a closed window.
func (m *Metrics) Window(window *pipeline.Closed, took time.Duration) {
	for i := range window.Events {
		event := &window.Events[i]
		m.events.WithLabelValues(event.Type).Inc()
		if event.Summary != nil {
			m.windows.Observe(took.Seconds())
			m.readings.Add(float64(event.Readings))
			m.outliers.Add(float64(event.Outliers))
		}
	}
}

// Commit counts a transaction.
func (m *Metrics) Commit(commit consumer.Commit) {
	m.commits.Observe(commit.Took.Seconds())
	m.records.Add(float64(commit.Records))
	m.checkpointed.Add(float64(commit.CheckpointBytes))
	for reason, count := range commit.Rejected {
		m.rejected.WithLabelValues(reason).Add(float64(count))
	}
}
