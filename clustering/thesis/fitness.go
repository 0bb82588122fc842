package thesis

import (
	"math"

	"escalier/clustering/internal/kernel"
)

// A density describes what lies around an individual's centre.
type density struct {
	// Variance is the scale σ².
	Variance float64
	// Weight is Σw over the window and the memory, and Scatter is Σw·d².
	Weight, Scatter float64
}

// fitness is equation 3.4.
func (d *density) fitness() float64 { return d.Weight / d.Variance }

// evaluate weighs what the individual recognises at its present variance (3.5): window points
// count one each, and prototypes count for the points that they summarise.
func (a *Algorithm) evaluate(candidate *individual) {
	limit := float64(a.reach * candidate.Traits.Variance)
	a.distances = a.window.Distances(candidate.Genes, a.distances)
	weight, scatter := within(a.distances, float32(limit))

	radius, span := math.Sqrt(limit), math.Sqrt(a.reach)
	for i := range a.memory {
		prototype := &a.memory[i]
		squared := float64(kernel.Distance(candidate.Genes, prototype.Genes))
		distance, deviation := math.Sqrt(squared), math.Sqrt(prototype.Traits.Variance)
		if share := overlap((distance-radius)/deviation, (distance+radius)/deviation, span); share > 0 {
			inherited := float64(share * prototype.Traits.Weight)
			weight += inherited
			scatter += float64(inherited * min(squared+prototype.Traits.Variance, limit)) // 3.7
		}
	}
	candidate.Traits.Weight, candidate.Traits.Scatter = weight, scatter
}

// within counts and sums the values below limit.
func within(values []float32, limit float32) (count, sum float64) {
	for _, value := range values {
		if value < limit {
			count++
			sum += float64(value)
		}
	}
	return count, sum
}

// overlap returns the share of a standard normal, truncated to ±span, that lies in [low, high].
func overlap(low, high, span float64) float64 {
	low, high = max(low, -span), min(high, span)
	if low >= high {
		return 0
	}
	return (bell(high) - bell(low)) / (2 * bell(span))
}

// bell integrates exp(−x²/2) from 0 to a small z, by its Taylor series: math.Erf's last bits
// depend on the processor.
func bell(z float64) float64 {
	sum, term, ratio := z, z, -z*z/2
	for n := 1.0; math.Abs(term) > 1e-7; n++ {
		term *= ratio / n
		sum += term / (n + n + 1)
	}
	return sum
}

// adaptVariance takes one step of the hill climbing on σ² (3.6).
func (a *Algorithm) adaptVariance(candidate *individual) {
	traits := &candidate.Traits
	if traits.Weight == 0 {
		return
	}
	if variance := a.bounded(traits.Scatter / traits.Weight); variance != traits.Variance {
		traits.Variance = variance
		a.evaluate(candidate)
	}
}

func (a *Algorithm) bounded(variance float64) float64 {
	return min(max(variance, a.options.MinVariance*a.extent), a.options.MaxVariance*a.extent)
}
