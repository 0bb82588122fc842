package haea

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A climber's trait is its height.
type climber = Individual[float64, float64]

// twoPeaks is highest at 0, with a lower peak at 10.
func twoPeaks(x float64) float64 { return max(2-math.Abs(x), 1-math.Abs(x-10)) }

func climbing(operators ...Operator[float64, float64]) *Evolution[float64, float64] {
	return &Evolution[float64, float64]{
		Operators: operators,
		Fitter: func(child, parent *climber) bool {
			child.Traits = twoPeaks(child.Genes[0])
			return child.Traits > parent.Traits
		},
	}
}

func climbers(positions ...float64) []climber {
	var population []climber
	for _, x := range positions {
		population = append(population, climber{Genes: []float64{x}, Traits: twoPeaks(x)})
	}
	return population
}

func step(by float64) Operator[float64, float64] {
	return func(_ *rand.Rand, child []float64, parent, _ *climber) { child[0] = parent.Genes[0] + by }
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

var mutation = GaussianMutation(func(*float64) float64 { return 0.2 })

func TestCrowdingKeepsTheLowerPeak(t *testing.T) {
	evolution, rng := climbing(mutation, LinearCrossover), newRand()
	population := climbers(-1, 1, 9.5, 11)
	for range 300 {
		evolution.Generation(rng, population)
	}
	for i, peak := range []float64{0, 0, 10, 10} {
		assert.InDelta(t, peak, population[i].Genes[0], 0.1)
	}
}

func TestRatesFavourTheOperatorThatSucceeds(t *testing.T) {
	evolution, rng := climbing(step(-0.01), step(0.01), step(0)), newRand()
	population := climbers(-3, 3)
	for range 50 {
		evolution.Generation(rng, population)
	}
	left, right := population[0].Rates, population[1].Rates
	assert.Greater(t, left[1], 0.95)
	assert.Greater(t, right[0], 0.95)
	assert.InDelta(t, 1, left[0]+left[1]+left[2], 1e-12)
}

func TestPatienceRetiresAnIndividual(t *testing.T) {
	evolution, rng := climbing(step(1)), newRand()
	evolution.Patience = 3
	population, generations := climbers(-2), 0
	for evolution.Generation(rng, population) {
		generations++
	}
	assert.Equal(t, 2+3, generations, "two steps up, then three failures")
	assert.Equal(t, []float64{0}, population[0].Genes)
}

func TestMutationAddsNormalNoiseToOneGene(t *testing.T) {
	const draws = 20000
	rng, parent, child := newRand(), climber{Genes: make([]float64, 2)}, make([]float64, 2)
	var sum, squares, withinOneDeviation float64
	for range draws {
		mutation(rng, child, &parent, nil)
		require.Contains(t, child, 0.0)
		noise := child[0] + child[1]
		sum, squares = sum+noise, squares+noise*noise
		if math.Abs(noise) < 0.2 {
			withinOneDeviation++
		}
	}
	assert.InDelta(t, 0, sum/draws, 0.005)
	assert.InDelta(t, 0.2, math.Sqrt(squares/draws), 0.005)
	assert.InDelta(t, 0.683, withinOneDeviation/draws, 0.015)
}

func TestCrossoverStaysOnTheParentsHalfOfTheSegment(t *testing.T) {
	rng, child := newRand(), make([]float64, 2)
	parent, mate := climber{Genes: []float64{1, 2}}, climber{Genes: []float64{3, 6}}
	for range 100 {
		LinearCrossover(rng, child, &parent, &mate)
		assert.InDelta(t, 1.5, child[0], 0.5)
		assert.InDelta(t, 2*child[0], child[1], 1e-12)
	}
}

func TestGenerationDoesNotAllocate(t *testing.T) {
	evolution, rng, population := climbing(mutation, LinearCrossover), newRand(), climbers(1, 2, 3)
	assert.Zero(t, testing.AllocsPerRun(10, func() { evolution.Generation(rng, population) }))
}
