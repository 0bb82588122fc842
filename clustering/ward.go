package clustering

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

// At granularity 1 a join may add finerScatter of the whole offer's scatter, and each further step
// divides that by finerStep.
const finerScatter, finerStep = 0.004, 4

// refine cuts groups into the finer clusters of a positive granularity: it joins their pieces by Ward's
// rule while that adds little to the scatter.
// If sticky, pieces that were one cluster join first and more readily, so that the cuts stay put.
func refine(o *offer, granularity int, sticky bool) []*part {
	extent := partition(o.pieces, func(*piece) int { return 0 })[0].extent
	limit := extent * extent * finerScatter
	for range granularity - 1 {
		limit /= finerStep
	}
	parts := partition(o.pieces, func(p *piece) *piece { return p })
	if sticky {
		parts = ward(parts, 2*limit, func(a, b *piece) bool { return a.group == b.group && a.heir == b.heir && a.heir != nil })
	}
	return ward(parts, limit, func(a, b *piece) bool { return a.group == b.group })
}

// ward joins the parts that may join, cheapest first, while the cost is within limit.
func ward(parts []*part, limit float32, may func(a, b *piece) bool) []*part {
	var done []*part
	for len(parts) > 0 {
		family := []*part{parts[0]}
		parts = slices.DeleteFunc(parts[1:], func(p *part) bool {
			related := may(family[0].pieces[0], p.pieces[0])
			if related {
				family = append(family, p)
			}
			return related
		})
		done = append(done, chain(family, limit)...)
	}
	return done
}

// chain applies Ward's rule by following chains of nearest neighbours, which takes quadratic time.
func chain(open []*part, limit float32) (done []*part) {
	// The end of open is the chain, in which each part is the cheapest partner of the one before it.
	for length := 1; len(open) > 0; length = max(length, 1) {
		last := len(open) - length
		partner, least := -1, float32(math.Inf(1))
		for i, p := range open[:min(last+2, len(open))] {
			cost := p.weight * open[last].weight / (p.weight + open[last].weight) * kernel.Distance(p.center, open[last].center)
			if i != last && cost <= least {
				partner, least = i, cost
			}
		}
		switch {
		case least > limit:
			done, open = append(done, open[last]), slices.Delete(open, last, last+1)
			length--
		case partner > last:
			open[last].pieces = append(open[last].pieces, open[partner].pieces...)
			open[last].measure()
			open = slices.Delete(open, partner, partner+1)
			length -= 2
		default:
			open[partner], open[last-1] = open[last-1], open[partner]
			length++
		}
	}
	return done
}
