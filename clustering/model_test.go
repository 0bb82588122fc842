package clustering_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/escalier"
	"escalier/clustering/internal/random"
)

var rooms = []clustertest.Shape{clustertest.Blob(1, 10, 10), clustertest.Blob(1, 30, 10), clustertest.Blob(1, 20, 30)}

// teach returns a model that has learnt a stream in windows of 1,000, and its results.
func teach(t *testing.T, stream clustertest.Stream, options clustering.Options) (*clustering.Model, []clustering.Result) {
	model, err := clustering.New(escalier.New(), stream.Features, options)
	require.NoError(t, err)
	var results []clustering.Result
	for _, window := range stream.Windows(1000) {
		result, err := model.Learn(window)
		require.NoError(t, err)
		results = append(results, result)
	}
	return model, results
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	for want, options := range map[string]clustering.Options{
		"granularity 4":          {Granularity: 4},
		"first cluster id -1":    {FirstID: -1},
		"1 scales for 2":         {Scales: []float64{1}},
		"scale NaN of feature 1": {Scales: []float64{1, math.NaN()}},
	} {
		_, err := clustering.New(escalier.New(), 2, options)
		assert.ErrorContains(t, err, want)
	}
	_, err := clustering.New(escalier.New(), 0, clustering.Options{})
	assert.ErrorContains(t, err, "at least one feature")
}

func TestAMalformedWindowChangesNothing(t *testing.T) {
	model, _ := teach(t, clustertest.Draw(1, 1000, rooms...), clustering.Options{})
	before := model.Snapshot()
	for want, window := range map[string]clustering.Window{
		"whole rows": {Values: []float64{1, 2, 3}},
		"were seen":  {Values: []float64{1, 2}, Seen: 2},
		"2 sources":  {Values: []float64{1, 2}, Sources: []string{"a", "b"}},
	} {
		_, err := model.Learn(window)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, before, model.Snapshot())
}

func TestAModelWithoutClustersSaysWhy(t *testing.T) {
	model, results := teach(t, clustertest.Draw(1, 2, rooms...), clustering.Options{})
	assert.Contains(t, results[0].Reason, "too few points")
	assert.Equal(t, make([]clustering.Assignment, 2), results[0].Assignments)
	assert.Equal(t, clustering.Assignment{}, model.Score([]float64{1, 2}))
}

func TestClustersAreDescribedInTheirOwnUnits(t *testing.T) {
	_, results := teach(t, clustertest.Draw(1, 3000, rooms[0], rooms[0], rooms[1]), clustering.Options{})
	clusters := results[2].Clusters
	require.Len(t, clusters, 2)
	assert.InDeltaSlice(t, []float64{10, 10}, clusters[0].Center, 0.2)
	assert.InDeltaSlice(t, []float64{1, 1}, clusters[0].Spread, 0.15)
	assert.Equal(t, 1000, clusters[0].Size+clusters[1].Size)
}

func TestSeenRowsAreAssignedButNotLearnt(t *testing.T) {
	model, _ := teach(t, clustertest.Draw(1, 3000, rooms...), clustering.Options{})
	before := model.Snapshot()["algorithm"]
	result, err := model.Learn(clustering.Window{Values: clustertest.Draw(2, 1000, clustertest.Blob(1, 90, 90)).Values, Seen: 1000})
	require.NoError(t, err)
	assert.Len(t, result.Assignments, 1000)
	assert.True(t, result.Assignments[0].Outlier)
	assert.Equal(t, before, model.Snapshot()["algorithm"])
}

func TestAPointIsAssignedOnTheFeaturesThatItHas(t *testing.T) {
	model, _ := teach(t, clustertest.Draw(1, 3000, rooms...), clustering.Options{})
	for _, center := range [][]float64{{10, 10}, {30, 10}, {20, 30}} {
		partial := model.Score([]float64{center[0], math.NaN()})
		assert.Equal(t, model.Score(center).Cluster, partial.Cluster)
		assert.False(t, partial.Outlier)
	}
	assert.True(t, model.Score([]float64{math.NaN(), 70}).Outlier)
}

func TestAFeatureThatWasNeverSeenHasNoCentre(t *testing.T) {
	stream := clustertest.Draw(1, 2000, rooms[:2]...).Map(func(_, f int, x float64) float64 { return []float64{x, math.NaN()}[f] })
	_, results := teach(t, stream, clustering.Options{})
	require.Len(t, results[1].Clusters, 2)
	assert.True(t, math.IsNaN(results[1].Clusters[0].Center[1]))
}

func TestAScaleCanHideAFeature(t *testing.T) {
	model, _ := teach(t, clustertest.Draw(1, 3000, rooms[0], clustertest.Blob(1, 10, 30)), clustering.Options{Scales: []float64{0, 1e4}})
	assert.Len(t, model.Clusters(), 1)
	assert.InDelta(t, 1e4, model.Ranges()[1].Unit, 0)
}

func TestTheFenceFollowsTheFleetButNoFault(t *testing.T) {
	const start, rows = 5000, 60_000
	ramp := func(row int) float64 { return float64(max(0, row-start)) / 1000 }
	for name, c := range map[string]struct {
		shift   func(row int) float64
		follows bool
	}{
		"most sensors jump and stay":  {func(row int) float64 { return min(ramp(row)*1e9, float64(min(row%5, 1)*55)) }, false},
		"a fifth of them drifts away": {func(row int) float64 { return ramp(row) * float64(row%5/4) }, false},
		"all of them drift":           {ramp, true},
	} {
		stream := clustertest.Draw(1, rows, clustertest.Blob(1, 0)).Map(func(row, _ int, x float64) float64 { return x + c.shift(row) })
		model, _ := teach(t, stream, clustering.Options{})
		fence := model.Ranges()[0]
		assert.Less(t, fence.Low, -5.0, name)
		if c.follows {
			assert.Greater(t, fence.High, ramp(rows), name)
		} else {
			assert.InDelta(t, 7.5, fence.High, 2.5, name)
		}
	}
	young, _ := teach(t, clustertest.Draw(1, 1000, rooms...), clustering.Options{})
	assert.True(t, math.IsInf(young.Ranges()[0].High, 1))
}

func TestChangeTellsDriftFromChance(t *testing.T) {
	stream := clustertest.Draw(1, 30_000, rooms...).Map(func(row, _ int, x float64) float64 { return x + float64(max(0, row-20_000))/1000 })
	_, results := teach(t, stream, clustering.Options{})
	for i, result := range results {
		if i > 2 && i < 20 {
			assert.Less(t, result.Change, 0.03, "window %d", i)
		} else if i > 20 {
			assert.Greater(t, result.Change, 0.2, "window %d", i)
		}
	}
}

func TestAFailedRestoreLeavesANewModel(t *testing.T) {
	model, _ := teach(t, clustertest.Draw(1, 1000, rooms...), clustering.Options{})
	other, _ := teach(t, clustertest.Draw(1, 1000, clustertest.Blob(1, 0)), clustering.Options{})
	require.ErrorContains(t, model.Restore(other.Snapshot()), "number of features")
	fresh, _ := teach(t, clustertest.Stream{Features: 2}, clustering.Options{})
	assert.Equal(t, fresh.Snapshot(), model.Snapshot())
}

func TestCompactModelsStaySmall(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	shapes := []clustertest.Shape{clustertest.Blob(1, 0, 0, 0, 0), clustertest.Blob(1, 9, 9, 0, 9), clustertest.Blob(1, 0, 9, 9, 9)}
	for rows, limit := range map[int]int{10: 4 << 10, 10_490: 100 << 10} {
		stream, models := clustertest.Draw(1, rows, shapes...), make([]*clustering.Model, 20)
		before := heap()
		for i := range models {
			models[i], _ = teach(t, stream, clustering.Options{Compact: true})
		}
		each := (heap() - before) / len(models)
		t.Logf("%d bytes after %d rows", each, rows)
		assert.Less(t, each, limit)
		runtime.KeepAlive(stream)
		runtime.KeepAlive(models)
	}
}

// FuzzAnyStream makes a stream of awkward pieces from a seed. The model must stay consistent with its
// transitions, and a restored twin must agree with it.
func FuzzAnyStream(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		rng := random.Source(seed)
		features := 1 + rng.IntN(6)
		options := clustering.Options{Seed: seed, Granularity: rng.IntN(7) - 3, Compact: rng.IntN(2) == 0}
		model, _ := teach(t, clustertest.Stream{Features: features}, options)
		live := []clustering.ClusterID{}
		for range 25 {
			twin, _ := teach(t, clustertest.Stream{Features: features}, options)
			require.NoError(t, twin.Restore(model.Snapshot()))
			window := clustering.Window{Values: awkward(&rng, features)}
			result, err := model.Learn(window)
			require.NoError(t, err)
			_, err = twin.Learn(window)
			require.NoError(t, err)
			require.Equal(t, model.Snapshot(), twin.Snapshot())

			live = replay(t, live, result.Transitions)
			require.Len(t, result.Clusters, len(live))
			for i, cluster := range result.Clusters {
				require.Equal(t, live[i], cluster.ID)
				require.False(t, slices.ContainsFunc(slices.Concat(cluster.Center, cluster.Spread), func(x float64) bool { return math.IsInf(x, 0) }))
			}
			require.False(t, slices.ContainsFunc(result.Assignments, func(a clustering.Assignment) bool {
				return len(live) > 0 && !slices.Contains(live, a.Cluster) || !(a.Score <= math.MaxFloat32)
			}))
		}
	})
}

// awkward returns a window of a few clumps of any size, which may be quantised, incomplete or extreme.
func awkward(rng *random.Source, features int) []float64 {
	pick := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	values := make([]float64, int(pick(0, 1, 7, 40, 300, 1200, 2500))*features)
	spread, clumps, step := pick(0, 1e-9, 0.02, 0.02, 0.3, 1e6), 1+rng.IntN(12), pick(0, 0, 0, 0.1)
	odd, oddShare := pick(math.NaN(), math.Inf(1), -math.MaxFloat64, 1e30, 1e-300), pick(0, 0, 0, 0.01, 0.5, 1)
	for point := range slices.Chunk(values, features) {
		clump := rng.IntN(clumps)
		for f := range point {
			if point[f] = math.Sin(float64(clump*(f+2))) + spread*rng.Normal(); step > 0 {
				point[f] = math.Round(point[f]/step) * step
			}
			if rng.Float64() < oddShare {
				point[f] = odd
			}
		}
	}
	return values
}

// replay applies transitions, each of which must make sense, to the sorted ids of the live clusters.
func replay(t *testing.T, live []clustering.ClusterID, transitions []clustering.Transition) []clustering.ClusterID {
	for _, transition := range transitions {
		removed, added := transition.Parents, transition.Children
		subject := []clustering.ClusterID{transition.Cluster.ID}
		switch transition.Kind {
		case clustering.Appeared, clustering.Returned:
			added = subject
		case clustering.Disappeared:
			removed = subject
		case clustering.Moved:
			removed, added = subject, subject
		}
		require.Subset(t, live, removed)
		live = slices.DeleteFunc(live, func(id clustering.ClusterID) bool { return slices.Contains(removed, id) })
		for _, id := range added {
			require.NotContains(t, live, id)
			live = append(live, id)
		}
	}
	slices.Sort(live)
	return live
}
