// Package escalier is the default algorithm: ESCALIER, reworked to need no parameter.
//
// It keeps a sample of recent points, which shrinks when the stream changes, and covers the dense part
// of that sample with small cells. Evolution finds cells where points are not yet recognised, crowded
// cells are cloned, and neighbouring cells form one cluster unless the points between them are
// significantly scarce.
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

var (
	// windowRows is the number of points taken from a window, unless it is very large.
	windowRows = 2048.0
)

// Algorithm implements clustering.Algorithm.
type Algorithm struct {
	features int
	random   random.Source
	sample   sample
	// pending holds the points that wait to join the sample, and steps their latest Points.Steps.
	pending, steps []float32

	// centers holds the centre of each cell, row by row.
	centers []float32
	cells   []cell
	// unrecognised counts the sampled points that no cell recognised in the last cycle.
	unrecognised int
	// fresh counts the points that joined the sample since then.
	fresh int
	// age counts those that it has held since the stream last changed.
	age int
	// box holds the squared width of the sample in each feature.
	box []side
	// noise is the lift of the background.
	noise float32
	// lingering is the share of the newest points that lay in the cell of the point before them.
	lingering float32
}

// scratch is working memory, shared by all models so that each of them stays small.
type scratch struct {
	batch, strays kernel.Set
	rivals        kernel.Rivals
	ball          kernel.Ball
	point         []float32
	tally         tally
	search        search
	linking
	repeats repeats
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A run is an Algorithm at work.
type run struct {
	*Algorithm
	*scratch
	rng *rand.Rand
}

// New returns the algorithm, to be passed to clustering.New.
func New() *Algorithm { return new(Algorithm) }

// Start implements clustering.Algorithm.
func (a *Algorithm) Start(stream clustering.Stream) error {
	*a = Algorithm{
		features: stream.Features,
		random:   random.Source(stream.Seed),
		sample:   newSample(stream),
		steps:    make([]float32, stream.Features),
		noise:    1,
		box:      make([]side, stream.Features),
	}
	return nil
}

// Learn implements clustering.Algorithm.
func (a *Algorithm) Learn(points clustering.Points) {
	rows := len(points.Values) / a.features
	if wanted := min(max(int(windowRows), rows/8), a.sample.capacity); wanted >= rows {
		a.pending = append(a.pending, points.Values...)
	} else {
		for i := range a.random.Spread(rows, wanted) {
			a.pending = append(a.pending, points.Values[i*a.features:][:a.features]...)
		}
	}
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
				Center: a.center(i), Radius: c.radius(), Weight: float32(c.Count), Group: int(c.Group),
			})
		}
	}
	if a.lingering > float32(lingerAbove) {
		summary.Resolution = float32(lingerGap) * sqrt(float32(a.features))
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
	if r.pending = r.pending[:0]; r.sample.compact() {
		r.pending = nil
	}
	if changed || r.due() {
		r.cycle()
		r.fresh = 0
	}
}

// due reports whether to renew the cells of a stream that shows no change. That is worthwhile while the
// sample grows. Later it would only trade one chance result for another, unless a whole new sample
// shows a change too slight for a batch.
func (r run) due() bool {
	if !r.settled() {
		return r.fresh >= r.age/int(dueShare)
	}
	if r.fresh < r.sample.capacity {
		return false
	}
	r.fresh = 0
	_, changed := r.compare(&r.sample.Set)
	return changed
}

func (a *Algorithm) settled() bool { return a.age > 3*a.sample.capacity/2 }

var lingerAbove, lingerGap = 0.35, 0.125
var dueShare = 8.0

// Rescale implements clustering.Algorithm.
func (a *Algorithm) Rescale(change clustering.Rescaling) {
	points := a.sample.newest(a.sample.Len())
	change.Apply(points)
	a.sample.replace(points)
	change.Apply(a.pending)
	change.Apply(a.centers)
	most := slices.Max(change.Factor)
	for i := range a.cells {
		a.cells[i].Reach = min(a.cells[i].Reach*most*most, 1e30)
	}
	a.sample.measure(a.box)
	a.fresh, a.age = a.sample.capacity, a.sample.Len()
}

// State implements clustering.Algorithm.
func (a *Algorithm) State(c *snapshot.Codec) {
	a.sample.state(c)
	snapshot.Slice(c, &a.centers)
	snapshot.Slice(c, &a.cells)
	snapshot.Slice(c, &a.pending)
	c.Values(a.steps, a.box, &a.unrecognised, &a.fresh, &a.age, &a.noise, &a.lingering, &a.random)
	c.Require(len(a.centers) == len(a.cells)*a.features && len(a.cells) <= maxCells, "cell count")
	c.Require(len(a.pending)%a.features == 0, "point count")
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
