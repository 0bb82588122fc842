package kernel

import "math"

// Neighbors holds, for each member of a Set, its nearest centre and the distance to it.
type Neighbors struct {
	Index    []int32
	Distance []float32
}

// Find fills n, reusing its memory. There must be at least one centre; they are given row by row.
// The answer is arbitrary for a member that lacks a feature.
func (n *Neighbors) Find(s *Set, centers []float32) {
	n.Index, n.Distance = Sized(n.Index, padded(s.length)), s.perLane(n.Distance)
	for i := 0; i < s.length; i += Lanes {
		nearest(s.block(i), centers, s.features, (*[Lanes]int32)(n.Index[i:]), (*[Lanes]float32)(n.Distance[i:]))
	}
	n.Index, n.Distance = n.Index[:s.length], n.Distance[:s.length]
}

// A Match packs the index of a centre into the low bits of the distance to it.
type Match uint32

const (
	// MaxMatches is the number of centres that a Match can tell apart.
	MaxMatches = 1 << 10
	// NoMatch stands for a centre that does not exist.
	NoMatch Match = math.MaxUint32
)

// Index returns the centre's index.
func (m Match) Index() int { return int(m % MaxMatches) }

// Distance returns the distance to about four digits.
func (m Match) Distance() float32 { return math.Float32frombits(uint32(m &^ (MaxMatches - 1))) }

// Rivals holds, for each member of a Set, its nearest and second nearest centres.
type Rivals struct {
	First, Second []Match
}

// Find fills r, reusing its memory. It takes from 1 to MaxMatches centres, row by row.
func (r *Rivals) Find(s *Set, centers []float32) {
	r.First, r.Second = Sized(r.First, padded(s.length)), Sized(r.Second, padded(s.length))
	for i := 0; i < s.length; i += Lanes {
		nearestTwo(s.block(i), centers, s.features, (*[Lanes]Match)(r.First[i:]), (*[Lanes]Match)(r.Second[i:]))
	}
	r.First, r.Second = r.First[:s.length], r.Second[:s.length]
}
