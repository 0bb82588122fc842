package micro

import (
	"fmt"

	"escalier/clustering"
)

// outlierDistance is the distance from a micro-cluster, in multiples of ε, beyond which a point is
// an outlier. A flat disc of root-mean-square radius ε ends at 1.4ε.
const outlierDistance = 2

// A Graph is the input of DBSCAN and the partition that it builds. Its nodes are the indices of the
// potential micro-clusters.
type Graph struct {
	// Clustered marks the nodes that are in a cluster: at first the cores.
	Clustered []bool
	// Cores holds the links between two cores and Borders those from a core, A, to a lighter node.
	Cores, Borders []Link

	parent []int
}

// Graph links the potential micro-clusters, each still on its own. It is valid until the next call.
func (s *Space[T]) Graph() *Graph {
	g, clusters := &s.graph, s.Potential.Clusters
	g.Clustered, g.parent, g.Cores, g.Borders = g.Clustered[:0], g.parent[:0], g.Cores[:0], g.Borders[:0]
	for i := range clusters {
		g.Clustered, g.parent = append(g.Clustered, clusters[i].Weight > s.Mu), append(g.parent, i)
	}
	for _, link := range s.Potential.Neighbors(s.Reach * s.Epsilon) {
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
	switch {
	case float64(s.Horizon) <= s.Mu:
		return fmt.Sprintf("a core must weigh more than mu (%v), but the horizon remembers only %d points", s.Mu, s.Horizon)
	case float64(s.Now) <= 2*s.Mu:
		return fmt.Sprintf("too few points so far: a core must weigh more than mu (%v)", s.Mu)
	}
	return fmt.Sprintf("no micro-cluster of radius epsilon (%.1g) weighs more than mu (%v): raise epsilon or horizon, or lower mu", s.Epsilon, s.Mu)
}
