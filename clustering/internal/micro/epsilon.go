package micro

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

var (
	K, Q, F = 10.0, 0.7, 1.0
)

const (
	probes = 128
	// coarsestStep is the widest gap between repeated values that is taken for quantisation rather
	// than for the space between clusters.
	coarsestStep = 0.06
	leastEpsilon = 1e-4
)

// estimateEpsilon
func estimateEpsilon(sample []float32, features int) float64 {
	set := kernel.NewSet(features)
	set.Append(sample)
	count := min(probes, set.Len())
	nearest := make([]float32, min(set.Len(), 1+int(K*math.Sqrt(float64(set.Len())/1000)+1)))
	var distances, radii []float32
	for probe := range count {
		distances = set.Distances(sample[probe*set.Len()/count*features:], distances)
		radius := last(distances, nearest)
		if radius == 0 {
			radius = quantum(distances)
		}
		radii = append(radii, radius)
	}
	slices.Sort(radii)
	return max(leastEpsilon, F*math.Sqrt(float64(radii[int(Q*float64(count))])))
}

// last fills nearest with the least of the distances, in order, and returns the last of those.
func last(distances, nearest []float32) float32 {
	end := len(nearest) - 1
	slices.Sort(nearest[:copy(nearest, distances)])
	for _, distance := range distances[len(nearest):] {
		if distance >= nearest[end] {
			continue
		}
		i := end
		for ; i > 0 && nearest[i-1] > distance; i-- {
			nearest[i] = nearest[i-1]
		}
		nearest[i] = distance
	}
	return nearest[end]
}

// quantum returns the least distance that is not zero, up to that of the coarsest step.
func quantum(distances []float32) float32 {
	least := float32(coarsestStep * coarsestStep)
	for _, distance := range distances {
		if distance > 0 {
			least = min(least, distance)
		}
	}
	return least
}
