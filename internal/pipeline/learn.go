package pipeline

import (
	"math"
	"slices"
	"time"

	"escalier/clustering"
	"escalier/internal/sensors"
	"escalier/schemas"
)

// Closed is a window once it is learnt. It lists only the readings that no earlier window held.
// A key that falls silent or expires gives one with events and no readings.
type Closed struct {
	Model  string
	Number int64
	// Events ends with window.closed, which describes the state after all the others.
	Events   []schemas.Event
	Clusters []clustering.Cluster
	// Warnings holds those of the model's that this pipeline has not given before, for the log.
	Warnings []string

	Features []string
	// Values has a row per reading, and Sensors and Assignments an entry.
	Values      []float64
	Sensors     []string
	Assignments []clustering.Assignment

	rows    []row
	sources []string
	heard   []sensors.Heard
}

// Assignment describes reading i with its origin. In a file, the offset is the data row.
func (c *Closed) Assignment(i int) schemas.Assignment {
	r := c.rows[i]
	return schemas.Assignment{
		Model: c.Model, Window: c.Number, Partition: r.partition, Offset: r.offset,
		Sensor: c.Sensors[i], Time: r.time, Assignment: c.Assignments[i],
	}
}

// begin empties the pipeline's one Closed for this stream, keeping its memory.
func (s *stream) begin() *Closed {
	c := &s.pipeline.closed
	*c = Closed{
		Model: s.name, Number: s.number, Features: s.pipeline.options.Features,
		Events: c.Events[:0], sources: c.sources[:0], heard: c.heard[:0],
	}
	return c
}

// learn runs the model on the readings in past, of which the first seen are not new, and reports
// the window. The stream's clock reads now. It returns how much the stream has changed.
func (s *stream) learn(seen int, now, eventTime int64, late int) (change float64, err error) {
	s.number++
	s.learntChanged, s.openChanged, s.opened = true, true, time.Time{}
	c := s.begin()
	for _, r := range s.past.rows {
		c.sources = append(c.sources, s.fleet.Name(r.sensor))
	}
	window := clustering.Window{Values: s.past.values, Seen: seen, Sources: c.sources}
	when := schemas.TimeOf(eventTime)
	if when != nil {
		window.Time = *when
	}
	// Readings are judged by the ranges from before the window, or a fault would excuse itself.
	ranges := s.model.Ranges()
	result, err := s.model.Learn(window)
	if err != nil {
		return 0, err
	}
	if !anySettled(ranges) {
		ranges = s.model.Ranges()
	}
	s.pipeline.nextID = max(s.pipeline.nextID, int64(s.model.NextID()))

	c.rows, c.Values, c.Sensors = s.past.rows[seen:], s.past.values[seen*len(c.Features):], c.sources[seen:]
	c.Assignments, c.Clusters = result.Assignments[seen:], result.Clusters
	for _, r := range c.rows {
		c.heard = append(c.heard, sensors.Heard{Sensor: r.sensor, Time: r.time})
	}
	c.addTransitions(result.Transitions)
	c.addFindings(s.fleet.Review(sensors.Window{
		Now: now, Heard: c.heard, Values: c.Values, Assignments: c.Assignments, Clusters: c.Clusters, Ranges: ranges,
	}))
	s.unread.addRows(c.rows)
	c.addSummary(s.unread, late, note(result))
	c.Warnings = s.pipeline.firstWarnings(result.Warnings)
	s.digestWindow(c, s.unread)
	s.unread = tally{}
	if err := s.publish(c, when); err != nil {
		return 0, err
	}
	s.tidy(now)
	return result.Change, nil
}

func anySettled(ranges []clustering.Range) bool {
	for _, r := range ranges {
		if !math.IsInf(r.High, 0) {
			return true
		}
	}
	return false
}

// tidy keeps the state bounded between windows.
func (s *stream) tidy(now int64) {
	if now != schemas.NoTime {
		s.releaseJoins(now - s.joinSpan().Microseconds())
	}
	s.fleet.Evict(func(keep func(sensor int32)) {
		for _, r := range slices.Concat(s.past.rows, s.open.rows, s.pendingJoins().rows) {
			keep(r.sensor)
		}
	})
}
