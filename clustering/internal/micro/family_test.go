package micro_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/cdenstream"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/micro"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
	"escalier/clustering/snapshot"
)

// A member is an algorithm of the family, with its default options.
type member struct {
	name    string
	options micro.Options
	with    func(micro.Options) clustering.Algorithm
}

func (m member) fresh() clustering.Algorithm { return m.with(m.options) }

var family = []member{
	{"denstream", denstream.Defaults(), denstream.New},
	{"sdstream", sdstream.Defaults(), func(o micro.Options) clustering.Algorithm { return sdstream.New(o, sdstream.DefaultTolerance) }},
	{"rdenstream", denstream.Defaults(), func(o micro.Options) clustering.Algorithm { return rdenstream.New(o, rdenstream.DefaultHistory) }},
	{"cdenstream", denstream.Defaults(), func(o micro.Options) clustering.Algorithm {
		return cdenstream.New(o, cdenstream.Constraints{CannotLink: [][2]string{{"a", "b"}}})
	}},
}

func forEach(t *testing.T, test func(*testing.T, member)) {
	for _, m := range family {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

func cube(features int) clustertest.Shape {
	return clustertest.Box(make([]float64, features), slices.Repeat([]float64{1}, features))
}

func TestEpsilonIsEstimatedForAwkwardData(t *testing.T) {
	blob := func(features int, at float64) clustertest.Shape {
		return clustertest.Blob(1, slices.Repeat([]float64{at}, features)...)
	}
	streams := map[string]clustertest.Stream{
		"200 features": clustertest.Draw(1, 2000, blob(200, 0), blob(200, 8)),
		"whole numbers": clustertest.Draw(1, 3000, blob(2, 0), blob(2, 15)).
			Map(func(_, _ int, x float64) float64 { return math.Round(x) }),
		"two values": clustertest.Draw(1, 3000, clustertest.Blob(0, 0), clustertest.Blob(0, 1)),
	}
	forEach(t, func(t *testing.T, m member) {
		for name, stream := range streams {
			t.Run(name, func(t *testing.T) {
				clustertest.RequireSeparated(t, stream, clustertest.Learn(t, m.fresh(), stream, 1000))
			})
		}
	})
}

func TestAStationaryStreamRaisesNoEvent(t *testing.T) {
	forEach(t, func(t *testing.T, m member) {
		for _, features := range []int{1, 2, 10, 50} {
			// Two Gaussians 12 deviations apart, in a tenth of noise.
			far := slices.Repeat([]float64{12 / math.Sqrt(float64(features))}, features)
			shapes := slices.Repeat([]clustertest.Shape{clustertest.Blob(1, make([]float64, features)...), clustertest.Blob(1, far...)}, 5)
			shapes = append(shapes, clustertest.Box(slices.Repeat([]float64{-5}, features), slices.Repeat([]float64{15}, features)))
			results := clustertest.Learn(t, m.fresh(), clustertest.Draw(1, 5000+20_000/features, shapes...), 1000)
			assert.Len(t, results[0].Clusters, 2, "%d features", features)
			for _, result := range results[1:] {
				assert.Empty(t, result.Transitions, "%d features", features)
			}
		}
	})
}

func TestTheEdgeOfAGaussianIsNoClusterOfItsOwn(t *testing.T) {
	stream := clustertest.Draw(1, 100_000, clustertest.Blob(1, 0, 0))
	stream.Sources = make([]string, len(stream.Sources)) // no constrained sensor
	forEach(t, func(t *testing.T, m member) {
		for i, result := range clustertest.Learn(t, m.fresh(), stream, 1000) {
			require.Len(t, result.Clusters, 1, "window %d", i)
		}
	})
}

func TestTheOtherParametersFollowTheHorizon(t *testing.T) {
	blobs := []clustertest.Shape{clustertest.Blob(0.04, 0.25, 0.3), clustertest.Blob(0.04, 0.7, 0.7)}
	stream := clustertest.Draw(1, 20_000, append(slices.Repeat(blobs, 3), cube(2))...)
	forEach(t, func(t *testing.T, m member) {
		for _, m.options.Horizon = range []int{150, 20_000} {
			results := clustertest.Learn(t, m.fresh(), stream, 1000)
			assert.Len(t, results[len(results)-1].Clusters, 2, "horizon %d", m.options.Horizon)
		}
	})
}

func TestEpsilonFollowsTheStream(t *testing.T) {
	narrow := clustertest.Draw(1, 2000, clustertest.Blob(0.0001, 0, 0), clustertest.Blob(0.0001, 1, 1))
	wide := narrow.Then(clustertest.Draw(2, 8000, clustertest.Blob(0.05, 0, 0), clustertest.Blob(0.05, 1, 1)))
	forEach(t, func(t *testing.T, m member) {
		clustertest.RequireSeparated(t, wide, clustertest.Learn(t, m.fresh(), wide, 1000))
	})
}

func TestAnEmptySummarySaysWhy(t *testing.T) {
	forEach(t, func(t *testing.T, m member) {
		assert.Contains(t, clustertest.Learnt(t, m.fresh(), clustertest.Draw(1, 3, cube(2))).Summarize().Reason, "too few points")
		m.options.Epsilon = 1e-5
		assert.Contains(t, clustertest.Learnt(t, m.fresh(), clustertest.Draw(1, 1500, cube(2))).Summarize().Reason, "raise epsilon")
	})
}

func TestAWrongOptionIsNamed(t *testing.T) {
	forEach(t, func(t *testing.T, m member) {
		for name, spoil := range map[string]func(*micro.Options){
			"Epsilon":       func(o *micro.Options) { o.Epsilon = math.NaN() },
			"mu (5000)":     func(o *micro.Options) { o.Mu = 5000 },
			"beta (0.1)":    func(o *micro.Options) { o.Beta = 0.1 },
			"Reach":         func(o *micro.Options) { o.Reach = -1 },
			"NeighborShare": func(o *micro.Options) { o.NeighborShare = 2 },
			"Horizon":       func(o *micro.Options) { o.Horizon = 0 },
			"Capacity":      func(o *micro.Options) { o.Capacity = 0 },
		} {
			options := m.options
			spoil(&options)
			_, err := clustering.New(m.with(options), 2, clustering.Options{})
			assert.ErrorContains(t, err, name)
		}
	})
}

// Nothing is forgotten here but for want of room.
func TestAFullSpaceDropsNoiseAndKeepsClusters(t *testing.T) {
	stream := clustertest.Draw(1, 20_000, clustertest.Blob(0.001, 0.5, 0.5, 0.5), cube(3), cube(3), cube(3))
	forEach(t, func(t *testing.T, m member) {
		m.options.Mu, m.options.Epsilon, m.options.Horizon, m.options.Capacity = 7, 0.005, 10_000_000, 64
		algorithm := clustertest.Learnt(t, m.fresh(), stream)
		prototypes := algorithm.Summarize().Prototypes
		require.Len(t, prototypes, 1)
		assert.InEpsilon(t, 5000, prototypes[0].Weight, 0.05)
		const sample = initPoints * 3 * 4
		assert.Less(t, len(snapshot.Encode(algorithm.State)), sample+64*200)
	})
}

func TestWithoutTheirAdditionsTheOthersAreDenStream(t *testing.T) {
	stream, options := clustertest.Draw(1, 5000, clustertest.Blob(0.05, 0.3, 0.3), clustertest.Ring(0.02, 1), cube(2)), denstream.Defaults()
	want := clustertest.Learn(t, denstream.New(options), stream, 500)
	assert.Equal(t, want, clustertest.Learn(t, rdenstream.New(options, 0), stream, 500))
	assert.Equal(t, want, clustertest.Learn(t, cdenstream.New(options, cdenstream.Constraints{}), stream, 500))
}

// BenchmarkFamily learns and assigns blobs in ever new noise, after a short and after a long run.
func BenchmarkFamily(b *testing.B) {
	const window = 1000
	shapes := []clustertest.Shape{clustertest.Blob(0.03, 0.2, 0.2, 0.2, 0.2), clustertest.Blob(0.03, 0.7, 0.6, 0.5, 0.8), cube(4)}
	windows := clustertest.Draw(1, 200*window, shapes...).Windows(window)
	for _, m := range family {
		for _, age := range []int{10, 2000} {
			b.Run(fmt.Sprintf("%s/after=%d", m.name, age*window), func(b *testing.B) {
				model, err := clustering.New(m.fresh(), 4, clustering.Options{})
				require.NoError(b, err)
				for i := range age {
					_, _ = model.Learn(windows[i%len(windows)])
				}
				for i := age; b.Loop(); i++ {
					_, _ = model.Learn(windows[i%len(windows)])
				}
				b.ReportMetric(float64(b.N*window)/b.Elapsed().Seconds(), "points/s")
			})
		}
	}
}
