package thesis

import (
	"slices"

	"escalier/clustering/internal/kernel"
)

const (
	refineRounds = 10
	// refineWeight is the least weight of window points that is trusted to move a prototype.
	refineWeight = 5
)

// moments holds a prototype's sums of w·x, w, w·d² and w·d⁴ over the points nearest to it.
type moments struct {
	position               []float64
	weight, second, fourth float64
}

// refine re-estimates each prototype's centre and variance with the maximal density estimator
// (section 2.4).
func (a *Algorithm) refine(points []float32) {
	for range refineRounds {
		for i, sums := range a.partition(points) {
			if sums.weight < refineWeight || sums.second == 0 {
				continue
			}
			for f, sum := range sums.position {
				a.memory[i].Genes[f] = float32(sum / sums.weight)
			}
			a.memory[i].Traits.Variance = a.bounded(sums.fourth / (3 * sums.second))
		}
	}
}

// partition gives each point to its nearest prototype, with the weight of equation 2.2.
func (a *Algorithm) partition(points []float32) []moments {
	centers, all := kernel.NewSet(a.features), make([]moments, len(a.memory))
	for i, prototype := range a.memory {
		centers.Append(prototype.Genes)
		all[i].position = make([]float64, a.features)
	}
	for point := range slices.Chunk(points, a.features) {
		nearest, distance := centers.Nearest(point)
		sums, squared := &all[nearest], float64(distance)
		weight := kernel.Exp(-squared / (2 * a.memory[nearest].Traits.Variance))
		for f, x := range point {
			sums.position[f] += float64(weight * float64(x))
		}
		sums.weight += weight
		sums.second += float64(weight * squared)
		sums.fourth += float64(weight * squared * squared)
	}
	return all
}
