package cdenstream

import (
	"fmt"
	"slices"

	"escalier/clustering/internal/micro"
)

// borderShare is the part of a sensor's readings that may lie on the wrong side of a cannot-link
// without a warning. Wherever two sensors' readings touch, some do.
const borderShare = 0.15

// A partition is built by C-DBSCAN: the joins of DBSCAN and of the must-links, except those that
// would break a cannot-link.
type partition struct {
	*micro.Graph
	rules *rules
	// teams lists, at each root, the teams that have a claim in its part.
	teams    [][]int
	warnings []string
}

func newPartition(graph *micro.Graph, rules *rules) *partition {
	return &partition{Graph: graph, rules: rules, teams: make([][]int, len(graph.Clustered))}
}

// stake returns the claims that can stand. A micro-cluster cannot be divided, so where it holds
// both sensors of a cannot-link, it goes to the one with more weight in it.
func (p *partition) stake(claims []claim) []claim {
	lost := make([]float64, len(p.rules.sensors))
	return slices.DeleteFunc(claims, func(k claim) bool {
		team := []int{p.rules.team[k.tag]}
		pair, forbidden := p.rules.forbids(p.teams[k.node], team)
		if !forbidden {
			p.teams[k.node] = union(p.teams[k.node], team)
		} else if lost[k.tag] += k.share; lost[k.tag] > borderShare {
			p.warn(pair, "many of their readings fall in the same micro-clusters")
		}
		return forbidden
	})
}

// mustLink joins the micro-clusters of each chain of must-linked sensors.
func (p *partition) mustLink(claims []claim) {
	heaviest := map[int]int{}
	for _, k := range claims {
		if !p.rules.linked[k.tag] {
			continue
		}
		team := p.rules.team[k.tag]
		if _, found := heaviest[team]; !found {
			heaviest[team] = k.node
		}
		if pair, joined := p.join(heaviest[team], k.node); !joined {
			p.warn(pair, fmt.Sprintf("the must-link of %q would join them, and gives way", p.rules.sensors[k.tag]))
		}
	}
}

// connect joins what is density-reachable, nearest first. A light micro-cluster that a cannot-link
// bars from every core in reach becomes a cluster, or its readings would go to the forbidden one.
func (p *partition) connect() {
	for _, link := range micro.ShortestFirst(p.Cores) {
		p.join(link.A, link.B)
	}
	for _, link := range micro.ShortestFirst(p.Borders) {
		if !p.Clustered[link.B] {
			p.join(link.A, link.B)
		}
	}
	for _, link := range p.Borders {
		p.Clustered[link.B] = true
	}
}

// join unites the parts of two nodes, or returns the cannot-link that forbids it.
func (p *partition) join(a, b int) (pair [2]string, joined bool) {
	into, from := p.Root(a), p.Root(b)
	if into != from {
		if pair, forbidden := p.rules.forbids(p.teams[into], p.teams[from]); forbidden {
			return pair, false
		}
		p.teams[into] = union(p.teams[into], p.teams[from])
	}
	p.Join(a, b)
	return pair, true
}

func (p *partition) warn(pair [2]string, why string) {
	p.warnings = append(p.warnings, fmt.Sprintf("the data contradicts the cannot-link of %q and %q: %s", pair[0], pair[1], why))
}

func union(set, more []int) []int {
	for _, member := range more {
		if !slices.Contains(set, member) {
			set = append(set, member)
		}
	}
	return set
}
