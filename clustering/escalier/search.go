package escalier

import (
	"cmp"
	"slices"

	"escalier/clustering/internal/haea"
	"escalier/clustering/internal/kernel"
)

const (
	// A search has up to maxRounds populations, each of up to maxPopulation individuals.
	maxRounds, maxPopulation, generations = 8, 32, 3
	// nicheCount is the number of points by which an individual's density is judged,
	// and nicheRadii the radius of its niche over the radius that holds them.
	nicheCount, nicheRadii = 11, 2.2
	// An individual whose radius is roundRadii times that of the fittest waits for a later round,
	// or its niche would swallow the dense ones that this round missed.
	roundRadii = 16
)

// An individual is a centre. Its trait is the radius that holds nicheCount strays,
// which is the thesis's fitness with the count fixed: the smaller, the fitter.
type individual = haea.Individual[float32, float32]

// A search holds the memory of the evolution.
type search struct {
	evolution  haea.Evolution[float32, float32]
	population []individual
	genes      []float32
}

var operators = []haea.Operator[float32, float32]{
	haea.GaussianMutation(func(radius *float32) float32 { return kernel.Sqrt(*radius) / 2 }),
	haea.LinearCrossover[float32, float32],
}

// explore evolves centres among r.strays, out of total points, and adds a cell for each dense niche.
// An individual retires after failing for a third of the generations.
func (r run) explore(total int) {
	r.evolution.Operators, r.evolution.Fitter, r.evolution.Patience = operators, r.fitter, r.generations/3
	for range maxRounds {
		if r.strays.Len() < nicheCount {
			break
		}
		r.seed()
		for range r.generations {
			r.evolution.Generation(r.rng, r.population)
		}
		if r.extract(total) <= (len(r.population)-1)/6 {
			break
		}
	}
	r.evolution.Fitter = nil // shared memory must not keep a model alive
}

// seed makes a population of random strays.
func (r run) seed() {
	size := min(maxPopulation, r.strays.Len()/16+2)
	r.genes, r.population = kernel.Sized(r.genes, size*r.features), r.population[:0]
	radius := float32(0.01)
	for i := range r.random.Spread(r.strays.Len(), size) {
		genes := r.genes[len(r.population)*r.features:][:r.features]
		r.strays.Get(i, genes)
		radius = r.ball.Around(&r.strays, genes).Holding(nicheCount, radius/2)
		r.population = append(r.population, individual{Genes: genes, Traits: radius})
	}
}

func (r run) fitter(child, parent *individual) bool {
	ball := r.ball.Around(&r.strays, child.Genes)
	if ball.Count(0.95*parent.Traits) < nicheCount {
		return false
	}
	child.Traits = ball.Holding(nicheCount, parent.Traits)
	return true
}

// extract gives each individual, fittest first, the strays that are left in its niche. Those that get
// enough, and more than noise would give, become cells. It returns their number.
func (r run) extract(total int) (added int) {
	slices.SortStableFunc(r.population, func(a, b individual) int { return cmp.Compare(a.Traits, b.Traits) })
	lift, widest := r.leastLift(), roundRadii*r.population[len(r.population)/5].Traits
	for _, candidate := range r.population {
		if candidate.Traits > widest || len(r.cells) == maxCells {
			break
		}
		members := r.ball.Around(&r.strays, candidate.Genes).Members(nicheRadii * candidate.Traits)
		if len(members) < nicheCount {
			continue
		}
		r.tally.reset(1, r.features)
		for _, i := range members {
			r.tally.add(0, r.strays.Lane(int(i)), candidate.Genes)
		}
		if c := r.tally.cell(0, candidate.Genes, r.box, total); c.Lift >= lift {
			r.centers, r.cells = append(r.centers, candidate.Genes...), append(r.cells, c)
			for _, i := range slices.Backward(members) {
				r.strays.Remove(int(i))
			}
			added++
		}
	}
	return added
}
