// Package escalier is the default algorithm: ESCALIER, reworked to need no parameter.
//
// It keeps a sample of recent points, which shrinks when the stream changes, and covers the dense part
// of that sample with small cells. Evolution finds cells where points are not yet recognised, crowded
// cells are cloned, and neighbouring cells form one cluster unless a significant valley parts them.
//
// Distances, spreads and radii are squared unless a comment says otherwise.
package escalier

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"escalier/clustering"
	"escalier/clustering/internal/kernel"
	"escalier/clustering/internal/random"
	"escalier/clustering/snapshot"
)

const (
	// windowRows is the number of points taken from a window, unless it is very large.
	windowRows = 2048

	// A stream that lingers, as one sensor does, leaves gaps wherever it happened to move fast.
	// Above this share of lingering points, gaps under lingeringGap per root of the number of features
	// do not part clusters.
	lingeringShare, lingeringGap = 0.35, 0.125
)

// Algorithm implements clustering.Algorithm.
type Algorithm struct {
	features, generations int

	random random.Source
	sample sample
	// pending holds the points that wait to join the sample, and steps their latest Points.Steps.
	pending, steps []float32
	// fresh counts the points that joined the sample since the last cycle,
	// and age those that it has held since the stream last changed.
	fresh, age int

	// The rest is what the last cycle found. centers holds the centre of each cell, row by row.
	centers []float32
	cells   []cell
	box     []side
	// Of the surveyed points, unrecognised were beyond the reach of their nearest cell. Their lift is noise.
	surveyed, unrecognised int
	noise                  float32
	// lingering is the share of the points that lie in the same cell as the point before them.
	lingering float32
	// steady says that it found as many groups as the cycle before.
	steady bool
}

// scratch is working memory, shared by all models so that each of them stays small.
type scratch struct {
	// strays holds points that no cell recognises.
	batch, strays kernel.Set
	neighbors     kernel.Neighbors
	ball          kernel.Ball
	point         []float32
	repeats       repeats
	tally         tally
	search
	linking
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A run is an Algorithm at work.
type run struct {
	*Algorithm
	*scratch
	rng *rand.Rand
}

// New returns the algorithm, to be passed to clustering.New.
func New() *Algorithm { return &Algorithm{generations: generations} }

// Start implements clustering.Algorithm.
func (a *Algorithm) Start(stream clustering.Stream) error {
	*a = Algorithm{
		features:    stream.Features,
		generations: a.generations,
		random:      random.Source(stream.Seed),
		sample:      newSample(stream),
		steps:       make([]float32, stream.Features),
		box:         make([]side, stream.Features),
		noise:       1,
	}
	return nil
}

// Learn implements clustering.Algorithm.
func (a *Algorithm) Learn(points clustering.Points) {
	rows := len(points.Values) / a.features
	a.pending = random.AppendRows(&a.random, a.pending, points.Values, a.features, min(max(windowRows, rows/8), a.sample.capacity))
	copy(a.steps, points.Steps)
}

// Summarize implements clustering.Algorithm.
func (a *Algorithm) Summarize() clustering.Summary {
	if len(a.pending) > 0 {
		r := run{a, scratches.Get().(*scratch), rand.New(&a.random)}
		r.point = kernel.Sized(r.point, a.features)
		r.absorb()
		scratches.Put(r.scratch)
	}
	summary := clustering.Summary{Prototypes: make([]clustering.Prototype, 0, len(a.cells))}
	for i, c := range a.cells {
		if c.Group != noGroup {
			summary.Prototypes = append(summary.Prototypes, clustering.Prototype{
				Center: a.center(i), Radius: c.outlierDistance(), Weight: float32(c.Count), Group: int(c.Group),
			})
		}
	}
	if a.lingering > lingeringShare {
		summary.Resolution = lingeringGap * kernel.Sqrt(float32(a.features))
	}
	if len(summary.Prototypes) == 0 {
		summary.Reason = "too few points have been seen"
	}
	return summary
}

// absorb moves the pending points into the sample, and renews the cells if that is due.
func (r run) absorb() {
	batch := r.prepare(r.pending)
	r.batch.Reset(r.features)
	r.batch.Append(batch)
	keep, changed := r.compare(&r.batch)
	r.sample.keepNewest(keep)
	r.sample.add(batch)
	r.fresh += r.batch.Len()
	if r.age += r.batch.Len(); changed {
		r.age = r.sample.Len()
	}
	if r.pending = r.pending[:0]; r.sample.capacity == compactCapacity {
		r.pending = nil
	}
	if changed || r.due() {
		before := r.groups()
		r.cycle()
		r.fresh, r.steady = 0, r.groups() == before
	}
}

// due reports whether to renew the cells of a stream that shows no change. That is worthwhile while the
// sample grows, above all if the groups still vary.
// Later it would only trade one chance result for another, unless a whole new sample
// shows a change too slight for a batch.
func (r run) due() bool {
	switch {
	case !r.settled() && r.steady:
		return r.fresh >= r.age/4
	case !r.settled():
		return r.fresh >= r.age/8
	case r.fresh < r.sample.capacity:
		return false
	}
	r.fresh = 0
	_, changed := r.compare(&r.sample.Set)
	return changed
}

// groups counts the cells that give their name to a group.
func (a *Algorithm) groups() (count int) {
	for i, c := range a.cells {
		if int(c.Group) == i {
			count++
		}
	}
	return count
}

// settled reports whether the stream has not changed for longer than the sample remembers.
func (a *Algorithm) settled() bool { return a.age > 3*a.sample.capacity/2 }

// Rescale implements clustering.Algorithm.
func (a *Algorithm) Rescale(change clustering.Rescaling) {
	a.sample.rescale(change)
	change.Apply(a.pending)
	change.Apply(a.centers)
	if len(a.cells) > 0 {
		a.sample.measure(a.box)
	}
	most := slices.Max(change.Factor)
	for i := range a.cells {
		a.cells[i].Reach = min(a.cells[i].Reach*most*most, math.MaxFloat32/100)
	}
	a.fresh, a.age = a.sample.capacity, a.sample.Len()
}

// State implements clustering.Algorithm.
func (a *Algorithm) State(c *snapshot.Codec) {
	a.sample.state(c)
	snapshot.Slice(c, &a.centers)
	snapshot.Slice(c, &a.cells)
	snapshot.Slice(c, &a.pending)
	c.Values(a.steps, a.box, &a.fresh, &a.age, &a.surveyed, &a.unrecognised, &a.noise, &a.lingering, &a.steady, &a.random)
	c.Require(len(a.centers) == len(a.cells)*a.features && len(a.cells) <= maxCells, "cell count")
	c.Require(len(a.pending)%a.features == 0 && (a.surveyed > 0 || len(a.cells) == 0), "point count")
	c.Require(!slices.ContainsFunc(a.cells, func(c cell) bool { return c.Group < noGroup || c.Group >= maxCells }), "group")
}
