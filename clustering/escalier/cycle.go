package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

const (
	// leastCount is the number of points that a cell needs.
	leastCount = 5
	// maxPasses bounds the passes of a cycle, which ends once a pass adds few cells.
	maxPasses = 4
	// clonePull is how far a clone is drawn from its point back towards its parent.
	clonePull = 0.4
)

// quota is the number of points that a cell should hold. It grows with the sample, so that both the
// resolution and the evidence improve, and with the features, in which small cells resolve nothing.
func (a *Algorithm) quota() int {
	return max(16, a.root(0.38), min(3*a.features, 64))
}

// root returns a multiple of the square root of the sample's size.
func (a *Algorithm) root(times float64) int { return int(times * math.Sqrt(float64(a.sample.Len()))) }

// cycle renews the cells and their groups from the sample.
func (r run) cycle() {
	if r.sample.Len() < leastCount {
		return
	}
	r.sample.measure(r.box)
	r.surveyed = r.sample.Len()
	first, unexplored := len(r.cells) == 0, true
	for pass := 1; pass <= maxPasses; pass++ {
		r.mature()
		before := len(r.cells)
		if unexplored {
			r.explore(r.sample.Len())
			unexplored = first || len(r.cells) > 2*before
		}
		if pass < maxPasses {
			r.clone()
		}
		if len(r.cells)-before <= before/20 {
			break
		}
	}
	if len(r.cells) > 0 {
		r.link()
		if r.publish() {
			return
		}
	}
	r.embrace()
}

// embrace makes one cell of a sample in which nothing stands out.
func (r run) embrace() {
	r.centers = kernel.Sized(r.centers, r.features)
	r.sample.Get(0, r.centers)
	r.tally.reset(1, r.features)
	for i := range r.sample.Len() {
		r.tally.add(0, r.sample.Lane(i), r.centers)
	}
	r.cells, r.unrecognised = append(r.cells[:0], r.tally.cell(0, r.centers, r.box, r.sample.Len())), 0
	r.cells[0].Group = 0
}

// mature moves each cell to the mean of the points it recognises, and drops the cells that have too few
// or hold only noise. It leaves each point's cell, or -1, in r.neighbors, and the strays in r.strays.
func (r run) mature() {
	r.strays.Reset(r.features)
	if len(r.cells) == 0 {
		r.neighbors.Index = r.neighbors.Index[:0]
		for i := range r.sample.Len() {
			r.strays.AppendFrom(&r.sample.Set, i)
		}
		return
	}
	r.neighbors.Find(&r.sample.Set, r.centers)
	r.tally.reset(len(r.cells), r.features)
	owners := r.neighbors.Index
	for i, owner := range owners {
		if r.neighbors.Distance[i] <= r.cells[owner].Reach {
			r.tally.add(int(owner), r.sample.Lane(i), r.center(int(owner)))
		} else {
			owners[i] = -1
		}
	}
	places := r.cull()
	for i, owner := range owners {
		if owner >= 0 {
			owners[i] = places[owner]
		}
		if owners[i] < 0 {
			r.strays.AppendFrom(&r.sample.Set, i)
		}
	}
}

// cull replaces the cells by the fit ones of the tally, and returns the new place of each, or -1.
func (r run) cull() []int32 {
	places := make([]int32, len(r.cells))
	kept, count, lift := 0, max(leastCount, r.root(0.1)), r.leastLift()
	for i, before := range r.cells {
		if places[i] = -1; int(r.tally.counts[i]) < count {
			continue
		}
		if c := r.tally.cell(i, r.center(i), r.box, r.sample.Len()); c.Lift >= lift {
			c.Group = before.Group
			copy(r.center(kept), r.center(i))
			r.cells[kept], places[i] = c, int32(kept)
			kept++
		}
	}
	r.cells, r.centers = r.cells[:kept], r.centers[:kept*r.features]
	return places
}

// clone gives crowded cells offspring in proportion to the points they recognise (the thesis's
// equation 3.3), each between its parent and one of those points.
func (r run) clone() {
	quota := r.quota()
	unseen, wanted := make([]int, len(r.cells)), make([]int, len(r.cells))
	for i, c := range r.cells {
		if c.Spread > leastSpread {
			unseen[i], wanted[i] = int(c.Count), int(c.Count)/quota-1
		}
	}
	for i, owner := range r.neighbors.Index {
		if owner < 0 || wanted[owner] <= 0 || len(r.cells) == maxCells {
			continue
		}
		if r.random.IntN(unseen[owner]) < wanted[owner] {
			r.sample.Get(i, r.point)
			kernel.Blend(r.point, r.center(int(owner)), clonePull)
			r.centers, r.cells = append(r.centers, r.point...), append(r.cells, r.cells[owner])
			wanted[owner]--
		}
		unseen[owner]--
	}
}
