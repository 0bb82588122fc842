package thesis

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
)

func started(t *testing.T, options Options, features int) *Algorithm {
	a := New(options)
	require.NoError(t, a.Start(clustering.Stream{Features: features, Seed: 1}))
	a.window.Reset(features)
	return a
}

func prototype(variance, weight float64, center ...float32) individual {
	return individual{Genes: center, Traits: density{Variance: variance, Weight: weight}}
}

// teach gives the algorithm windows of 200 points from a blob, with a tenth of noise.
func teach(a *Algorithm, windows int, x, y float64) {
	shapes := append(slices.Repeat([]clustertest.Shape{clustertest.Blob(0.02, x, y)}, 9), clustertest.Box([]float64{0, 0}, []float64{1, 1}))
	for window := range windows {
		a.evolve(clustertest.Draw(uint64(window)+uint64(1000*x), 200, shapes...).Points().Values)
	}
}

func holds(a *Algorithm, x, y float64) bool {
	return slices.ContainsFunc(a.Summarize().Prototypes, func(p clustering.Prototype) bool {
		return math.Hypot(float64(p.Center[0])-x, float64(p.Center[1])-y) < 0.02
	})
}

func TestMemoryKeepsClustersThatTheWindowLacks(t *testing.T) {
	a := started(t, Defaults(), 2)
	places := [][2]float64{{0.2, 0.2}, {0.8, 0.2}, {0.5, 0.5}, {0.3, 0.8}}
	for _, place := range places {
		teach(a, 2, place[0], place[1])
	}
	for _, place := range places {
		assert.True(t, holds(a, place[0], place[1]), "%v", place)
	}
	assert.Len(t, a.memory, len(places), "noise gives no prototype")
}

func TestForgetting(t *testing.T) {
	lasts := func(retention float64) (windows int) {
		options := Defaults()
		options.Retention, options.Generations = retention, 5
		a := started(t, options, 2)
		for teach(a, 3, 0.2, 0.2); holds(a, 0.2, 0.2) && windows < 100; windows++ {
			teach(a, 1, 0.8, 0.8)
		}
		return windows
	}
	assert.InDelta(t, 17, lasts(1), 7, "until the other cluster has outgrown it")
	assert.InDelta(t, 3, lasts(0.5), 1)
}

func TestMemoryNeverOutweighsTheStream(t *testing.T) {
	a := started(t, Defaults(), 1)
	a.memory, a.seen = []individual{prototype(0.01, 300, 0), prototype(0.01, 100, 1)}, 100
	a.forget()
	assert.Equal(t, []individual{prototype(0.01, 75, 0), prototype(0.01, 25, 1)}, a.memory)
}

func TestPopulationFollowsEquations31And33(t *testing.T) {
	options := Defaults()
	options.Population = 100
	a := started(t, options, 1)
	a.window.Append([]float32{50})
	assert.Len(t, a.populate(), 100, "the first window has no clones")

	a.memory = []individual{prototype(0.01, 300, 0), prototype(0.02, 100, 1)}
	byVariance := map[float64]int{}
	for _, member := range a.populate() {
		byVariance[member.Traits.Variance]++
	}
	assert.Equal(t, map[float64]int{options.MinVariance: 60, 0.01: 1 + 30, 0.02: 1 + 10}, byVariance)
}

func TestFitnessCountsPointsAndOverlappingPrototypes(t *testing.T) {
	a := started(t, Defaults(), 1)
	radius := float32(math.Sqrt(-2 * math.Log(0.3)))
	a.window.Append([]float32{0, 1, radius - 0.01, radius + 0.01})
	a.memory = []individual{prototype(0.01, 100, 0.5), prototype(0.01, 20, -radius), prototype(0.01, 1000, 5)}
	candidate := prototype(1, 0, 0)
	a.evaluate(&candidate)
	assert.InDelta(t, 3+100+20/2, candidate.Traits.fitness(), 1e-3)
}

func TestBellIsTheErrorFunction(t *testing.T) {
	for z := -3.7; z < 3.7; z += 0.1 {
		assert.InDelta(t, math.Sqrt(math.Pi/2)*math.Erf(z/math.Sqrt2), bell(z), 1e-7)
	}
}

func TestExtractionKeepsTheFittestOfEachNiche(t *testing.T) {
	best, rival, other, weak := prototype(0.01, 100, 0), prototype(0.01, 90, 0.3), prototype(0.01, 50, 0.4), prototype(0.01, 10, 5)
	assert.Equal(t, []individual{best, other}, started(t, Defaults(), 1).extract([]individual{weak, other, rival, best}))
}

func TestRefinementFindsTheCentre(t *testing.T) {
	a := started(t, Defaults(), 2)
	a.memory = []individual{prototype(0.002, 1, 0.55, 0.45)}
	a.refine(clustertest.Draw(1, 2000, clustertest.Blob(0.05, 0.5, 0.5)).Points().Values)
	assert.InDeltaSlice(t, []float32{0.5, 0.5}, a.memory[0].Genes, 0.01)
}

func TestVariancesFollowAWiderStream(t *testing.T) {
	stream := clustertest.Draw(1, 400, clustertest.Blob(2, 0, 0), clustertest.Blob(2, 100, 100))
	assert.Len(t, clustertest.Learnt(t, New(Defaults()), stream).Summarize().Prototypes, 2)
}

func TestAWrongOptionIsNamed(t *testing.T) {
	options := Defaults()
	options.Population, options.MaxVariance = 0, options.MinVariance/2
	_, err := clustering.New(New(options), 2, clustering.Options{})
	assert.ErrorContains(t, err, "Population")
	assert.ErrorContains(t, err, "MaxVariance")
}
