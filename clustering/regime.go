package clustering

import (
	"slices"

	"escalier/clustering/internal/kernel"
)

// Real sensors are restless: their groups dissolve and form again all the time, which is not news.
// In such a stream a cluster is a regime, a ball that stays put and takes in whichever groups pass through.
const (
	// regimeReach is the radius of a new regime as a share of grain.width, and loyalty the factor by which
	// an announced one reaches further.
	regimeReach, loyalty = 0.22, 1.5
	// regimeMemory is the number of records over which a regime follows its groups, and for which a stream
	// counts as restless once it was.
	regimeMemory = 200_000

	// A stream is restless if its groups split and merge more than restlessChurn times an offer, plus
	// churnPerGroup for each, while more than restlessNovelty of its weight is in new places.
	// Both are averaged over about unrestRecords.
	restlessChurn, churnPerGroup, restlessNovelty = 1.5, 0.02, 0.04
	unrestRecords                                 = 10_000
)

// unrest measures how restless a stream is. Its fields are exported for the snapshot.
type unrest struct {
	Churn, Novelty float32
	// Remaining counts the records until the stream is calm again.
	Remaining int64
}

func (u *unrest) restless() bool { return u.Remaining > 0 }

// watch compares the groups of an offer, which took some records, with those of the one before.
func (u *unrest) watch(groups []*part, records int) {
	var former, carried []int32
	var novelty float32
	for _, p := range groups {
		if main := heaviest(p, func(p *piece) int32 { return p.formerGroup }); main >= 0 {
			carried = append(carried, main)
		}
		for _, piece := range p.pieces {
			if piece.formerGroup >= 0 {
				former = append(former, piece.formerGroup)
			}
			if !piece.inside {
				novelty += piece.weight
			}
		}
	}
	u.Remaining = max(0, u.Remaining-int64(records))
	heirs := len(carried)
	if heirs == 0 {
		return
	}
	carriedOn := distinct(carried)
	splits, merges := heirs-carriedOn, distinct(former)-carriedOn
	pace := min(0.3, float32(records)/unrestRecords)
	u.Churn += float32(pace * (float32(splits+merges) - u.Churn))
	u.Novelty += float32(pace * (novelty - u.Novelty))
	if u.Churn > restlessChurn+float32(churnPerGroup*float32(heirs)) && u.Novelty > restlessNovelty {
		u.Remaining = regimeMemory
	}
}

func distinct(groups []int32) int {
	slices.Sort(groups)
	return len(slices.Compact(groups))
}

// gather collects groups into regimes. A group stays with its cluster while it can, or else goes to the
// nearest one in reach, or else starts a new one. Clusters that have drawn close come out as one part.
func gather(groups []*part, live []*life, reach float32) []*part {
	var settled, fresh []*part
	for _, group := range groups {
		home := home(group, live, loyalty*reach)
		for _, piece := range group.pieces {
			piece.heir, piece.inside = home, false
		}
		if home != nil {
			settled = enlist(settled, group, home.anchor, reach/2)
		} else {
			fresh = enlist(fresh, group, group.center, reach)
		}
	}
	regimes := slices.Concat(settled, fresh)
	for _, regime := range regimes {
		regime.measure()
	}
	return regimes
}

// enlist adds a group to the nearest regime within reach of a place, or to a new one there.
func enlist(regimes []*part, group *part, place []float32, reach float32) []*part {
	regime := nearest(regimes, place, func(p *part) ([]float32, float32) { return p.center, reach })
	if regime == nil {
		regime = &part{center: place}
		regimes = append(regimes, regime)
	}
	regime.pieces = append(regime.pieces, group.pieces...)
	return regimes
}

// home returns the live cluster that a group belongs in, if any.
func home(group *part, live []*life, reach float32) *life {
	heir := heaviest(group, func(p *piece) *life { return p.heir })
	if heir != nil && kernel.Distance(group.center, heir.anchor) <= reach*reach {
		return heir
	}
	return nearest(live, group.center, func(l *life) ([]float32, float32) { return l.anchor, reach })
}
