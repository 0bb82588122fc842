// Package sdstream is SDStream (Ren and Ma, 2009): DenStream over a sliding window. Points do not
// fade; they count fully until they leave the window, and then not at all.
package sdstream

import (
	"math"
	"slices"

	"escalier/clustering"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/micro"
	"escalier/clustering/internal/param"
	"escalier/clustering/snapshot"
)

// DefaultTolerance is a good trade of memory for precision.
const DefaultTolerance = 0.2

// Defaults returns DenStream's parameters with the horizon that suits a sliding window.
func Defaults() denstream.Options {
	options := denstream.Defaults()
	options.Horizon = micro.SlidingHorizon
	return options
}

// sweeps is the number of times per window's length that old buckets are dropped, beside before
// every summary.
const sweeps = 16

// New returns the algorithm over the last options.Horizon points, for clustering.New, which checks
// the parameters. A micro-cluster's count may exceed the truth by the share tolerance.
func New(options denstream.Options, tolerance float64) clustering.Algorithm {
	s := &sliding{perSize: int(math.Ceil(1/tolerance)) + 1}
	return micro.New(s, options, param.Within("tolerance", tolerance, 0.01, 1))
}

type cluster = micro.Cluster[histogram]

// sliding keeps each micro-cluster equal to the sum of its buckets.
type sliding struct {
	micro.Space[histogram]
	perSize int
	// spare holds centres to use again.
	spare [][]float64
}

func (s *sliding) Initialize(options micro.Options, features int, points clustering.Points) {
	s.Reset(options, features, micro.SlidingHorizon)
	s.spare = nil
	ones := slices.Repeat([]float64{1}, len(points.Values)/features)
	s.Seed(points.Values, ones, func(c *cluster, row int) {
		c.Age = append(c.Age, s.single(points.Values[row*features:][:features], row+1))
	})
	for _, pool := range s.Pools() {
		for i := range pool.Clusters {
			pool.Clusters[i].Age.arrange(s.perSize, &s.spare)
		}
	}
	s.expire()
	s.makeRoom()
}

// single returns the bucket of one point.
func (s *sliding) single(point []float32, time int) bucket {
	b := bucket{newest: time}
	if last := len(s.spare) - 1; last >= 0 {
		b.Center, s.spare = s.spare[last], s.spare[:last]
	}
	b.SetPoint(point, 1)
	return b
}

func (s *sliding) Insert(points clustering.Points) {
	period := max(1, s.Horizon/sweeps)
	for point := range slices.Chunk(points.Values, s.Features) {
		s.makeRoom()
		s.Now++
		s.Place(point, 1).Age.push(s.single(point, s.Now), s.perSize, &s.spare)
		if s.Now%period == 0 {
			s.expire()
		}
	}
}

// expire drops the buckets that have left the window, and then the micro-clusters that are empty.
// A potential one that has become too light is an outlier again.
func (s *sliding) expire() {
	for _, pool := range s.Pools() {
		for i := len(pool.Clusters) - 1; i >= 0; i-- {
			c := &pool.Clusters[i]
			gone := c.Age.expired(s.Now - s.Horizon)
			if gone == len(c.Age) {
				pool.Take(i)
			} else if gone > 0 {
				s.drop(c, gone)
				pool.Moved(i)
				if pool == &s.Potential && c.Weight <= s.Promotion() {
					s.Outliers.Add(pool.Take(i))
				}
			}
		}
	}
}

// drop takes the oldest buckets out of a micro-cluster.
func (s *sliding) drop(c *cluster, buckets int) {
	for i := range buckets {
		c.Subtract(&c.Age[i].Feature)
		s.spare = append(s.spare, c.Age[i].Center)
	}
	c.Age = slices.Delete(c.Age, 0, buckets)
}

// makeRoom merges the nearest pairs of micro-clusters that fit together and, if that is not enough,
// evicts those that have gone longest without a point.
func (s *sliding) makeRoom() {
	excess := s.Excess()
	if excess == 0 {
		return
	}
	for _, pool := range s.Pools() {
		excess -= s.mergeNearest(pool, excess)
	}
	s.Evict(excess, func(c cluster) float64 { return float64(c.Age[len(c.Age)-1].newest) })
}

// mergeNearest merges up to that many disjoint pairs, and returns how many.
func (s *sliding) mergeNearest(pool *micro.Pool[histogram], pairs int) int {
	var emptied []int
	used := make([]bool, len(pool.Clusters))
	for _, link := range micro.ShortestFirst(pool.Neighbors(s.Reach * s.Epsilon)) {
		into, from := &pool.Clusters[link.A], &pool.Clusters[link.B]
		if len(emptied) == pairs {
			break
		}
		if used[link.A] || used[link.B] || !into.Fits(&from.Feature, float64(link.Distance), s.Epsilon) {
			continue
		}
		into.Add(&from.Feature)
		into.Age = append(into.Age, from.Age...)
		into.Age.arrange(s.perSize, &s.spare)
		pool.Moved(link.A)
		used[link.A], used[link.B], emptied = true, true, append(emptied, link.B)
	}
	slices.Sort(emptied)
	for _, i := range slices.Backward(emptied) {
		pool.Take(i)
	}
	return len(emptied)
}

func (s *sliding) Summarize() clustering.Summary {
	s.expire()
	return s.Space.Summarize()
}

func (s *sliding) Rescale(change clustering.Rescaling) {
	for _, pool := range s.Pools() {
		for i := range pool.Clusters {
			c := &pool.Clusters[i]
			c.Weight, c.Scatter = 0, 0
			clear(c.Center)
			for b := range c.Age {
				c.Age[b].Rescale(change)
				c.Add(&c.Age[b].Feature)
			}
			pool.Moved(i)
		}
	}
}

func (s *sliding) State(c *snapshot.Codec) {
	s.Walk(c, func(m *cluster) {
		var weight float64
		snapshot.Each(c, &m.Age, func(b *bucket) {
			b.State(c, s.Features)
			c.Values(&b.newest)
			weight += b.Weight
		})
		c.Require(weight == m.Weight, "histogram")
	})
}
