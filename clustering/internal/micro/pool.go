package micro

import (
	"cmp"
	"slices"

	"escalier/clustering/internal/kernel"
)

// A Cluster is a micro-cluster. T is what its algorithm keeps about the age of its points.
type Cluster[T any] struct {
	Feature
	Age T
}

// A Pool is a list of micro-clusters that can be searched by centre. Whoever moves a centre
// calls Moved.
type Pool[T any] struct {
	Clusters []Cluster[T]
	centers  kernel.Set

	point, distances []float32
	links            []Link
}

// Add appends a micro-cluster and returns its new place.
func (p *Pool[T]) Add(cluster Cluster[T]) *Cluster[T] {
	p.Clusters = append(p.Clusters, cluster)
	p.centers.Append(p.single(cluster.Center))
	return &p.Clusters[len(p.Clusters)-1]
}

// Take removes and returns micro-cluster i, whose place goes to the last one.
func (p *Pool[T]) Take(i int) Cluster[T] {
	cluster, last := p.Clusters[i], len(p.Clusters)-1
	p.Clusters[i], p.Clusters[last] = p.Clusters[last], Cluster[T]{}
	p.Clusters = p.Clusters[:last]
	p.centers.Remove(i)
	return cluster
}

// Moved records that the centre of micro-cluster i has changed.
func (p *Pool[T]) Moved(i int) { p.centers.Put(i, p.single(p.Clusters[i].Center)) }

// Nearest returns the micro-cluster nearest to center and its squared distance, or -1 if there is none.
func (p *Pool[T]) Nearest(center []float64) (int, float64) {
	i, distance := p.centers.Nearest(p.single(center))
	return i, float64(distance)
}

// A Link joins two micro-clusters of a pool, by index, across a squared distance.
type Link struct {
	A, B     int
	Distance float32
}

// Neighbors links every two micro-clusters that are within reach. The list is valid until the next call.
func (p *Pool[T]) Neighbors(reach float64) []Link {
	limit := float32(reach * reach)
	p.links = p.links[:0]
	for b := range p.Clusters {
		p.distances = p.centers.Distances(p.single(p.Clusters[b].Center), p.distances)
		for a, distance := range p.distances[:b] {
			if distance <= limit {
				p.links = append(p.links, Link{a, b, distance})
			}
		}
	}
	return p.links
}

// ShortestFirst sorts links by their length.
func ShortestFirst(links []Link) []Link {
	slices.SortFunc(links, func(x, y Link) int {
		if x.Distance != y.Distance {
			return cmp.Compare(x.Distance, y.Distance)
		}
		return cmp.Or(x.A-y.A, x.B-y.B)
	})
	return links
}

// absorb adds a point, given in both precisions, to the nearest micro-cluster if that keeps its
// radius within epsilon. It returns that micro-cluster's index, or -1.
func (p *Pool[T]) absorb(point []float32, feature *Feature, epsilon float64) int {
	i, distance := p.centers.Nearest(point)
	if i < 0 || !p.Clusters[i].Fits(feature, float64(distance), epsilon) {
		return -1
	}
	p.Clusters[i].Add(feature)
	p.Moved(i)
	return i
}

// reset makes the pool hold just these micro-clusters.
func (p *Pool[T]) reset(features int, clusters []Cluster[T]) {
	p.Clusters = clusters
	p.centers.Reset(features)
	for i := range clusters {
		p.centers.Append(p.single(clusters[i].Center))
	}
}

// single returns center in single precision, valid until the next call.
func (p *Pool[T]) single(center []float64) []float32 {
	p.point = convert(p.point, center)
	return p.point
}
