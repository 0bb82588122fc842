package micro

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

const (
	// probes is the number of sample points whose neighbourhoods are measured, and neighbors the size
	// of each in a full sample.
	probes, neighbors = 128, 25
	// ε must suit the sparsest cluster, so it follows the neighbourhood at sparseQuantile. If that is
	// more than noiseRatio times as wide as the one at denseQuantile, it is taken for noise.
	sparseQuantile, denseQuantile, noiseRatio = 0.79, 0.4, 2.8
	// coarsestStep is the widest gap between repeated values that is taken for quantisation rather
	// than for the space between clusters.
	coarsestStep = 0.06
)

// A resolution is a value for ε and one for the reach.
type resolution struct{ epsilon, reach float64 }

// The resolutions that work, with ε as a share of a neighbourhood's radius, by the local shape of the
// data. Along a line, micro-clusters lie 3.5ε apart and a single hole cuts the chain. In a plane
// they can be small and close. In many dimensions all neighbours are about equally far: a smaller ε
// would hold none of them, and the centres of a cluster's micro-clusters nearly coincide.
var (
	alongLine = resolution{0.42, 7.3}
	inPlane   = resolution{0.34, 3.3}
	inSpace   = resolution{0.75, 0.9}
)

// estimate returns the resolution that suits a sample, given row by row, when the points that are
// remembered are thinner than usual by a factor.
func estimate(sample []float32, features int, thinning float64) resolution {
	size := max(3, int(neighbors*math.Sqrt(float64(len(sample)/features)/sampleSize)))
	radii, fill := survey(sample, features, size)
	quantile := func(q float64) float64 { return radii[int(q*float64(len(radii)))] }
	radius := min(quantile(sparseQuantile), noiseRatio*quantile(denseQuantile))

	// In d dimensions, fill is d/(d+2).
	dimensions := max(1, 2*fill/(1-fill))
	// A small sample is surveyed with small neighbourhoods, which stay inside its clusters. Yet a
	// core needs as many points as ever.
	radius *= kernel.Exp(kernel.Log(thinning*neighbors/float64(size)) / dimensions)
	r := inPlane.towards(inSpace, 1-2/dimensions)
	if dimensions < 2 {
		// Squared, because edges make a flat cluster seem slightly thinner than it is.
		r = inPlane.towards(alongLine, (2-dimensions)*(2-dimensions))
	}
	return resolution{max(r.epsilon*radius, 1e-6), r.reach}
}

func (r resolution) towards(other resolution, share float64) resolution {
	return resolution{
		r.epsilon + float64(share*(other.epsilon-r.epsilon)),
		r.reach + float64(share*(other.reach-r.reach)),
	}
}

// survey returns the sorted radii of some points' neighbourhoods of a size, and their fill: the mean squared
// distance of a neighbour over that of the farthest.
func survey(sample []float32, features, size int) (radii []float64, fill float64) {
	set := kernel.NewSet(features)
	set.Append(sample)
	nearest := make([]float32, min(set.Len(), 1+size)) // the first is the point itself
	radii = make([]float64, min(probes, set.Len()))
	var distances []float32
	for probe := range radii {
		distances = set.Distances(sample[probe*set.Len()/len(radii)*features:], distances)
		least(nearest, distances)
		farthest := float64(nearest[len(nearest)-1])
		if farthest == 0 {
			farthest = step(distances)
		}
		for _, distance := range nearest[:len(nearest)-1] {
			fill += float64(distance) / farthest
		}
		radii[probe] = math.Sqrt(farthest)
	}
	slices.Sort(radii)
	return radii, fill / float64(len(radii)*max(1, len(nearest)-2))
}

// least fills nearest with the least of the distances, in order.
func least(nearest, distances []float32) {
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
}

// step returns the least squared distance that is not zero, up to that of the coarsest step.
func step(distances []float32) float64 {
	least := coarsestStep * coarsestStep
	for _, distance := range distances {
		if distance > 0 {
			least = min(least, float64(distance))
		}
	}
	return least
}
