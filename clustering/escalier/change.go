package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

var (
	// driftScore and surgeScore are the normal deviates at which a change is believed.
	driftScore, surgeScore = 4.0, 6.0
	// driftMemory is the number of points kept, divided by the divergence of a drifting stream.
	driftMemory = 40.0
	leastMemory = 1000.0
	newScore    = 4.5
	newcomer    = 20.0
)

// compare tests a batch against the cells. It returns how many earlier points to keep, and whether the
// stream changed: by drifting, by crowding into one cell, or by forming a niche that no cell knows.
func (r run) compare(batch *kernel.Set) (keep int, changed bool) {
	if len(r.cells) == 0 {
		return r.sample.Len(), true
	}
	rows := batch.Len()
	counts := r.recognise(batch)

	divergence, surge := r.divergence(counts, rows)
	if divergence > 0 {
		keep = int(min(driftMemory/divergence, float64(r.sample.Len()*2/3)))
		return max(keep, int(leastMemory)-rows), true
	}
	if surge || r.findNewcomer(batch) {
		return max(rows, int(leastMemory)), true
	}
	return r.sample.Len(), false
}

// recognise counts the points that each cell recognises, and leaves the others in r.strays.
func (r run) recognise(points *kernel.Set) []int32 {
	r.rivals.Find(points, r.centers)
	r.strays.Reset(r.features)
	counts := make([]int32, len(r.cells))
	for i, match := range r.rivals.First {
		if match.Distance() <= r.cells[match.Index()].Reach {
			counts[match.Index()]++
		} else {
			r.strays.AppendFrom(points, i)
		}
	}
	return counts
}

// divergence compares the counts of a batch with those of the sample by a χ² test. It returns the
// excess of χ² per point if that is significant, and whether any one cell has far too many points.
func (r run) divergence(counts []int32, rows int) (divergence float64, surge bool) {
	earlier := r.unrecognised
	for _, c := range r.cells {
		earlier += int(c.Count)
	}
	var chi float64
	deviate := func(now, before int) float64 {
		z := excess(now, rows, before, earlier)
		chi += float64(z * z)
		return z
	}
	for i, c := range r.cells {
		surge = deviate(int(counts[i]), int(c.Count)) > surgeScore && counts[i] >= 15 || surge
	}
	// Cells fit the points that shaped them a little better than new ones.
	deviate(r.strays.Len(), max(r.unrecognised, min(r.unrecognised+earlier/30, r.strays.Len()*earlier/rows)))
	bins := float64(len(r.cells))
	if chi-bins < driftScore*math.Sqrt(2*bins)+10 {
		return 0, surge
	}
	return (chi - bins) / (float64(rows) * float64(earlier) / float64(rows+earlier)), surge
}

// excess returns, as a normal deviate, by how much the share of one count exceeds that of another.
func excess(now, rows, before, earlier int) float64 {
	share, total := float64(rows)/float64(rows+earlier), float64(now+before)
	return (float64(now) - float64(share*total)) / math.Sqrt(max(total, 1)*share*(1-share))
}

// findNewcomer searches a batch's strays, and reports whether they hold a niche that is no accident:
// it stands out from the noise and, unless the batch is the sample, from the sample.
func (r run) findNewcomer(batch *kernel.Set) bool {
	known, rows := len(r.cells), batch.Len()
	r.explore(rows)
	for i := known; i < len(r.cells); i++ {
		c := r.cells[i]
		now := r.ball.Around(batch, r.center(i)).Count(2 * c.Spread)
		before := r.ball.Around(&r.sample.Set, r.center(i)).Count(2 * c.Spread)
		if batch == &r.sample.Set && c.surprise(r.noise) >= newcomer || excess(now, rows, before, r.sample.Len()) > newScore {
			return true
		}
	}
	r.cells, r.centers = r.cells[:known], r.centers[:known*r.features]
	return false
}
