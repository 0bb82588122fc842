package micro

import (
	"cmp"
	"slices"

	"escalier/clustering"
	"escalier/clustering/snapshot"
)

// A Space holds a stream's potential and outlier micro-clusters.
type Space[T any] struct {
	// Options has the ε and the reach in force, whether given or estimated.
	Options
	Features int
	// Usual is the algorithm's default horizon.
	Usual               int
	Potential, Outliers Pool[T]
	// Now counts the points so far.
	Now int

	point Feature
	graph Graph
}

// Reset empties the space.
func (s *Space[T]) Reset(options Options, features, usual int) {
	s.Options, s.Features, s.Usual, s.Now = options, features, usual, 0
	for _, pool := range s.Pools() {
		pool.reset(features, nil)
	}
}

// Tune changes ε and the reach. Micro-clusters that are now too wide take in no more points.
func (s *Space[T]) Tune(epsilon, reach float64) { s.Epsilon, s.Reach = epsilon, reach }

// Thinning returns how many times fewer points are remembered than usual, and at least 1.
func (s *Space[T]) Thinning() float64 { return max(1, float64(s.Usual)/float64(s.Horizon)) }

// core returns the μ in force.
func (s *Space[T]) core() float64 {
	return cmp.Or(s.Mu, s.mu()*max(1, float64(min(s.Now, s.Horizon))/float64(s.Usual)))
}

// Promotion returns the βμ in force.
func (s *Space[T]) Promotion() float64 { return float64(s.Beta * s.core()) }

// Pools lists both pools, the outliers first.
func (s *Space[T]) Pools() [2]*Pool[T] { return [2]*Pool[T]{&s.Outliers, &s.Potential} }

// Excess returns how many micro-clusters must go before the next point is placed. A full space
// frees an eighth of itself at once, so that the search for victims is rare.
func (s *Space[T]) Excess() int {
	if count := len(s.Potential.Clusters) + len(s.Outliers.Clusters); count >= s.Capacity {
		return count - s.Capacity + s.Capacity/8
	}
	return 0
}

// Evict drops the count micro-clusters of least worth, outliers before potential ones.
func (s *Space[T]) Evict(count int, worth func(Cluster[T]) float64) {
	for _, pool := range s.Pools() {
		if count <= 0 {
			return
		}
		slices.SortStableFunc(pool.Clusters, func(a, b Cluster[T]) int { return cmp.Compare(worth(b), worth(a)) })
		kept := max(0, len(pool.Clusters)-count)
		count -= len(pool.Clusters) - kept
		pool.reset(s.Features, slices.Delete(pool.Clusters, kept, len(pool.Clusters)))
	}
}

// Place puts a point in the nearest potential micro-cluster if it fits there, else in the nearest
// outlier one, else in a new one, and returns where it went. The point is new: its weight is the
// unit in which βμ is counted.
func (s *Space[T]) Place(point []float32, weight float64) *Cluster[T] {
	s.point.SetPoint(point, weight)
	if i := s.Potential.absorb(point, &s.point, s.Epsilon); i >= 0 {
		return &s.Potential.Clusters[i]
	}
	i := s.Outliers.absorb(point, &s.point, s.Epsilon)
	switch {
	case i < 0:
		return s.Outliers.Add(Cluster[T]{Feature: Feature{Weight: weight, Center: slices.Clone(s.point.Center)}})
	case s.Outliers.Clusters[i].Weight > s.Promotion()*weight:
		return s.Potential.Add(s.Outliers.Take(i))
	}
	return &s.Outliers.Clusters[i]
}

// Rescale moves every micro-cluster into a new scale.
func (s *Space[T]) Rescale(change clustering.Rescaling) {
	for _, pool := range s.Pools() {
		for i := range pool.Clusters {
			pool.Clusters[i].Rescale(change)
			pool.Moved(i)
		}
	}
}

// Walk writes or reads the clock and the micro-clusters, leaving their Age to the caller.
func (s *Space[T]) Walk(c *snapshot.Codec, age func(*Cluster[T])) {
	c.Values(&s.Now)
	for _, pool := range s.Pools() {
		snapshot.Each(c, &pool.Clusters, func(cluster *Cluster[T]) {
			cluster.State(c, s.Features)
			age(cluster)
		})
		if c.Reading() {
			pool.reset(s.Features, pool.Clusters)
		}
	}
}
