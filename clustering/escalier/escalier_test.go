package escalier_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/escalier"
	"escalier/clustering/internal/random"
)

const deviation = 0.02

// blobs returns Gaussians in the unit cube that are at least eight deviations apart.
func blobs(seed uint64, count, features int) (shapes []clustertest.Shape) {
	rng := random.Source(seed)
	var centers [][]float64
	for len(centers) < count {
		center := make([]float64, features)
		for f := range center {
			center[f] = 0.1 + 0.8*rng.Float64()
		}
		if slices.ContainsFunc(centers, func(other []float64) bool { return distance(center, other) < 8*deviation }) {
			centers, shapes = nil, nil
			continue
		}
		centers, shapes = append(centers, center), append(shapes, clustertest.Blob(deviation, center...))
	}
	return shapes
}

func distance(a, b []float64) (d float64) {
	for f := range a {
		d = math.Hypot(d, a[f]-b[f])
	}
	return d
}

// sometimes draws from rare with the given probability, and else from usual.
func sometimes(share float64, rare, usual clustertest.Shape) clustertest.Shape {
	return func(rng *random.Source) []float64 {
		if rng.Float64() < share {
			return rare(rng)
		}
		return usual(rng)
	}
}

// noisy draws from any of the shapes, and a tenth of the time from the whole unit cube.
func noisy(features int, shapes ...clustertest.Shape) clustertest.Shape {
	cube := clustertest.Box(make([]float64, features), slices.Repeat([]float64{1}, features))
	return sometimes(0.1, cube, func(rng *random.Source) []float64 { return shapes[rng.IntN(len(shapes))](rng) })
}

// An event is a transition and its window, counted from 1.
type event struct {
	window int
	kind   clustering.TransitionKind
}

func eventsAfter(window int, results []clustering.Result) (events []event) {
	for i, result := range results[window:] {
		for _, transition := range result.Transitions {
			events = append(events, event{window + i + 1, transition.Kind})
		}
	}
	return events
}

func TestAStationaryStreamRaisesNoEvent(t *testing.T) {
	for _, features := range []int{1, 2, 3, 10, 50} {
		t.Run(fmt.Sprint(features, " features"), func(t *testing.T) {
			// Drawing is slower than clustering, so each window picks its points from a large pool.
			pool, rng := clustertest.Draw(1, 100_000, noisy(features, blobs(1, 4, features)...)), random.Source(1)
			model, err := clustering.New(escalier.New(), features, clustering.Options{})
			require.NoError(t, err)
			var values []float64
			for window := 1; window <= 503; window++ {
				values = random.AppendRows(&rng, values[:0], pool.Values, features, 1000)
				result, err := model.Learn(clustering.Window{Values: values})
				require.NoError(t, err)
				if window > 3 {
					require.Empty(t, result.Transitions, "window %d", window)
				}
			}
			assert.Len(t, model.Clusters(), 4)
		})
	}
}

func TestAClusterOfFivePercentIsAnnouncedSoonAfterItStartsStopsAndReturns(t *testing.T) {
	for _, features := range []int{1, 2, 10, 50} {
		for seed := range uint64(2) {
			shapes := blobs(seed, 4, features)
			without := noisy(features, shapes[:3]...)
			with := sometimes(0.05, shapes[3], without)
			stream := clustertest.Draw(1, 15_000, without).Then(clustertest.Draw(2, 8000, with)).
				Then(clustertest.Draw(3, 8000, without)).Then(clustertest.Draw(4, 3000, with))
			events := eventsAfter(3, clustertest.Learn(t, escalier.New(), stream, 1000))
			require.Len(t, events, 3, "%d features, seed %d", features, seed)
			for i, latest := range []event{{18, clustering.Appeared}, {28, clustering.Disappeared}, {34, clustering.Returned}} {
				assert.Equal(t, latest.kind, events[i].kind, "%d features, seed %d", features, seed)
				assert.LessOrEqual(t, events[i].window, latest.window, "%d features, seed %d", features, seed)
			}
		}
	}
}

func TestAClusterOfTwoPercentIsFound(t *testing.T) {
	for _, features := range []int{2, 10, 50} {
		shapes := blobs(1, 4, features)
		stream := clustertest.Draw(1, 5000, sometimes(0.02, shapes[3], noisy(features, shapes[:3]...)))
		assert.Len(t, clustertest.Learn(t, escalier.New(), stream, 1000)[4].Clusters, 4, "%d features", features)
	}
}

func TestOneGaussianIsSeldomSplitEvenInTheFirstWindow(t *testing.T) {
	split := 0
	for seed := range uint64(100) {
		results := clustertest.Learn(t, escalier.New(), clustertest.Draw(seed, 1000, clustertest.Blob(1, 0, 0)), 1000)
		split += len(results[0].Clusters) - 1
	}
	assert.LessOrEqual(t, split, 5)
}

func TestADividingClusterSplitsAndConvergingOnesMerge(t *testing.T) {
	for kind, apart := range map[clustering.TransitionKind]func(progress float64) float64{
		clustering.Split:  func(progress float64) float64 { return progress },
		clustering.Merged: func(progress float64) float64 { return 1 - progress },
	} {
		stream := clustertest.Draw(1, 30_000, clustertest.Blob(1, 0, 0), clustertest.Blob(1, 0, 0), clustertest.Blob(1, 0, 20))
		stream = stream.Map(func(row, f int, x float64) float64 {
			progress := min(max(float64(row-10_000)/10_000, 0), 1)
			return x + float64(1-f)*[]float64{-7, 7, 20}[stream.Shapes[row]]*[]float64{apart(progress), apart(progress), 1}[stream.Shapes[row]]
		})
		events := slices.DeleteFunc(eventsAfter(3, clustertest.Learn(t, escalier.New(), stream, 1000)),
			func(e event) bool { return e.kind == clustering.Moved })
		require.Len(t, events, 1, "%s: %v", kind, events)
		assert.Equal(t, kind, events[0].kind)
	}
}

func TestAwkwardStreamsAreSeparated(t *testing.T) {
	plain := clustertest.Draw(1, 10_000, blobs(2, 4, 2)...)
	rng := random.Source(1)
	widened := func(features int, value func() float64) (shapes []clustertest.Shape) {
		for _, blob := range blobs(2, 4, 2) {
			shapes = append(shapes, func(rng *random.Source) []float64 {
				point := blob(rng)
				for range features {
					point = append(point, value())
				}
				return point
			})
		}
		return shapes
	}
	repeated := plain.Map(func(row, f int, _ float64) float64 { return plain.Values[row/8*2+f] })
	repeated.Shapes = make([]int, len(plain.Shapes))
	for row := range repeated.Shapes {
		repeated.Shapes[row] = plain.Shapes[row/8]
	}
	for name, stream := range map[string]clustertest.Stream{
		"eight irrelevant features": clustertest.Draw(1, 10_000, widened(8, rng.Float64)...),
		"a stuck feature":           clustertest.Draw(1, 10_000, widened(1, func() float64 { return 3.3 })...),
		"quantised readings":        plain.Map(func(_, _ int, x float64) float64 { return math.Round(x / deviation) }),
		"a feature of few steps":    clustertest.Draw(1, 10_000, widened(1, func() float64 { return math.Round(0.7 * rng.Normal()) })...),
		"a feature that explodes":   plain.Then(plain.Map(func(_, f int, x float64) float64 { return []float64{5000 + 100*x, x}[f] })),
		"repeated readings":         repeated,
		"missing values": clustertest.Draw(1, 10_000, blobs(2, 4, 5)...).Map(func(_, _ int, x float64) float64 {
			return []float64{x, math.NaN()}[rng.IntN(7)/6]
		}),
		"faults from the start": clustertest.Draw(1, 10_000, append(blobs(2, 4, 2), clustertest.Blob(deviation, 122, 0.5))...),
		"rings and a blob":      clustertest.Draw(1, 10_000, clustertest.Ring(0.08, 1), clustertest.Ring(0.08, 2), clustertest.Blob(0.2, 3.5, 0)),
		"very different widths": clustertest.Draw(1, 10_000, clustertest.Blob(0.05, 0, 0), clustertest.Blob(0.3, 2, 0), clustertest.Blob(1, 5, 4)),
		"forty clusters":        clustertest.Draw(1, 10_000, blobs(2, 40, 8)...),
		"128 features":          clustertest.Draw(1, 3000, blobs(2, 4, 128)...),
	} {
		t.Run(name, func(t *testing.T) {
			results := clustertest.Learn(t, escalier.New(), stream, 1000)
			clustertest.RequireSeparated(t, stream, results)
			assert.Len(t, results[len(results)-1].Clusters, slices.Max(stream.Shapes)+1)
		})
	}
}

func TestTightClustersStandApartFromABroadOneAroundThem(t *testing.T) {
	broad := clustertest.Blob(1, 0, 0)
	stream := clustertest.Draw(1, 10_000, clustertest.Blob(0.05, 2, 0), clustertest.Blob(0.05, -1, 1.5), broad, broad, broad)
	owners, _ := clustertest.Owners(stream, clustertest.Learn(t, escalier.New(), stream, 1000))
	assert.ElementsMatch(t, []clustering.ClusterID{1, 2, 3}, owners[:3])
}

func TestAnyWindowSizeFindsTheSameClusters(t *testing.T) {
	shape := noisy(3, blobs(1, 5, 3)...)
	for window, rows := range map[int]int{10: 20_000, 60: 20_000, 10_000: 20_000, 1_000_000: 1_000_000} {
		results := clustertest.Learn(t, escalier.New(), clustertest.Draw(1, rows, shape), window)
		assert.Len(t, results[len(results)-1].Clusters, 5, "window %d", window)
		assert.Empty(t, eventsAfter(3000/window+1, results), "window %d", window)
	}
}

func TestNoiseIsFlaggedAndGoodPointsAreNot(t *testing.T) {
	for _, features := range []int{2, 10} {
		cube := clustertest.Box(make([]float64, features), slices.Repeat([]float64{1}, features))
		stream := clustertest.Draw(1, 10_000, append(slices.Repeat(blobs(1, 3, features), 3), cube)...)
		var flagged, total [2]float64
		for i, assignment := range clustertest.Learn(t, escalier.New(), stream, 5000)[1].Assignments {
			noise := stream.Shapes[5000+i] / 9
			if total[noise]++; assignment.Outlier {
				flagged[noise]++
			}
		}
		assert.Less(t, flagged[0]/total[0], 0.02)
		assert.Greater(t, flagged[1]/total[1], 0.85)
	}
}

// learnAll times a fresh model over some points, and reports records a second.
func learnAll(b *testing.B, values []float64, features, window int) {
	for b.Loop() {
		model, err := clustering.New(escalier.New(), features, clustering.Options{})
		require.NoError(b, err)
		for rows := range slices.Chunk(values, window*features) {
			if _, err := model.Learn(clustering.Window{Values: rows}); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.N*len(values)/features)/b.Elapsed().Seconds(), "records/s")
}

func BenchmarkGaussians(b *testing.B) {
	for _, c := range []struct{ features, clusters, window int }{
		{10, 5, 1000}, {100, 5, 1000}, {10, 50, 1000}, {4, 5, 10}, {4, 5, 60}, {4, 5, 1000}, {4, 5, 100_000},
	} {
		b.Run(fmt.Sprintf("features=%d/clusters=%d/window=%d", c.features, c.clusters, c.window), func(b *testing.B) {
			learnAll(b, clustertest.Draw(1, 100_000, noisy(c.features, blobs(1, c.clusters, c.features)...)).Values, c.features, c.window)
		})
	}
}
