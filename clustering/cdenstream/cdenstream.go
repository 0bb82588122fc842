// Package cdenstream is C-DenStream (Ruiz, Menasalvas and Spiliopoulou, 2009): DenStream whose
// clusters obey must-link and cannot-link constraints, here between sensors.
package cdenstream

import (
	"cmp"
	"fmt"
	"slices"

	"escalier/clustering"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/micro"
	"escalier/clustering/snapshot"
)

const (
	// leastClaim is the weight below which a sensor's readings in a micro-cluster have aged out.
	leastClaim = 0.1
	// strayShare is the share of a sensor's usual weight in a micro-cluster below which its readings
	// there are strays, so that one glitch neither joins nor splits clusters.
	strayShare = 0.2
)

// New returns the algorithm, for clustering.New, which checks the options and the constraints.
// Without constraints this is DenStream.
func New(options denstream.Options, constraints Constraints) clustering.Algorithm {
	rules, err := constraints.compile()
	c := &constrained{rules: rules}
	if len(rules.tags) > 0 {
		c.Tags = rules.tags
	}
	return micro.New(c, options, err)
}

// constrained lifts constraints to micro-clusters by following each constrained sensor's weight in
// them. So a constraint fades with its readings, survives promotion and dies with a micro-cluster.
type constrained struct {
	micro.Fading
	rules rules
}

// A claim says that a potential micro-cluster holds a sensor's readings.
type claim struct {
	tag, node int
	// share is weight as a part of all the sensor's claims.
	weight, share float64
}

// claims lists the claims in force, heaviest first, and the sensors that have none.
func (c *constrained) claims() (all []claim, absent []string) {
	for tag, sensor := range c.rules.sensors {
		var own []claim
		var sum, squares float64
		for node := range c.Potential.Clusters {
			if weights := c.Potential.Clusters[node].Age.Tagged; tag < len(weights) && weights[tag] >= leastClaim {
				own = append(own, claim{tag: tag, node: node, weight: weights[tag]})
				sum, squares = sum+weights[tag], squares+float64(weights[tag]*weights[tag])
			}
		}
		if own == nil {
			absent = append(absent, sensor)
		}
		for _, k := range own {
			if k.share = k.weight / sum; k.weight >= strayShare*squares/sum {
				all = append(all, k)
			}
		}
	}
	slices.SortFunc(all, func(a, b claim) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), a.node-b.node, a.tag-b.tag)
	})
	return all, absent
}

// Summarize runs C-DBSCAN in the place of DBSCAN.
func (c *constrained) Summarize() clustering.Summary {
	c.Settle()
	claims, absent := c.claims()
	partition := newPartition(c.Graph(), &c.rules)
	partition.mustLink(partition.stake(claims))
	partition.connect()

	summary := c.Publish(partition.Graph)
	warnings := partition.warnings
	if absent != nil && c.Now >= c.Horizon {
		warnings = append(warnings, fmt.Sprintf("the constraints on sensors %q have no effect: no recent reading of theirs is in a dense region", absent))
	}
	slices.Sort(warnings)
	summary.Warnings, summary.Binding = slices.Compact(warnings), len(claims) > 0
	return summary
}

// State forgets the sensors' weights if they were saved under other constraints.
func (c *constrained) State(codec *snapshot.Codec) {
	c.Fading.State(codec)
	saved := c.rules.sensors
	snapshot.Each(codec, &saved, func(sensor *string) { codec.Values(sensor) })
	if slices.Equal(saved, c.rules.sensors) {
		return
	}
	for _, pool := range c.Pools() {
		for i := range pool.Clusters {
			pool.Clusters[i].Age.Tagged = nil
		}
	}
}
