package kernel

import "slices"

// An Index answers a Ball's questions about a Set without measuring its distant members.
// It files each member under its nearest centre, and reuses its memory.
type Index struct {
	centers, filed Set
	// ends holds, per centre, one past its last lane in filed. The next centre starts a new block.
	ends       []int
	near, ball Ball
}

// Build files the members of s, given the nearest of the centres to each.
func (x *Index) Build(s *Set, centers []float32, nearest []Match) {
	x.centers.Reset(s.features)
	x.centers.Append(centers)
	x.ends = Sized(x.ends, x.centers.length)
	clear(x.ends)
	for _, match := range nearest {
		x.ends[match.Index()]++
	}
	x.filed.Reset(s.features)
	for c, count := range x.ends {
		x.ends[c] = len(x.filed.blocks) / s.features
		for ; count > 0; count -= Lanes {
			x.filed.open(count < Lanes)
		}
	}
	for i, match := range nearest {
		end := &x.ends[match.Index()]
		copyLane(x.filed.Lane(*end), s.Lane(i), s.features)
		*end++
	}
}

// Around returns a ball that is right for distances up to limit. Its Members are not those of the Set.
func (x *Index) Around(center []float32, limit float32) *Ball {
	// By the triangle inequality a member in the ball is filed at most this far away.
	// The margin covers the rounding of a Match.
	near := x.near.Around(&x.centers, center)
	reach := Sqrt(near.distances[argmin(near.distances)]) + float32(2*Sqrt(limit))
	features, found := x.filed.features, x.ball.distances[:0]
	for _, c := range near.Members(min(1.01*reach*reach, largest)) {
		from, to := 0, padded(x.ends[c])
		if c > 0 {
			from = padded(x.ends[c-1])
		}
		size := len(found)
		found = slices.Grow(found, to-from)[:size+to-from]
		distances(x.filed.blocks[from*features:to*features], center[:features], found[size:])
	}
	x.ball.distances, x.ball.masks = found, Sized(x.ball.masks, len(found)/Lanes)
	return &x.ball
}

// Holding is Ball.Holding around a centre.
func (x *Index) Holding(center []float32, k int, guess float32) float32 {
	return holding(k, guess, func(limit float32) *Ball { return x.Around(center, limit) })
}
