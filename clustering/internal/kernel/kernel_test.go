package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// draw returns rows whose values are coarse for some seeds, so that distances tie.
func draw(rng *rand.Rand, rows, features int, coarse bool) []float32 {
	points := make([]float32, rows*features)
	for i := range points {
		if points[i] = float32(rng.NormFloat64()); coarse {
			points[i] = float32(math.Round(float64(points[i])))
		}
	}
	return points
}

// forSets calls check with random sets, their points row by row, and some centres.
func forSets(check func(s *Set, points [][]float32, centers []float32)) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		features, coarse := 1+rng.IntN(12), seed%3 == 0
		points := draw(rng, 1+rng.IntN(400), features, coarse)
		s := NewSet(features)
		for part := range slices.Chunk(points, features*(1+rng.IntN(70))) {
			s.Append(part)
		}
		check(&s, slices.Collect(slices.Chunk(points, features)), draw(rng, 1+rng.IntN(40), features, coarse))
	}
}

func measure(points [][]float32, center []float32) []float32 {
	distances := make([]float32, len(points))
	for i, point := range points {
		distances[i] = Distance(point, center)
	}
	return distances
}

func TestQueriesAgreeWithBruteForce(t *testing.T) {
	forSets(func(s *Set, points [][]float32, centers []float32) {
		center := centers[:s.features]
		want := measure(points, center)
		require.Equal(t, want, s.Distances(center, nil))
		index, least := s.Nearest(center)
		require.Equal(t, slices.Min(want), least)
		require.Equal(t, slices.Index(want, least), index)

		ball := new(Ball).Around(s, center)
		sorted := slices.Sorted(slices.Values(want))
		for _, k := range []int{1, 9, Lanes} {
			for _, guess := range []float32{0, 1, 1e6} {
				require.Equal(t, sorted[min(k, len(sorted))-1], ball.Holding(k, guess))
			}
		}
		var members []int32
		for i, d := range want {
			if d <= want[0] {
				members = append(members, int32(i))
			}
		}
		require.Equal(t, members, ball.Members(want[0]))
		require.Equal(t, len(members), ball.Count(want[0]))
	})
}

func TestNeighborsAndRivalsAgreeWithBruteForce(t *testing.T) {
	forSets(func(s *Set, points [][]float32, centers []float32) {
		var neighbors Neighbors
		var rivals Rivals
		neighbors.Find(s, centers)
		rivals.Find(s, centers)
		i := len(points) - 1
		want := measure(slices.Collect(slices.Chunk(centers, s.features)), points[i])
		require.Equal(t, slices.Min(want), neighbors.Distance[i])
		require.Equal(t, slices.Index(want, slices.Min(want)), int(neighbors.Index[i]))
		for rank, d := range slices.Sorted(slices.Values(want))[:min(2, len(want))] {
			match := []Match{rivals.First[i], rivals.Second[i]}[rank]
			require.InDelta(t, d, match.Distance(), float64(d)/4000)
			require.InDelta(t, d, want[match.Index()], float64(d)/4000)
		}
	})
}

func TestAnIndexAgreesWithABall(t *testing.T) {
	var index Index
	forSets(func(s *Set, points [][]float32, centers []float32) {
		var rivals Rivals
		rivals.Find(s, centers)
		index.Build(s, centers, rivals.First)
		for _, center := range points[:min(len(points), 5)] {
			ball := new(Ball).Around(s, center)
			radius := ball.Holding(9, 1)
			require.Equal(t, radius, index.Holding(center, 9, 0.01))
			require.Equal(t, ball.Count(radius), index.Around(center, radius).Count(radius))
		}
	})
}

func TestKernelsGiveTheBitsOfTheirPortableTwins(t *testing.T) {
	forSets(func(s *Set, _ [][]float32, centers []float32) {
		var index [2][Lanes]int32
		var distance [2][Lanes]float32
		nearest(s.block(0), centers, s.features, &index[0], &distance[0])
		nearestPortable(s.block(0), centers, s.features, &index[1], &distance[1])
		require.Equal(t, index[1], index[0])
		require.Equal(t, distance[1], distance[0])

		var matches [2][2][Lanes]Match
		nearestTwo(s.block(0), centers, s.features, &matches[0][0], &matches[0][1])
		nearestTwoPortable(s.block(0), centers, s.features, &matches[1][0], &matches[1][1])
		require.Equal(t, matches[1], matches[0])

		count := min(s.Len(), Lanes)
		require.Equal(t, kthPortable(&distance[0], count, (count+1)/2), kth(&distance[0], count, (count+1)/2))

		centers[s.features/2] = float32(math.NaN())
		got, want := s.perLane(nil), s.perLane(nil)
		distances(s.blocks, centers[:s.features], got)
		distancesPortable(s.blocks, centers[:s.features], want)
		require.Equal(t, want, got)
		require.Equal(t, argminPortable(want), argmin(want))

		masks := [2][]uint32{make([]uint32, len(want)/Lanes), make([]uint32, len(want)/Lanes)}
		within(want, want[0], masks[0])
		withinPortable(want, want[0], masks[1])
		require.Equal(t, masks[1], masks[0])
	})
}

func TestEditsLeaveNoStrayMembers(t *testing.T) {
	forSets(func(s *Set, points [][]float32, centers []float32) {
		copied := NewSet(s.features)
		for i := range points {
			copied.AppendFrom(s, i)
		}
		for len(points) > s.Len()/3 {
			i, last := len(points)/2, len(points)-1
			copied.Remove(i)
			points[i], points = points[last], points[:last]
		}
		require.Equal(t, measure(points, centers[:s.features]), copied.Distances(centers, []float32{}))
		require.Equal(t, len(points), new(Ball).Around(&copied, centers).Count(math.MaxFloat32))
	})
}

func TestCutDropsTheOldestBlocksOfARing(t *testing.T) {
	s := NewSet(1)
	for i := range 4 * Lanes {
		s.Append([]float32{float32(i)})
	}
	s.Cut(2*Lanes+5, 10)
	require.Equal(t, 3*Lanes, s.Len())
	assert.Equal(t, []float32{3 * Lanes, 0, Lanes}, []float32{s.Lane(0)[0], s.Lane(Lanes)[0], s.Lane(2 * Lanes)[0]})
}

func TestExpAndLogAreAccurate(t *testing.T) {
	for x := -700.0; x < 700; x += 0.37 {
		assert.InEpsilon(t, math.Exp(x), Exp(x), 1e-12)
		assert.InDelta(t, x, Log(math.Exp(x)), 1e-12)
	}
	assert.Zero(t, Exp(math.Inf(-1)))
}
