package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"escalier/consumer"
	"escalier/internal/pipeline"
)

// State is a member's present. The census covers all its tasks.
type State struct {
	Status consumer.Status
	Census pipeline.Census
}

type gauge struct {
	name, help string
	value      int64
}

func (s State) gauges() []gauge {
	var ready, restoring int64
	var sum consumer.TaskStatus
	if s.Status.Ready() {
		ready = 1
	}
	for _, task := range s.Status.Tasks {
		if task.Restoring {
			restoring++
		}
		sum.Lag += task.Lag
		sum.Gaps += task.Gaps
		sum.Skipped += task.Skipped
		sum.CheckpointSize += task.CheckpointSize
	}
	return []gauge{
		{"ready", "1 if the member is working or standing by.", ready},
		{"tasks", "Tasks that the member owns.", int64(len(s.Status.Tasks))},
		{"restoring_tasks", "Tasks that are reading their checkpoint.", restoring},
		{"lag_records", "Input offsets not yet read.", sum.Lag},
		{"input_gaps", "Times that a task went on although input was lost, since its state began.", sum.Gaps},
		{"skipped_records", "Offsets known to be lost in those gaps.", sum.Skipped},
		{"checkpoint_size_bytes", "Size of the tasks' checkpoints, before compression.", sum.CheckpointSize},
		{"models", "Models in memory.", int64(s.Census.Models)},
		{"clusters", "Live clusters.", int64(s.Census.Clusters)},
		{"sensors", "Sensors followed.", int64(s.Census.Sensors)},
		{"strayed_sensors", "Sensors that have strayed and not recovered.", int64(s.Census.Strayed)},
		{"silent_sensors", "Sensors that have fallen silent.", int64(s.Census.Silent)},
	}
}

func (g gauge) describe() *prometheus.Desc {
	return prometheus.NewDesc(namespace+"_"+g.name, g.help, nil, nil)
}

// A stateCollector reads all the gauges from one State at each scrape.
type stateCollector func() State

func (stateCollector) Describe(out chan<- *prometheus.Desc) {
	for _, g := range (State{}).gauges() {
		out <- g.describe()
	}
}

func (state stateCollector) Collect(out chan<- prometheus.Metric) {
	for _, g := range state().gauges() {
		out <- prometheus.MustNewConstMetric(g.describe(), prometheus.GaugeValue, float64(g.value))
	}
}
