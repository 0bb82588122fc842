package micro

import (
	"escalier/clustering"
	"escalier/clustering/internal/kernel"
)

// A cluster is a fringe of another if it has under fringeShare of its weight, and lies within
// fringeReach times the greatest distance of neighbours.
const fringeShare, fringeReach = 0.05, 1.2

// joinFringes gives each fringe to its cluster. A cluster's thin edge is as dense as the estimate of
// the reach can just connect, so now and then a piece of it breaks off by chance.
func joinFringes(prototypes []clustering.Prototype, r resolution) {
	weights, heaviest := map[int]float32{}, float32(0)
	for _, p := range prototypes {
		weights[p.Group] += p.Weight
		heaviest = max(heaviest, weights[p.Group])
	}
	reach := float32(fringeReach * r.reach * r.epsilon)
	hosts := map[int]int{}
	for _, p := range prototypes {
		weight := weights[p.Group]
		if weight >= fringeShare*heaviest {
			continue
		}
		for _, q := range prototypes {
			if kernel.Distance(p.Center, q.Center) <= reach*reach && weight < fringeShare*weights[q.Group] {
				hosts[p.Group] = q.Group
			}
		}
	}
	for i, p := range prototypes {
		if host, ok := hosts[p.Group]; ok {
			prototypes[i].Group = host
		}
	}
}
