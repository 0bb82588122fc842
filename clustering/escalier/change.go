package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

const (
	// The normal deviates at which a drift, a crowded cell, and a new or deserted niche are believed.
	driftScore, surgeScore, nicheScore = 4, 6, 4.5
	// leastSurge is the number of points below which a crowded cell's deviate is not normal.
	leastSurge = 15
	// A drifting stream keeps driftMemory points divided by its divergence, and at least leastMemory.
	driftMemory, leastMemory = 40, 1000
)

// compare tests a batch against the cells. It returns how many earlier points to keep, and whether the
// stream changed: by drifting, by shifting its weight, or by forming a niche that no cell knows.
func (r run) compare(batch *kernel.Set) (keep int, changed bool) {
	if len(r.cells) == 0 {
		return r.sample.Len(), true
	}
	rows := batch.Len()
	counts, rest := r.recognise(batch)
	if divergence := r.divergence(counts, rest, rows); divergence > 0 {
		keep = int(min(driftMemory/divergence, float64(r.sample.Len()*2/3)))
		return max(keep, leastMemory-rows), true
	}
	if r.shifted(counts, rows) {
		return max(0, leastMemory-rows), true
	}
	if r.findNewcomer(batch) {
		return max(rows, leastMemory), true
	}
	return r.sample.Len(), false
}

// recognise counts the points that each cell recognises, and the rest. It leaves in r.strays the rest and
// the points of cells so sparse that a new cluster could hide in them.
func (r run) recognise(points *kernel.Set) (counts []int, rest int) {
	r.neighbors.Find(points, r.centers)
	r.strays.Reset(r.features)
	counts, rest = make([]int, len(r.cells)), points.Len()
	for i, owner := range r.neighbors.Index {
		c := &r.cells[owner]
		known := r.neighbors.Distance[i] <= c.Reach
		if known {
			counts[owner]++
			rest--
		}
		if !known || c.Group == noGroup || c.Lift < 1 {
			r.strays.AppendFrom(points, i)
		}
	}
	return counts, rest
}

// divergence compares the counts of a batch with those of the last cycle by a χ² test.
// It returns the excess of χ² per point if that is significant, and else zero.
func (r run) divergence(counts []int, rest, rows int) float64 {
	// Cells fit the points that shaped them a little better than new ones, so a few more strays are normal.
	usual := min(r.unrecognised+r.surveyed/30, rest*r.surveyed/rows)
	z := excess(rest, rows, max(r.unrecognised, usual), r.surveyed)
	chi := float64(z * z)
	for i, c := range r.cells {
		z = excess(counts[i], rows, int(c.Count), r.surveyed)
		chi += float64(z * z)
	}
	// The 10 allows for the long tail that χ² has with few bins.
	bins := float64(len(r.cells))
	if chi-bins < float64(driftScore*math.Sqrt(bins+bins))+10 {
		return 0
	}
	return (chi - bins) * float64(rows+r.surveyed) / float64(rows*r.surveyed)
}

// shifted reports whether a batch crowds into one cell, or deserts one cluster.
func (r run) shifted(counts []int, rows int) bool {
	var now, before [maxCells]int
	for i, c := range r.cells {
		if counts[i] >= leastSurge && excess(counts[i], rows, int(c.Count), r.surveyed) > surgeScore {
			return true
		}
		if c.Group != noGroup {
			now[c.Group] += counts[i]
			before[c.Group] += int(c.Count)
		}
	}
	for group, count := range before {
		if 2*now[group]*r.surveyed < count*rows && excess(now[group], rows, count, r.surveyed) < -nicheScore {
			return true
		}
	}
	return false
}

// excess returns, as a normal deviate, by how much now out of rows exceeds before out of earlier.
func excess(now, rows, before, earlier int) float64 {
	share, total := float64(rows)/float64(rows+earlier), float64(now+before)
	return (float64(now) - float64(share*total)) / math.Sqrt(max(total, 1)*share*(1-share))
}

// findNewcomer searches a batch's strays, and reports whether they hold a niche that is no accident:
// one that stands out from the sample or, if the batch is the sample, from the noise.
func (r run) findNewcomer(batch *kernel.Set) bool {
	known := len(r.cells)
	r.explore(batch.Len())
	for i := known; i < len(r.cells); i++ {
		c := r.cells[i]
		now := r.ball.Around(batch, r.center(i)).Count(2 * c.Spread)
		before := r.ball.Around(&r.sample.Set, r.center(i)).Count(2 * c.Spread)
		// Small counts have a long tail, and the search chose this one for being large.
		if excess(now, batch.Len(), before, r.sample.Len()) > nicheScore*(1+4/float64(now+1)) ||
			batch == &r.sample.Set && c.surprise(r.noise) >= 2*leastSurprise {
			return true
		}
	}
	r.cells, r.centers = r.cells[:known], r.centers[:known*r.features]
	return false
}
