package escalier

import (
	"math"
	"math/bits"
	"slices"

	"escalier/clustering/internal/kernel"
)

// coarseStep is the step above which readings repeat by chance.
const coarseStep = 0.015

// prepare turns readings, in place, into points that are fair evidence of density.
func (r run) prepare(points []float32) []float32 {
	if slices.Min(r.steps) < coarseStep {
		points = r.repeats.thin(points, r.features)
	}
	r.dither(points)
	return points
}

// repeats finds points that occur more than once in a batch.
type repeats struct {
	// slots is a hash table of the distinct points, and turns says which occurrence each point is.
	slots []slot
	turns []int32
}

type slot struct {
	hash  uint32
	count int32
}

// thin undoes the repetition of readings, in place. If most distinct points come n times, as from a
// logger that polls faster than its sensors measure, they are no more evidence than single points,
// and only every nth occurrence is kept.
func (r *repeats) thin(points []float32, features int) []float32 {
	rows := len(points) / features
	r.slots, r.turns = kernel.Sized(r.slots, 2<<bits.Len(uint(rows))), kernel.Sized(r.turns, rows)
	clear(r.slots)
	distinct := 0
	for i := range r.turns {
		s := r.find(points[i*features:][:features])
		if r.turns[i] = s.count; s.count == 0 {
			distinct++
		}
		s.count++
	}
	if 4*distinct > 3*rows || distinct < 16 {
		return points
	}
	period := r.usualCount(distinct, rows)
	kept := points[:0]
	for i, turn := range r.turns {
		if turn%period == 0 {
			kept = append(kept, points[i*features:][:features]...)
		}
	}
	return kept
}

func (r *repeats) find(point []float32) *slot {
	var sum uint64
	for _, x := range point {
		sum = bits.RotateLeft64(sum, 23) + uint64(math.Float32bits(x))
	}
	sum *= 0x9e3779b97f4a7c15
	hash := uint32(sum >> 32)
	for i := int(hash >> 8); ; i++ {
		if s := &r.slots[i&(len(r.slots)-1)]; s.count == 0 || s.hash == hash {
			s.hash = hash
			return s
		}
	}
}

// usualCount returns how often a distinct point occurs, at the upper quartile.
func (r *repeats) usualCount(distinct, rows int) int32 {
	reaching := make([]int, rows+1)
	for _, turn := range r.turns {
		reaching[turn]++
	}
	count := int32(1)
	for 4*reaching[count] > distinct {
		count++
	}
	return count
}

// dither spreads quantised values over their step, or each possible value would be a cluster.
func (r run) dither(points []float32) {
	for f, step := range r.steps {
		for i := f; step > 0 && i < len(points); i += r.features {
			points[i] += float32(step * float32(r.random.Float64()-0.5))
		}
	}
}
