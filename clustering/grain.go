package clustering

import (
	"cmp"
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

// bridgedGap is the gap that granularity -1 closes, as a share of grain.width. Each further step doubles it.
const bridgedGap = 0.05

// A grain decides which pieces make one cluster. By default that is the algorithm's grouping.
// Coarser granularities bridge gaps between groups, finer ones cut groups up, and in a restless
// stream groups gather into regimes.
type grain struct {
	granularity int
	// width is the diagonal of the box that the bulk of the scaled points fill.
	width  float32
	unrest unrest
}

// regimes reports whether clusters are regimes at present.
func (g *grain) regimes() bool { return g.unrest.restless() && g.granularity <= 0 }

// reach returns the radius of a regime.
func (g *grain) reach() float32 { return regimeReach * g.width }

// divide returns the parts that the offer should be divided into, heaviest first.
func (g *grain) divide(o *offer, live []*life) []*part {
	if len(o.pieces) == 0 {
		return nil
	}
	parts := partition(o.pieces, groupOf)
	if !o.binding {
		if gap := g.gap(o.resolution); gap > 0 {
			parts = bridge(o, parts, gap)
		}
		g.unrest.watch(parts, o.records)
	}
	if g.granularity > 0 {
		parts = refine(o, g.granularity, !g.unrest.restless())
	} else if g.regimes() {
		parts = gather(heaviestFirst(parts), live, g.reach())
	}
	return heaviestFirst(parts)
}

// gap returns the distance at which groups are joined.
func (g *grain) gap(resolution float32) float32 {
	switch {
	case g.granularity > 0:
		return 0
	case g.granularity < 0:
		return max(resolution, float32(math.Ldexp(float64(bridgedGap*g.width), -g.granularity-1)))
	}
	return resolution
}

func groupOf(p *piece) int32 { return p.group }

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
	return partition(o.pieces, groupOf)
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
