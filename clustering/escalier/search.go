package escalier

import (
	"cmp"
	"slices"

	"escalier/clustering/internal/haea"
	"escalier/clustering/internal/kernel"
)

var (
	roundRange, roundStop = 16.0, 6.0
	// nicheCount is the number of points by which an individual's density is judged.
	nicheCount = 11.0
	// nicheFactor is the squared radius of its niche, in the squared radius that holds them.
	nicheFactor  = 2.2
	generations  = 3.0
	population   = 32.0
	searchRounds = 8.0
	seedShare    = 16.0
)

// An individual is a centre. Its trait is the squared radius that holds nicheCount strays,
// which is the thesis's fitness with the count fixed: the smaller, the fitter.
type individual = haea.Individual[float32, float32]

// A search holds the memory of the evolution.
type search struct {
	evolution  haea.Evolution[float32, float32]
	population []individual
	genes      []float32
}

// explore evolves centres among r.strays, out of total points, and adds a cell for each dense niche.
func (r run) explore(total int) {
	r.search.evolution.Patience = 2
	r.search.evolution.Fitter = r.fitter
	r.search.evolution.Operators = operators
	for range int(searchRounds) {
		if r.strays.Len() < int(nicheCount) {
			return
		}
		r.seed()
		for range int(generations) {
			r.search.evolution.Generation(r.rng, r.search.population)
		}
		if int(roundStop)*r.extract(total) < len(r.search.population) {
			return
		}
	}
}

var operators = []haea.Operator[float32, float32]{
	haea.GaussianMutation(func(radius *float32) float32 { return sqrt(*radius) / 2 }),
	haea.LinearCrossover[float32, float32],
}

// seed makes a population of random strays.
func (r run) seed() {
	s := &r.search
	size := min(int(population), r.strays.Len()/int(seedShare)+2)
	s.genes, s.population = kernel.Sized(s.genes, size*r.features), s.population[:0]
	guess := float32(0.01)
	for i := range r.random.Spread(r.strays.Len(), size) {
		genes := s.genes[len(s.population)*r.features:][:r.features]
		r.strays.Get(i, genes)
		guess = r.ball.Around(&r.strays, genes).Holding(int(nicheCount), guess/2)
		s.population = append(s.population, individual{Genes: genes, Traits: guess})
	}
}

func (r run) fitter(child, parent *individual) bool {
	ball := r.ball.Around(&r.strays, child.Genes)
	if ball.Count(parent.Traits*0.95) < int(nicheCount) {
		return false
	}
	child.Traits = ball.Holding(int(nicheCount), parent.Traits)
	return true
}

// extract gives each individual, fittest first, the strays that are left in its niche. Those that get
// enough, and more than noise would give, become cells. It returns their number.
func (r run) extract(total int) (added int) {
	slices.SortStableFunc(r.search.population, func(a, b individual) int { return cmp.Compare(a.Traits, b.Traits) })
	least := r.leastLift()
	widest := float32(roundRange) * r.search.population[len(r.search.population)/5].Traits
	for _, candidate := range r.search.population {
		if candidate.Traits > widest {
			break
		}
		members := r.ball.Around(&r.strays, candidate.Genes).Members(float32(nicheFactor) * candidate.Traits)
		if len(members) < int(nicheCount) || len(r.cells) == maxCells {
			continue
		}
		var t tally
		t.reset(1, r.features)
		for _, i := range members {
			t.add(0, r.strays.Lane(int(i)), candidate.Genes)
		}
		c := t.cell(0, candidate.Genes, r.box, total)
		if c.Lift < least {
			continue
		}
		r.centers, r.cells = append(r.centers, candidate.Genes...), append(r.cells, c)
		for _, i := range slices.Backward(members) {
			r.strays.Remove(int(i))
		}
		added++
	}
	return added
}
