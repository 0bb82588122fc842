package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

var (
	valleyZ, zGrow, faceGain, faceCap, zLeast = 2.0, 0.4, 1.0, 10.0, 0.5
	zSticky, zFull                            = 0.3, 1.0
	denseShare, gaugeProbes                   = 0.75, 6.0
)

// valley reports whether two groups both stand out above the pass between them: a ball that holds
// r.depth points at the pass must hold significantly more inside each. Within a cluster that has one
// peak no such pass exists, whatever its shape.
func (r run) valley(high, low int, pass float32) bool {
	if pass <= r.radii[low] {
		return false
	}
	rise := r.rise(r.members[low][:1], pass)
	if rise < zLeast {
		return false
	}
	needed := r.neededRise(high, low)
	return rise >= needed && r.rise(r.members[low], pass) >= needed && r.rise(r.members[high], pass) >= needed
}

// rise returns, as a normal deviate, how many more points than at a pass lie around the denser of some cells.
func (r run) rise(cells []int, pass float32) float64 {
	dense := cells[:int(float64(len(cells))*denseShare)+1]
	probes, count := min(len(dense), int(gaugeProbes)), 0
	for i := range probes {
		count += r.ball.Around(&r.sample.Set, r.center(dense[(2*i+1)*len(dense)/(2*probes)])).Count(pass)
	}
	return math.Sqrt(float64(2*count)/float64(probes)) - math.Sqrt(float64(2*r.depth))
}

// neededRise is higher in a larger sample, which has more places for a chance dip, and lower along a
// long border, which chance would have bridged somewhere. It favours what the last cycle decided.
func (r run) neededRise(high, low int) float64 {
	border := 0
	for _, f := range r.faces {
		a, b := f.cells()
		if a, b = r.peaks[a], r.peaks[b]; a == high && b == low || a == low && b == high {
			border++
		}
	}
	needed := valleyZ + float64(zGrow*kernel.Log(float64(r.sample.Len())/1000)) -
		float64(faceGain*kernel.Log(min(float64(border), faceCap)))
	habit := zSticky
	if r.sample.Len() == r.sample.capacity {
		habit = zFull
	}
	switch a, b := r.cells[high].Group, r.cells[low].Group; {
	case a == noGroup || b == noGroup:
	case a == b:
		needed += habit
	default:
		needed -= habit
	}
	return max(needed, zLeast)
}
