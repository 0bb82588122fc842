package clustering

import (
	"cmp"
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

var (
	// regimeReach is the radius of a regime per root of the number of features, at granularity zero.
	regimeReach = 0.22
	// bridgedGap is the gap that granularity -1 closes, in the same measure.
	bridgedGap = 0.05
	// loyalty is how many reaches away a cluster keeps what it has.
	loyalty = 1.5

	restlessAbove, churnShare, leastNovelty, unrestTime = 1.5, 0.05, 0.04, 200000.0
	pieceUnits                                          = 0.0
	farReach                                            = 0.0
)

// A grain decides which pieces make one cluster. By default that is the algorithm's grouping.
// Coarser granularities bridge gaps between groups, and finer ones cut groups into balls.
//
// Real sensors are restless: their groups dissolve and form again all the time, which is not news.
// Then a cluster is a regime, a ball that stays put and takes in whichever groups pass through it.
type grain struct {
	granularity int
	// width is the diagonal of the box that the bulk of the scaled points fill.
	width float64
	// churn is the smoothed share of the groups that do not last from one offer to the next.
	churn    float64
	restless bool
	novelty  float64
	unrest   int
}

// reach returns the radius of a regime or of a finer cluster.
func (g *grain) reach() float32 {
	return float32(math.Ldexp(regimeReach*g.width, -max(g.granularity, 0)))
}

// divide returns the parts that the offer should be divided into, heaviest first.
func (g *grain) divide(o *offer, live []*life) []*part {
	if len(o.pieces) == 0 {
		return nil
	}
	parts := partition(o.pieces, func(p *piece) int32 { return p.group })
	gap := o.resolution
	if g.granularity < 0 {
		gap = max(gap, float32(math.Ldexp(bridgedGap*g.width, -g.granularity-1)))
	}
	if gap > 0 && g.granularity <= 0 && !o.binding {
		parts = bridge(o, parts, gap)
	}
	g.watch(parts, o.records)
	if g.restless = g.restless && !o.binding; g.granularity > 0 {
		return heaviestFirst(refine(o, g.granularity, !g.restless))
	}
	if g.restless {
		if pieceUnits > 0 {
			parts = partition(o.pieces, func(p *piece) *piece { return p })
		}
		parts = g.cover(heaviestFirst(parts), live)
	}
	return heaviestFirst(parts)
}

// regimes reports whether clusters are regimes at present.
func (g *grain) regimes() bool { return g.restless && g.granularity <= 0 }

func heaviestFirst(parts []*part) []*part {
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(b.weight, a.weight) })
	return parts
}

// bridge joins the groups that have pieces within gap of each other.
func bridge(o *offer, groups []*part, gap float32) []*part {
	for i, a := range groups {
		for _, b := range groups[:i] {
			from, to := a.pieces[0].group, b.pieces[0].group
			if from == to || !a.within(gap, b) {
				continue
			}
			for k := range o.pieces {
				if o.pieces[k].group == from {
					o.pieces[k].group = to
				}
			}
		}
	}
	return partition(o.pieces, func(p *piece) int32 { return p.group })
}

func (p *part) within(gap float32, other *part) bool {
	for _, a := range p.pieces {
		for _, b := range other.pieces {
			if kernel.Distance(a.center, b.center) <= gap*gap {
				return true
			}
		}
	}
	return false
}

var Debug func(churn, nov float64, groups int, restless bool)

// watch notes how many groups did not carry on exactly one earlier group.
func (g *grain) watch(groups []*part, records int) {
	former, carried, heirs := map[int32]bool{}, map[int32]bool{}, 0
	for _, p := range groups {
		if main := heaviest(p, func(p *piece) int32 { return p.formerGroup }); main >= 0 {
			carried[main] = true
			heirs++
		}
		for _, piece := range p.pieces {
			if piece.formerGroup >= 0 {
				former[piece.formerGroup] = true
			}
		}
	}
	var novel float32
	for _, p := range groups {
		for _, piece := range p.pieces {
			if !piece.inside {
				novel += piece.weight
			}
		}
	}
	if heirs == 0 {
		return
	}
	pace := min(0.3, float64(records)/10000)
	g.churn += float64(pace * (float64(len(former)+heirs-2*len(carried)) - g.churn))
	g.novelty += float64(pace * (float64(novel) - g.novelty))
	g.unrest = max(0, g.unrest-records)
	if g.churn > restlessAbove+float64(churnShare*float64(heirs)) && g.novelty > leastNovelty {
		g.unrest = int(unrestTime)
	}
	g.restless = g.unrest > 0
	if Debug != nil {
		Debug(g.churn, g.novelty, len(groups), g.restless)
	}
}

// heaviest returns the key that has most of the part's weight.
func heaviest[K comparable](p *part, key func(*piece) K) K {
	best := key(p.pieces[0])
	weights := map[K]float32{}
	for _, piece := range p.pieces {
		k := key(piece)
		if weights[k] += piece.weight; weights[k] > weights[best] {
			best = k
		}
	}
	return best
}

// A site is the middle of a regime or of a finer cluster, and gathers the pieces around it.
type site struct {
	part
	life  *life
	group int32
}

// cover gathers units into balls. A unit stays with its cluster while it can, or else goes to the
// nearest one in reach, or else starts a new one. Only restless streams gather across groups.
func (g *grain) cover(units []*part, live []*life) []*part {
	var sites []*site
	for _, unit := range units {
		group := unit.pieces[0].group
		if g.restless {
			group = 0
		}
		home := g.home(unit, live)
		var best *site
		least := g.reach() * g.reach()
		center := unit.center
		if home != nil {
			center, least = home.anchor, least/4
		}
		for _, s := range sites {
			if d := kernel.Distance(center, s.center); s.group == group && d <= least && (s.life == nil) == (home == nil) {
				best, least = s, d
			}
		}
		if best == nil {
			best = &site{part: part{center: center}, life: home, group: group}
			sites = append(sites, best)
		}
		for _, piece := range unit.pieces {
			piece.inside = piece.inside && !g.restless
			if home != nil || g.restless {
				piece.heir = home
			}
		}
		best.pieces = append(best.pieces, unit.pieces...)
	}
	parts := make([]*part, len(sites))
	for i, s := range sites {
		s.measure()
		parts[i] = &s.part
	}
	return parts
}

// home returns the live cluster that a unit belongs in, if any.
func (g *grain) home(unit *part, live []*life) *life {
	reach := g.reach() * max(1, float32(farReach)*sqrt(kernel.Distance(unit.center, make([]float32, len(unit.center)))))
	least := reach * reach * float32(loyalty*loyalty)
	if heir := heaviest(unit, func(p *piece) *life { return p.heir }); heir != nil && kernel.Distance(unit.center, heir.anchor) <= least {
		return heir
	}
	if !g.restless {
		return nil
	}
	var home *life
	for _, l := range live {
		if d := kernel.Distance(unit.center, l.anchor); d <= least {
			home, least = l, d
		}
	}
	return home
}
