package sdstream

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
)

func TestItForgetsWhatLeftTheWindowWhileDenStreamDoesNot(t *testing.T) {
	options := denstream.Defaults()
	options.Epsilon = 0.05
	old := clustertest.Draw(1, 3000, clustertest.Blob(0.02, 0, 0))
	remembers := func(algorithm clustering.Algorithm, since int) bool {
		stream := old.Then(clustertest.Draw(2, since, clustertest.Blob(0.02, 1, 1)))
		return slices.ContainsFunc(clustertest.Learnt(t, algorithm, stream).Summarize().Prototypes,
			func(p clustering.Prototype) bool { return p.Center[0] < 0.5 })
	}
	assert.True(t, remembers(New(options, DefaultTolerance), options.Horizon-20))
	assert.False(t, remembers(New(options, DefaultTolerance), options.Horizon))
	assert.True(t, remembers(denstream.New(options), 2*options.Horizon))
}

// One micro-cluster takes every point, so it must be the newest points, and few beyond the window.
func TestTheHistogramIsSmallAndWithinItsTolerance(t *testing.T) {
	const horizon, perSize, tolerance = 700, 6, 0.2
	options := denstream.Defaults()
	options.Epsilon, options.Horizon = 100, horizon
	s := &sliding{perSize: perSize}
	s.Initialize(options, 1, clustering.Points{})
	values := clustertest.Draw(1, 20_000, clustertest.Blob(1, 50)).Points().Values
	for window := range slices.Chunk(values, 811) {
		s.Insert(clustering.Points{Values: window})
		s.expire()
		c := s.Potential.Clusters[0]
		require.GreaterOrEqual(t, c.Weight, float64(horizon))
		require.LessOrEqual(t, c.Weight, horizon*(1+tolerance))
		require.LessOrEqual(t, len(c.Age), perSize*7)

		var sum, squares float64
		for _, x := range values[s.Now-int(c.Weight) : s.Now] {
			sum, squares = sum+float64(x), squares+float64(x)*float64(x)
		}
		require.InEpsilon(t, sum/c.Weight, c.Center[0], 1e-12)
		require.InEpsilon(t, squares-sum*sum/c.Weight, c.Scatter, 1e-9)
	}
}

func TestAtCapacityItMergesBeforeItEvicts(t *testing.T) {
	options := denstream.Defaults()
	options.Epsilon, options.Reach, options.Capacity = 0.1, 3, 8
	full := func(epsilon float64) (centers []float64) {
		s := &sliding{perSize: 6}
		s.Initialize(options, 1, clustering.Points{})
		s.Insert(clustering.Points{Values: []float32{0, 10, 20, 20.5, 30, 31, 40, 50}})
		s.Tune(epsilon, options.Reach)
		s.Insert(clustering.Points{Values: []float32{60}})
		for _, c := range s.Outliers.Clusters {
			centers = append(centers, c.Center[0])
			assert.Len(t, c.Age, int(c.Weight))
		}
		return centers
	}
	assert.ElementsMatch(t, []float64{0, 10, 20.25, 30, 31, 40, 50, 60}, full(1), "the nearest pair merges")
	assert.ElementsMatch(t, []float64{10, 20, 20.5, 30, 31, 40, 50, 60}, full(0.1), "no pair fits, so the stalest goes")
}

func TestAWrongToleranceIsNamed(t *testing.T) {
	_, err := clustering.New(New(Defaults(), 0), 1, clustering.Options{})
	assert.ErrorContains(t, err, "tolerance")
}
