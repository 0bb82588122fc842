package micro_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/cdenstream"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/micro"
	"escalier/clustering/internal/random"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
)

// A trial is random parameters and a random stream, in which blobs come and go amid noise.
type trial struct {
	options micro.Options
	windows []clustertest.Stream
}

func newTrial(seed uint64) trial {
	rng := random.Source(seed)
	between := func(low, high float64) float64 { return low + rng.Float64()*(high-low) }
	features := 1 + int(seed%3)
	t := trial{options: micro.Options{
		Epsilon: between(0.02, 0.03) * float64(features), Mu: between(5, 9), Beta: between(0.3, 0.7),
		Reach: between(2, 4), NeighborShare: float64(seed%2) / 3, Horizon: 150 + rng.IntN(150), Capacity: 1024,
	}}
	box := clustertest.Box(make([]float64, features), slices.Repeat([]float64{1}, features))
	shapes := []clustertest.Shape{box, box, box, box}
	for size := initPoints; len(t.windows) < 8; size = 1 + rng.IntN(200) {
		shapes[rng.IntN(3)] = clustertest.Blob(between(0.02, 0.08), box(&rng)...)
		t.windows = append(t.windows, clustertest.Draw(rng.Uint64(), size, shapes...))
	}
	return t
}

// agree checks, in several trials, that an algorithm's summary after every window is the reference's.
func agree(t *testing.T, pair func(micro.Options) (clustering.Algorithm, *reference), offline func(*reference) []*node) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			trial := newTrial(seed)
			algorithm, want := pair(trial.options)
			features, compared := trial.windows[0].Features, 0
			require.NoError(t, algorithm.Start(clustering.Stream{Features: features}))
			for _, window := range trial.windows {
				given := window.Points()
				points := make([]point, len(given.Sources))
				for i, x := range given.Values {
					p := &points[i/features]
					*p = point{append(p.at, float64(x)), want.now + i/features + 1, given.Sources[i/features]}
				}
				algorithm.Learn(given)
				want.learn(points)
				got := algorithm.Summarize().Prototypes
				requireSame(t, offline(want), got)
				compared += len(got)
			}
			require.NotZero(t, compared)
		})
	}
}

// requireSame compares centres, weights and the partition.
func requireSame(t *testing.T, want []*node, got []clustering.Prototype) {
	want = slices.DeleteFunc(want, func(n *node) bool { return n.group == 0 })
	require.Len(t, got, len(want))
	slices.SortFunc(want, func(a, b *node) int { return cmp.Compare(a.center[0], b.center[0]) })
	slices.SortFunc(got, func(a, b clustering.Prototype) int { return cmp.Compare(a.Center[0], b.Center[0]) })
	for i := range want {
		require.InDeltaSlice(t, want[i].center, got[i].Center, 1e-6)
		require.InEpsilon(t, want[i].weight, got[i].Weight, 1e-6)
		require.Equal(t,
			slices.IndexFunc(want, func(n *node) bool { return n.group == want[i].group }),
			slices.IndexFunc(got, func(p clustering.Prototype) bool { return p.Group == got[i].Group }),
			"first of the cluster of micro-cluster %d", i)
	}
}

func dbscan(r *reference) []*node {
	nodes := r.nodes()
	r.connect(nodes, func(_, _ *node) bool { return true })
	return nodes
}

func TestDenStreamAgreesWithTheReference(t *testing.T) {
	agree(t, func(o micro.Options) (clustering.Algorithm, *reference) {
		return denstream.New(o), &reference{Options: o}
	}, dbscan)
}

// With so small a tolerance no bucket is merged, and the window is exact. The error of merged
// buckets is tested in package sdstream.
func TestSDStreamAgreesWithTheReference(t *testing.T) {
	agree(t, func(o micro.Options) (clustering.Algorithm, *reference) {
		return sdstream.New(o, 0.01), &reference{Options: o, sliding: true}
	}, dbscan)
}

func TestRDenStreamAgreesWithTheReference(t *testing.T) {
	recovered := 0
	agree(t, func(o micro.Options) (clustering.Algorithm, *reference) {
		return rdenstream.New(o, 1000), &reference{Options: o}
	}, func(r *reference) []*node {
		slices.SortFunc(r.history, func(a, b *bag) int {
			return cmp.Or(a.pruned-b.pruned, cmp.Compare(r.weight(a.points), r.weight(b.points)))
		})
		r.history = slices.DeleteFunc(r.history, func(b *bag) bool {
			if r.now-b.pruned > 3*r.Horizon {
				return true
			}
			if r.absorb(b.points, true, r.Reach*r.Epsilon) == nil {
				return false
			}
			recovered++
			return true
		})
		return dbscan(r)
	})
	require.NotZero(t, recovered)
}

// claimed lists the nodes that hold more than strays of a sensor's readings, with their weight.
func claimed(r *reference, nodes []*node, sensor string) map[*node]float64 {
	weights := map[*node]float64{}
	var sum, squares float64
	for _, n := range nodes {
		if w := r.weight(slices.DeleteFunc(slices.Clone(n.points), func(p point) bool { return p.source != sensor })); w >= 0.1 {
			weights[n], sum, squares = w, sum+w, squares+w*w
		}
	}
	for n, w := range weights {
		if w < 0.2*squares/sum {
			delete(weights, n)
		}
	}
	return weights
}

func TestCDenStreamAgreesWithTheReference(t *testing.T) {
	constraints := cdenstream.Constraints{MustLink: [][2]string{{"a", "b"}}, CannotLink: [][2]string{{"b", "c"}}}
	agree(t, func(o micro.Options) (clustering.Algorithm, *reference) {
		return cdenstream.New(o, constraints), &reference{Options: o}
	}, func(r *reference) []*node {
		nodes := r.nodes()
		a, b, c := claimed(r, nodes, "a"), claimed(r, nodes, "b"), claimed(r, nodes, "c")
		isAB := func(n *node) bool { return max(a[n], b[n]) > c[n] }
		isC := func(n *node) bool { return c[n] > max(a[n], b[n]) }
		for _, n := range nodes {
			if isAB(n) {
				join(nodes, nodes[slices.IndexFunc(nodes, isAB)], n)
			}
		}
		r.connect(nodes, func(p, q *node) bool {
			both := append(together(nodes, p), together(nodes, q)...)
			return !slices.ContainsFunc(both, isAB) || !slices.ContainsFunc(both, isC)
		})
		return nodes
	})
}
