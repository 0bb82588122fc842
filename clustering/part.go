package clustering

import (
	"math"

	"escalier/clustering/internal/kernel"
)

// A part is a set of pieces that should be one cluster.
type part struct {
	pieces       []*piece
	weight, hits float32
	center       []float32
	// extent is about the root mean square distance of its points from the centre.
	extent float32
}

// partition gathers pieces into parts by key, in order of first appearance.
func partition[K comparable](pieces []piece, key func(*piece) K) []*part {
	var parts []*part
	index := map[K]*part{}
	for i := range pieces {
		k := key(&pieces[i])
		p := index[k]
		if p == nil {
			p = new(part)
			index[k], parts = p, append(parts, p)
		}
		p.pieces = append(p.pieces, &pieces[i])
	}
	for _, p := range parts {
		p.measure()
	}
	return parts
}

// measure sums up the part's pieces.
func (p *part) measure() {
	p.weight, p.hits, p.center = 0, 0, make([]float32, len(p.pieces[0].center))
	for _, piece := range p.pieces {
		p.weight += piece.weight
		p.hits += piece.hits
		kernel.Blend(p.center, piece.center, piece.weight/p.weight)
	}
	var scatter float32
	for _, piece := range p.pieces {
		half := float32(piece.radius / 2)
		scatter += float32(piece.weight * (kernel.Distance(piece.center, p.center) + float32(half*half)))
	}
	p.extent = kernel.Sqrt(scatter / p.weight)
}

// active reports whether points still arrive in the part, rather than only lie in the algorithm's memory.
func (p *part) active() bool { return p.hits > min(p.weight/3, 0.02) }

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

// nearest returns the nearest of the balls that hold a place, or nil. A negative radius holds nothing.
func nearest[T any](among []*T, place []float32, ball func(*T) (center []float32, radius float32)) *T {
	var best *T
	least := float32(math.Inf(1))
	for _, candidate := range among {
		center, radius := ball(candidate)
		if d := kernel.Sqrt(kernel.Distance(place, center)); d <= radius && d < least {
			best, least = candidate, d
		}
	}
	return best
}
