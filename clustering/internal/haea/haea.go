// Package haea is the evolution that both ESCALIER profiles run: Gómez's Hybrid Adaptive
// Evolutionary Algorithm, in which every individual learns its own operator rates, with
// deterministic crowding, in which a child competes only with its parent.
//
// Products are rounded before they are added, so that processors with fused multiply-add give
// the same bits as those without.
package haea

import "math/rand/v2"

// Float is the type of a gene.
type Float interface{ ~float32 | ~float64 }

// An Individual is a candidate solution. T holds whatever its fitness is judged by.
type Individual[F Float, T any] struct {
	Genes  []F
	Traits T
	Rates  Rates
	// failures counts the generations since a child last replaced this individual.
	failures int
}

// An Operator writes the genes of a child of parent. Operators of one parent ignore mate.
type Operator[F Float, T any] func(rng *rand.Rand, child []F, parent, mate *Individual[F, T])

// An Evolution improves populations. It allocates only when it meets a longer genome.
type Evolution[F Float, T any] struct {
	// Operators holds one to MaxOperators operators.
	Operators []Operator[F, T]
	// Fitter reports whether child beats parent. The child arrives with its parent's traits and
	// replaces it with whatever traits Fitter leaves.
	Fitter func(child, parent *Individual[F, T]) bool
	// Patience, if positive, retires an individual after that many failures in a row.
	Patience int

	child Individual[F, T]
}

// Breed writes a child of parent, by an operator drawn from its rates and a mate drawn from
// mates, and returns that operator's index.
func (e *Evolution[F, T]) Breed(rng *rand.Rand, child []F, parent *Individual[F, T], mates []Individual[F, T]) int {
	operator := parent.Rates.pick(rng, len(e.Operators))
	e.Operators[operator](rng, child, parent, &mates[rng.IntN(len(mates))])
	return operator
}

// Generation gives every individual one child, which replaces it if fitter. It reports whether
// any individual was still evolving.
func (e *Evolution[F, T]) Generation(rng *rand.Rand, population []Individual[F, T]) bool {
	evolving := false
	for i := range population {
		if parent := &population[i]; e.Patience <= 0 || parent.failures < e.Patience {
			e.challenge(rng, parent, population)
			evolving = true
		}
	}
	return evolving
}

func (e *Evolution[F, T]) challenge(rng *rand.Rand, parent *Individual[F, T], mates []Individual[F, T]) {
	e.child.Genes = append(e.child.Genes[:0], parent.Genes...)
	e.child.Traits = parent.Traits
	operator := e.Breed(rng, e.child.Genes, parent, mates)

	learningRate := float64(rng.Float64())
	if !e.Fitter(&e.child, parent) {
		parent.Rates.scale(operator, 1-learningRate, len(e.Operators))
		parent.failures++
		return
	}
	parent.Rates.scale(operator, 1+learningRate, len(e.Operators))
	parent.failures = 0
	copy(parent.Genes, e.child.Genes)
	parent.Traits = e.child.Traits
}
