package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

var (
	lone                                      = 0.5
	floorGrow                                 = 0.5
	wide, wideShare                           = 0.5, 0.5
	valleyZ, zGrow, faceGain, faceCap, zLeast = 2.0, 0.35, 1.0, 10.0, 0.5
	zSticky, zFull                            = 0.3, 1.0
	denseShare, gaugeProbes                   = 0.999, 6.0
)

// valley reports whether two groups both stand out above the pass between them: a ball that holds
// r.depth points at the pass must hold significantly more inside each. Within a cluster that has one
// peak no such pass exists, whatever its shape.
func (r run) valley(high, low int, pass float32) bool {
	if r.radii[low] < r.radii[high] {
		high, low = low, high
	}
	if pass <= r.radii[low] {
		return false
	}
	r.low2 = r.halfway(r.fa, r.fb).Count(pass * float32(wide))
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
	c2 := 0
	for i := range probes {
		count += r.ball.Around(&r.sample.Set, r.center(dense[(2*i+1)*len(dense)/(2*probes)])).Count(pass)
		c2 += r.ball.Count(pass * float32(wide))
	}
	return (1-wideShare)*(math.Sqrt(float64(2*count)/float64(probes))-math.Sqrt(float64(2*r.depth))) + wideShare*(math.Sqrt(float64(2*c2)/float64(probes))-math.Sqrt(float64(2*r.low2)))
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
	if border == 1 {
		needed += lone
	}
	habit := zSticky
	if r.settled() {
		habit = zFull
	}
	switch a, b := r.cells[high].Group, r.cells[low].Group; {
	case a == noGroup || b == noGroup:
	case a == b:
		needed += habit
	default:
		needed -= habit
	}
	return max(needed, zLeast+floorGrow*kernel.Log(max(1, float64(r.sample.Len())/1000)))
}
