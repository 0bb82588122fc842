package haea

import "math/rand/v2"

// GaussianMutation returns the operator that adds normal noise to one random gene. The parent's
// traits decide the noise's standard deviation.
func GaussianMutation[F Float, T any](deviation func(parent *T) F) Operator[F, T] {
	return func(rng *rand.Rand, child []F, parent, _ *Individual[F, T]) {
		copy(child, parent.Genes)
		child[rng.IntN(len(child))] += F(F(normal(rng)) * deviation(&parent.Traits)) //nolint:unconvert // It prevents fusing.
	}
}

// LinearCrossover blends parent and mate. Of the two children, a·parent + (1−a)·mate and its
// mirror image, crowding pits the closer one against the parent, so only that one is made: it
// lies at most halfway to the mate.
func LinearCrossover[F Float, T any](rng *rand.Rand, child []F, parent, mate *Individual[F, T]) {
	share := F(rng.Float64() / 2)
	for i, gene := range parent.Genes {
		child[i] = gene + F(share*(mate.Genes[i]-gene)) //nolint:unconvert // It prevents fusing.
	}
}

// normal draws a standard normal deviate as the sum of twelve uniform ones. rand.NormFloat64
// calls math.Exp and math.Log, whose last bits depend on the processor.
func normal(rng *rand.Rand) float64 {
	const terms, span = 12, 1 << 16
	sum := 0
	for range terms / 4 {
		bits := rng.Uint64()
		for range 4 {
			sum += int(bits % span)
			bits /= span
		}
	}
	return float64(sum-terms*(span-1)/2) / span
}
