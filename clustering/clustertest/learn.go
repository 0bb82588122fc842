package clustertest

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"escalier/clustering"
)

// Learn runs a stream through a new model, checks what must hold for every window, and returns
// the results.
func Learn(t testing.TB, algorithm clustering.Algorithm, stream Stream, window int) []clustering.Result {
	t.Helper()
	model, live := newModel(t, algorithm, stream.Features, clustering.Options{}), map[clustering.ClusterID]bool{}
	var results []clustering.Result
	for _, w := range stream.Windows(window) {
		result := learn(t, model, w)
		replay(live, result.Transitions)
		requireConsistent(t, result, slices.Sorted(maps.Keys(live)), len(w.Sources))
		results = append(results, result)
	}
	return results
}

func newModel(t testing.TB, algorithm clustering.Algorithm, features int, options clustering.Options) *clustering.Model {
	t.Helper()
	model, err := clustering.New(algorithm, features, options)
	require.NoError(t, err)
	return model
}

func learn(t testing.TB, model *clustering.Model, window clustering.Window) clustering.Result {
	t.Helper()
	result, err := model.Learn(window)
	require.NoError(t, err)
	return result
}

// replay applies transitions to the set of live clusters.
func replay(live map[clustering.ClusterID]bool, transitions []clustering.Transition) {
	for _, transition := range transitions {
		switch transition.Kind {
		case clustering.Appeared, clustering.Returned:
			live[transition.Cluster.ID] = true
		case clustering.Disappeared:
			delete(live, transition.Cluster.ID)
		}
		for _, id := range transition.Parents {
			delete(live, id)
		}
		for _, id := range transition.Children {
			live[id] = true
		}
	}
}

func requireConsistent(t testing.TB, result clustering.Result, live []clustering.ClusterID, rows int) {
	t.Helper()
	require.Len(t, result.Assignments, rows)
	sizes := map[clustering.ClusterID]int{}
	for _, assignment := range result.Assignments {
		sizes[assignment.Cluster]++
		if score := float64(assignment.Score); math.IsNaN(score) || math.IsInf(score, 0) || assignment.Outlier != (score > 1) {
			require.Failf(t, "the score does not decide on outliers", "%+v", assignment)
		}
	}
	var ids []clustering.ClusterID
	for _, cluster := range result.Clusters {
		ids, rows = append(ids, cluster.ID), rows-cluster.Size
		require.Equal(t, sizes[cluster.ID], cluster.Size)
	}
	require.Equal(t, live, ids, "the transitions reconstruct the live clusters")
	if len(ids) == 0 {
		require.NotEmpty(t, result.Reason, "an empty result says why")
	} else {
		require.Zero(t, rows, "every point is assigned")
	}
}

// Learnt returns an algorithm that has learnt a stream directly, without a Model's scaling.
func Learnt(t testing.TB, algorithm clustering.Algorithm, stream Stream) clustering.Algorithm {
	t.Helper()
	require.NoError(t, algorithm.Start(clustering.Stream{Features: stream.Features, Seed: 1}))
	algorithm.Learn(stream.Points())
	return algorithm
}

// Owners returns, for each shape, the cluster that holds most of its points in the last result,
// and the share of them that it holds.
func Owners(stream Stream, results []clustering.Result) (owners []clustering.ClusterID, shares []float64) {
	assignments := results[len(results)-1].Assignments
	shapes := stream.Shapes[len(stream.Shapes)-len(assignments):]
	for shape := range slices.Max(shapes) + 1 {
		counts, total, owner := map[clustering.ClusterID]int{}, 0, clustering.NoCluster
		for i, assignment := range assignments {
			if shapes[i] != shape {
				continue
			}
			total++
			if counts[assignment.Cluster]++; counts[assignment.Cluster] > counts[owner] {
				owner = assignment.Cluster
			}
		}
		owners, shares = append(owners, owner), append(shares, float64(counts[owner])/float64(total))
	}
	return owners, shares
}

// RequireSeparated fails unless each shape ends with nine tenths of its points in a cluster of its own.
func RequireSeparated(t testing.TB, stream Stream, results []clustering.Result) {
	t.Helper()
	owners, shares := Owners(stream, results)
	require.NotContains(t, owners, clustering.NoCluster)
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(owners))), len(owners), "shapes share clusters: %v", owners)
	require.GreaterOrEqual(t, slices.Min(shares), 0.9, "shapes are split: %v", shares)
}
