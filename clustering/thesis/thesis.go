// Package thesis is ESCALIER as Veloza published it in 2013, for comparison with the default
// algorithm. Equation numbers are the thesis's; docs/thesis.md lists where it had to be interpreted.
package thesis

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"escalier/clustering"
	"escalier/clustering/internal/haea"
	"escalier/clustering/internal/kernel"
	"escalier/clustering/internal/random"
	"escalier/clustering/snapshot"
)

// maxPrototypes bounds the memory, which the thesis leaves to niche extraction alone.
const maxPrototypes = 512

type individual = haea.Individual[float32, density]

// An Algorithm evolves a population in each window and remembers the best of each niche.
type Algorithm struct {
	options  Options
	features int
	// reach is the squared distance, in variances, at which a point's weight (2.2) falls to T_w.
	reach     float64
	evolution haea.Evolution[float32, density]
	rng       *rand.Rand

	source random.Source
	// memory holds the prototypes, fittest first.
	memory []individual
	// seen is the weight of all points so far, which the prototypes together cannot exceed.
	seen float64
	// extent is the unit of the bounds on σ².
	extent float64
	// pending holds the points that no evolution has seen yet.
	pending []float32

	window    kernel.Set
	distances []float32
}

// New returns the algorithm, for clustering.New, which checks the options.
func New(options Options) *Algorithm { return &Algorithm{options: options} }

// Start implements clustering.Algorithm.
func (a *Algorithm) Start(stream clustering.Stream) error {
	if err := a.options.validate(); err != nil {
		return err
	}
	*a = Algorithm{
		options:  a.options,
		features: stream.Features,
		reach:    -2 * kernel.Log(a.options.WeightThreshold),
		extent:   1,
		source:   random.Source(stream.Seed),
	}
	a.rng = rand.New(&a.source)
	a.evolution.Operators = []haea.Operator[float32, density]{
		haea.GaussianMutation(func(parent *density) float32 { return float32(math.Sqrt(parent.Variance) / 4) }),
		haea.LinearCrossover[float32, density],
	}
	a.evolution.Fitter = func(child, parent *individual) bool {
		a.evaluate(child)
		return child.Traits.fitness() > parent.Traits.fitness()
	}
	return nil
}

// Learn leaves the work to Summarize, so that windows of a few points evolve together.
func (a *Algorithm) Learn(points clustering.Points) { a.pending = append(a.pending, points.Values...) }

// evolve runs the thesis's Algorithm 3 on one window.
func (a *Algorithm) evolve(points []float32) {
	a.window.Reset(a.features)
	a.window.Append(points)
	a.stretch(points)
	a.forget()

	population := a.populate()
	for i := range population {
		a.evaluate(&population[i])
	}
	for range a.options.Generations {
		a.evolution.Generation(a.rng, population)
		for i := range population {
			a.adaptVariance(&population[i])
		}
	}
	a.memory = a.extract(population)
	if a.options.Refine {
		a.refine(points)
	}
}

// forget ages the memory. Overlapping prototypes count each other's weight in every window, so it
// would grow exponentially if it were not held to the points really seen.
func (a *Algorithm) forget() {
	factor := a.options.Retention
	if remembered := a.remembered(); remembered > a.seen {
		factor *= a.seen / remembered
	}
	for i := range a.memory {
		a.memory[i].Traits.Weight *= factor
	}
	a.seen = float64(a.seen*a.options.Retention) + float64(a.window.Len())
}

func (a *Algorithm) remembered() (weight float64) {
	for i := range a.memory {
		weight += a.memory[i].Traits.Weight
	}
	return weight
}

// populate joins the prototypes, their clones and a sample of the window (3.1). Each prototype is
// cloned in proportion to the points that it has recognised (3.3).
func (a *Algorithm) populate() []individual {
	var population []individual
	sampled, clones, remembered := a.options.Population, 0, a.remembered()
	if remembered > 0 {
		clones = int(float64(sampled) * a.options.CloneShare)
	}
	for i := range a.memory {
		prototype := &a.memory[i]
		population = append(population, copyOf(prototype))
		if clones == 0 {
			continue
		}
		for range int(math.Round(prototype.Traits.Weight / remembered * float64(clones))) {
			clone := copyOf(prototype)
			a.evolution.Breed(a.rng, clone.Genes, prototype, a.memory)
			population = append(population, clone)
		}
	}
	for range sampled - clones {
		center := make([]float32, a.features)
		a.window.Get(a.rng.IntN(a.window.Len()), center)
		population = append(population, individual{Genes: center, Traits: density{Variance: a.bounded(0)}})
	}
	return population
}

func copyOf(prototype *individual) individual {
	return individual{Genes: slices.Clone(prototype.Genes), Traits: prototype.Traits, Rates: prototype.Rates}
}

// extract keeps the individuals whose fitness reaches f_ext, one for each niche (2.5).
func (a *Algorithm) extract(population []individual) []individual {
	slices.SortStableFunc(population, func(p, q individual) int {
		return cmp.Compare(q.Traits.fitness(), p.Traits.fitness())
	})
	var total float64
	for i := range population {
		total += population[i].Traits.fitness()
	}
	least := a.options.Extraction * total / float64(len(population))

	var kept []individual
	for _, candidate := range population {
		if len(kept) == maxPrototypes || len(kept) > 0 && candidate.Traits.fitness() <= least {
			break
		}
		sharesNiche := func(fitter individual) bool {
			niche := a.options.Niche * min(candidate.Traits.Variance, fitter.Traits.Variance)
			return float64(kernel.Distance(candidate.Genes, fitter.Genes)) < niche
		}
		if !slices.ContainsFunc(kept, sharesNiche) {
			kept = append(kept, candidate)
		}
	}
	return kept
}

// Summarize evolves the new points, and makes a cluster of each prototype, as wide as its niche.
func (a *Algorithm) Summarize() clustering.Summary {
	if len(a.pending) > 0 {
		a.evolve(a.pending)
		a.pending = a.pending[:0]
	}
	// The Model gives the reason only if no prototype draws enough points to be a cluster.
	summary := clustering.Summary{Reason: "no prototype recognises enough points: with many features, raise the least variance"}
	for i, prototype := range a.memory {
		summary.Prototypes = append(summary.Prototypes, clustering.Prototype{
			Center: prototype.Genes,
			Radius: float32(math.Sqrt(a.options.Niche * prototype.Traits.Variance)),
			Weight: float32(prototype.Traits.Weight),
			Group:  i,
		})
	}
	return summary
}

// Rescale moves the prototypes. Their variances adapt in the next window.
func (a *Algorithm) Rescale(change clustering.Rescaling) {
	change.Apply(a.pending)
	for _, prototype := range a.memory {
		change.Apply(prototype.Genes)
	}
}

// State implements clustering.Algorithm.
func (a *Algorithm) State(c *snapshot.Codec) {
	c.Values(&a.source, &a.seen, &a.extent)
	snapshot.Slice(c, &a.pending)
	c.Require(len(a.pending)%a.features == 0, "number of features")
	snapshot.Each(c, &a.memory, func(prototype *individual) {
		snapshot.Slice(c, &prototype.Genes)
		c.Values(&prototype.Traits, &prototype.Rates)
		c.Require(len(prototype.Genes) == a.features, "number of features")
		c.Require(prototype.Traits.Variance > 0 && prototype.Traits.Weight >= 0, "prototype")
	})
}
