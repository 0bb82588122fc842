package clustering

import (
	"fmt"
	"slices"
	"sync"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/internal/random"
	"escalier/clustering/snapshot"
)

const (
	// reviewInterval is the number of points after which a grown model asks for a new Summary.
	reviewInterval = 500
	// probeRows is the usual number of recent points that a Summary is checked against.
	probeRows = 512
)

// A Model learns a stream window by window and follows its clusters through their lives.
// It is not safe for concurrent use.
type Model struct {
	algorithm Algorithm
	features  int
	options   Options

	random  random.Source
	scaler  scaler
	tracker tracker
	// probe samples the scaled points that were learnt since the last review; unreviewed counts them.
	probe      []float32
	unreviewed int
	reason     string
	warnings   []string
	last       census
}

// scratch is working memory, shared by all models so that each of them stays small.
type scratch struct {
	scaled, filled []float32
	incomplete     []int
	points         kernel.Set
	neighbors      kernel.Neighbors
	prototypes     []int32
	sums           []sums
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// New returns a model that has seen nothing. It takes over the algorithm.
func New(algorithm Algorithm, features int, options Options) (*Model, error) {
	if err := options.validate(features); err != nil {
		return nil, err
	}
	if err := algorithm.Start(Stream{Features: features, Seed: options.Seed, Compact: options.Compact}); err != nil {
		return nil, err
	}
	return &Model{
		algorithm: algorithm,
		features:  features,
		options:   options,
		random:    random.Source(^options.Seed),
		scaler:    newScaler(features, options),
		tracker:   newTracker(features, options),
		reason:    "no point has been learnt yet",
	}, nil
}

// Learn learns the window's new points and then assigns all of its points.
// A window may be empty. A malformed one is an error, and changes nothing.
func (m *Model) Learn(w Window) (Result, error) {
	rows, err := w.rows(m.features)
	if err != nil {
		return Result{}, err
	}
	work := scratches.Get().(*scratch)
	defer scratches.Put(work)

	if change, changed := m.scaler.observe(w.Values[w.Seen*m.features:], &m.random); changed {
		m.algorithm.Rescale(change)
		m.tracker.rescale(change)
		change.Apply(m.probe)
	}
	work.scaled, work.incomplete = m.scaler.scale(w.Values, work.scaled, work.incomplete)

	var steps []step
	if w.Seen < rows {
		m.teach(w, work)
		if m.unreviewed >= min(reviewInterval, m.tracker.seen/4) {
			steps = m.review(w, work)
		}
	}
	result := Result{Assignments: m.tracker.view.assign(work), Warnings: slices.Clone(m.warnings)}
	result.Change = m.measure(w.Values, result.Assignments, work)
	result.Transitions = m.describe(steps)
	if result.Clusters = m.Clusters(); len(result.Clusters) == 0 {
		result.Reason = m.reason
	}
	return result, nil
}

func (w Window) rows(features int) (int, error) {
	rows := len(w.Values) / features
	switch {
	case len(w.Values)%features != 0:
		return 0, fmt.Errorf("%d values are not whole rows of %d features", len(w.Values), features)
	case w.Seen < 0 || w.Seen > rows:
		return 0, fmt.Errorf("%d rows were seen, in a window of %d", w.Seen, rows)
	case len(w.Sources) != 0 && len(w.Sources) != rows:
		return 0, fmt.Errorf("%d sources for %d rows", len(w.Sources), rows)
	}
	return rows, nil
}

// teach shows the window's new points to the algorithm and adds some of them to the probe.
func (m *Model) teach(w Window, work *scratch) {
	points := Points{Values: m.fillGaps(work)[w.Seen*m.features:], Steps: m.scaler.steps()}
	if len(w.Sources) > 0 {
		points.Sources = w.Sources[w.Seen:]
	}
	rows := len(points.Values) / m.features
	m.probe = random.AppendRows(&m.random, m.probe, points.Values, m.features, min(max(probeRows, rows/8), 4*probeRows))
	m.unreviewed += rows
	m.algorithm.Learn(points)
}

// review brings the clusters up to date with the algorithm.
func (m *Model) review(w Window, work *scratch) []step {
	summary := m.algorithm.Summarize()
	if m.reason = summary.Reason; m.reason == "" {
		m.reason = "no group of points has been seen often enough yet"
	}
	m.warnings = slices.Clone(summary.Warnings)
	steps := m.tracker.review(newOffer(summary, m.probe, m.unreviewed, work), w.Time, work)
	m.probe, m.unreviewed = m.probe[:0], 0
	if m.options.Compact {
		m.probe = nil
	}
	return steps
}

// Score assigns a point, in its own units, without learning from it.
// A point with the wrong number of features is in no cluster.
func (m *Model) Score(point []float64) Assignment {
	if len(point) != m.features {
		return Assignment{}
	}
	var buffer [16]float32
	var incomplete [1]int
	scaled, _ := m.scaler.scale(point, buffer[:], incomplete[:])
	return m.tracker.view.place(m.tracker.view.set.Nearest(scaled))
}

// Clusters lists every live cluster by ascending id.
func (m *Model) Clusters() []Cluster {
	clusters, values := make([]Cluster, len(m.tracker.live)), make([]float64, 2*m.features*len(m.tracker.live))
	for i, l := range m.tracker.live {
		clusters[i] = l.clusterIn(row(values, i, 2*m.features))
	}
	return clusters
}

// Ranges describes the usual values of each feature.
func (m *Model) Ranges() []Range { return m.scaler.ranges() }

// NextID returns the id that the next new cluster will get.
func (m *Model) NextID() ClusterID { return m.tracker.nextID }

// Snapshot returns all that the model has learnt, in named parts.
func (m *Model) Snapshot() map[string][]byte {
	return map[string][]byte{"algorithm": snapshot.Encode(m.algorithm.State), "model": snapshot.Encode(m.state)}
}

// Restore continues from the Snapshot of a model with the same algorithm and features.
// Options.FirstID remains a floor for new ids. After an error the model is as new.
func (m *Model) Restore(parts map[string][]byte) error {
	err := snapshot.Decode(parts["model"], m.state)
	if err == nil {
		err = snapshot.Decode(parts["algorithm"], m.algorithm.State)
	}
	if err != nil {
		if fresh, err := New(m.algorithm, m.features, m.options); err == nil {
			*m = *fresh
		}
		return fmt.Errorf("restoring the model: %w", err)
	}
	m.tracker.nextID = max(m.tracker.nextID, m.options.FirstID)
	return nil
}

func (m *Model) state(c *snapshot.Codec) {
	features := m.features
	if c.Values(&features); !c.Require(features == m.features, "number of features") {
		return
	}
	m.scaler.state(c)
	m.tracker.state(c)
	c.Values(&m.random, &m.unreviewed, &m.reason, &m.last.rows, &m.last.outliers)
	snapshot.Slice(c, &m.probe)
	snapshot.Each(c, &m.warnings, func(w *string) { c.Values(w) })
	c.Require(len(m.probe)%features == 0, "probe")
}

// row returns one point of those given row by row.
func row[E any](points []E, i, features int) []E { return slices.Clip(points[i*features:][:features]) }
