package micro

import (
	"fmt"
	"math"
	"slices"

	"escalier/clustering"
)

// outlierDistance is the distance from a micro-cluster, in multiples of ε, beyond which a point is
// an outlier. A flat disc of root-mean-square radius ε ends at 1.4ε.
const outlierDistance = 2

// leastRadius is the radius, in multiples of ε, that is assumed of a micro-cluster whose own is
// smaller. A few points say little about the region that they stand for.
const leastRadius = 0.72

// A Graph is the input of DBSCAN and the partition that it builds. Its nodes are the indices of the
// potential micro-clusters.
type Graph struct {
	// Clustered marks the nodes that are in a cluster: at first the cores.
	Clustered []bool
	// Cores holds the links between two cores and Borders those from a core, A, to a lighter node.
	Cores, Borders []Link

	parent []int
}

// Graph finds the cores and links them, each still on its own. It is valid until the next call.
func (s *Space[T]) Graph() *Graph {
	clusters, links := s.Potential.Clusters, s.neighbors()
	around := make([]float64, len(clusters))
	for _, link := range links {
		around[link.A] += clusters[link.B].Weight
		around[link.B] += clusters[link.A].Weight
	}
	g := &s.graph
	*g = Graph{g.Clustered[:0], g.Cores[:0], g.Borders[:0], g.parent[:0]}
	for i := range clusters {
		g.Clustered = append(g.Clustered, clusters[i].Weight+float64(s.NeighborShare*around[i]) > s.core())
		g.parent = append(g.parent, i)
	}
	for _, link := range links {
		switch a, b := g.Clustered[link.A], g.Clustered[link.B]; {
		case a && b:
			g.Cores = append(g.Cores, link)
		case a:
			g.Borders = append(g.Borders, link)
		case b:
			g.Borders = append(g.Borders, Link{link.B, link.A, link.Distance})
		}
	}
	return g
}

// neighbors links the potential micro-clusters that lie within the reach times their mean radius,
// which counts as at least leastRadius and at most ε.
func (s *Space[T]) neighbors() []Link {
	radii := make([]float64, len(s.Potential.Clusters))
	for i, cluster := range s.Potential.Clusters {
		radii[i] = math.Sqrt(cluster.Scatter / cluster.Weight)
	}
	return slices.DeleteFunc(s.Potential.Neighbors(s.Reach*s.Epsilon), func(link Link) bool {
		limit := s.Reach * max(leastRadius*s.Epsilon, (radii[link.A]+radii[link.B])/2)
		return float64(link.Distance) > limit*limit
	})
}

// Root returns the node that stands for i's part of the partition.
func (g *Graph) Root(i int) int {
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}

// Join puts b's part into a's, which keeps its root.
func (g *Graph) Join(a, b int) {
	g.parent[g.Root(b)] = g.Root(a)
	g.Clustered[a], g.Clustered[b] = true, true
}

// Summarize is the weighted DBSCAN: cores within reach of each other form a cluster, and a lighter
// micro-cluster joins its nearest core without extending the cluster.
func (s *Space[T]) Summarize() clustering.Summary {
	g := s.Graph()
	for _, link := range g.Cores {
		g.Join(link.A, link.B)
	}
	for _, link := range ShortestFirst(g.Borders) {
		if !g.Clustered[link.B] {
			g.Join(link.A, link.B)
		}
	}
	return s.Publish(g)
}

// Publish makes a prototype of every clustered node.
func (s *Space[T]) Publish(g *Graph) clustering.Summary {
	prototypes := make([]clustering.Prototype, 0, len(g.Clustered))
	centers := make([]float32, len(g.Clustered)*s.Features)
	for i, clustered := range g.Clustered {
		if cluster := &s.Potential.Clusters[i]; clustered {
			prototypes = append(prototypes, clustering.Prototype{
				Center: convert(centers[i*s.Features:], cluster.Center),
				Radius: float32(outlierDistance * s.Epsilon),
				Weight: float32(cluster.Weight),
				Group:  g.Root(i),
			})
		}
	}
	if len(prototypes) == 0 {
		return clustering.Summary{Reason: s.whyEmpty()}
	}
	return clustering.Summary{Prototypes: prototypes}
}

func (s *Space[T]) whyEmpty() string {
	if float64(s.Now) <= 2*s.mu() {
		return fmt.Sprintf("too few points so far: a core must weigh more than mu (%v)", s.mu())
	}
	return fmt.Sprintf("no micro-cluster of radius epsilon (%.1g) weighs more than mu (%.2g): raise epsilon or lower mu", s.Epsilon, s.core())
}
