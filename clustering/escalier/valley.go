package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

// These are normal deviates, fitted on two-dimensional shapes with known clusters.
const (
	// A valley needs baseRise in a sample of up to 1,000, and never less than leastRise. A border of one face
	// adds chainRise, since a chain of cells has no way around a chance dip. A single cell beside a
	// large group adds lumpRise, since chance often puts a lump on a cluster's flank.
	baseRise, leastRise, chainRise, lumpRise = 1.9, 0.3, 0.35, 1.1
	// Each factor e in the sample's size adds sizeRise, and sizeFloor to the least. Each factor e in the
	// border's faces, up to longBorder, takes off borderRise.
	sizeRise, sizeFloor, borderRise, longBorder = 0.37, 0.5, 0.93, 10
	// These are added for the densest fifth of a group and for its densest cell, which are so partly by chance.
	summitRise, peakRise = 0.4, 2
	// A valley is deep if the lower peak rises by deepRise.
	deepRise = 3
	// habit favours what the last cycle decided, and settledHabit does so once the stream is settled.
	habit, settledHabit = 0.35, 1
)

// towering is the ratio of the radii at two peaks at which they are different clusters for that alone.
const towering = 25

// riseProbes bounds the number of cells that stand for a group.
const riseProbes = 6

// A pass is where two groups meet. A ball of its radius holds linking.depth points there,
// and one of half that radius holds inner points.
type pass struct {
	radius float32
	inner  int
}

// A verdict says what a pass is.
type verdict int

const (
	noValley verdict = iota
	shallowValley
	deepValley
)

// judge finds a valley if two groups both stand out above the pass between them: the same balls must hold
// significantly more inside each. A cluster with one peak has no such pass, whatever its shape.
func (r run) judge(high, low int, p pass) verdict {
	// A tight cluster on the flank of a broad one needs no dip between them.
	if r.radii[low] > towering*r.radii[high] && len(r.members[low]) >= max(4, len(r.members[high])/2) {
		return deepValley
	}
	if p.radius <= r.radii[low] {
		return noValley
	}
	peak := r.rise(r.members[low][:1], p)
	if peak < leastRise {
		return noValley
	}
	needed := r.neededRise(high, low)
	switch {
	case peak < needed || peak < needed+peakRise && (!r.standsOut(low, p, needed) || !r.standsOut(high, p, needed)):
		return noValley
	case peak < deepRise:
		return shallowValley
	}
	return deepValley
}

// standsOut reports whether a group rises enough above a pass, as a whole or at its summit.
func (r run) standsOut(peak int, p pass, needed float64) bool {
	cells := r.members[peak]
	return r.rise(cells, p) >= needed || r.rise(cells[:len(cells)/5+1], p) >= needed+summitRise
}

// rise returns, as a normal deviate, how many more points lie around some cells than at a pass.
func (r run) rise(cells []int, p pass) float64 {
	probes, outer, inner := min(len(cells), riseProbes), 0, 0
	for i := range probes {
		ball := r.index.Around(r.center(cells[(2*i+1)*len(cells)/(2*probes)]), p.radius)
		outer += ball.Count(p.radius)
		inner += ball.Count(p.radius / 2)
	}
	// The difference of the square roots of two Poisson counts has a variance of a half.
	root := func(count, of int) float64 { return math.Sqrt(float64(count) / float64(2*of)) }
	return root(outer, probes) - root(r.depth, 1) + root(inner, probes) - root(p.inner, 1)
}

// neededRise is higher in a larger sample, which has more places for a chance dip, and lower along a
// long border, which chance would have bridged somewhere.
func (r run) neededRise(high, low int) float64 {
	border := 0
	for _, f := range r.faces {
		a, b := f.cells()
		if a, b = r.peaks[a], r.peaks[b]; a == high && b == low || a == low && b == high {
			border++
		}
	}
	size := max(0, kernel.Log(float64(r.sample.Len())/1000))
	lopsided := math.Abs(1/float64(len(r.members[low])) - 1/float64(len(r.members[high])))
	needed := baseRise + float64(sizeRise*size) + float64(lumpRise*lopsided) + r.bias(high, low) -
		float64(borderRise*kernel.Log(float64(min(border, longBorder))))
	if border == 1 {
		needed += chainRise
	}
	return max(needed, leastRise+float64(sizeFloor*size))
}

// bias is positive if two cells were in one group after the last cycle, and negative if in two.
func (r run) bias(a, b int) float64 {
	bias := habit
	if r.settled() {
		bias = settledHabit
	}
	switch a, b := r.cells[a].Group, r.cells[b].Group; {
	case a == noGroup || b == noGroup:
		return 0
	case a == b:
		return bias
	}
	return -bias
}
