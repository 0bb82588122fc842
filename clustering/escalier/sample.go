package escalier

import (
	"math"

	"escalier/clustering"
	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

// The capacities are whole blocks of a kernel.Set.
const fullCapacity, compactCapacity = 8192, 2048

// A sample holds recent points. Once full it overwrites the oldest in place, so that
// consecutive snapshots differ little.
type sample struct {
	kernel.Set
	features, capacity, oldest int
}

func newSample(stream clustering.Stream) sample {
	s := sample{Set: kernel.NewSet(stream.Features), features: stream.Features, capacity: fullCapacity}
	if stream.Compact {
		s.capacity = compactCapacity
	}
	return s
}

func (s *sample) add(points []float32) {
	room := min(len(points), (s.capacity-s.Len())*s.features)
	s.Append(points[:room])
	for points = points[room:]; len(points) > 0; points = points[s.features:] {
		s.Put(s.oldest, points[:s.features])
		s.oldest = (s.oldest + 1) % s.capacity
	}
}

// keepNewest forgets all but about the newest count points.
func (s *sample) keepNewest(count int) {
	if count >= s.Len() {
		return
	}
	s.Cut(s.oldest, s.Len()-count)
	s.oldest = 0
}

func (s *sample) rescale(change clustering.Rescaling) {
	point := make([]float32, s.features)
	for i := range s.Len() {
		s.Get(i, point)
		change.Apply(point)
		s.Put(i, point)
	}
}

// A side is the range of one feature. Its fields are exported for the snapshot.
type side struct{ Low, Width float32 }

// measure writes the range of each feature into box, ignoring the most extreme point at each end
// among some five hundred.
func (s *sample) measure(box []side) {
	infinity := float32(math.Inf(1))
	stride := (s.Len()/kernel.Lanes/20 + 1) * kernel.Lanes
	for f := range box {
		lows := [2]float32{infinity, infinity}
		highs := lows
		for first := 0; first < s.Len(); first += stride {
			for _, x := range s.Lane(first)[f*kernel.Lanes:][:min(kernel.Lanes, s.Len()-first)] {
				if x < lows[1] {
					insert(&lows, x)
				}
				if -x < highs[1] {
					insert(&highs, -x)
				}
			}
		}
		rank := min(1, s.Len()/300)
		box[f] = side{lows[rank], -highs[rank] - lows[rank]}
	}
}

func insert(least *[2]float32, x float32) {
	if least[1] = x; x < least[0] {
		least[0], least[1] = x, least[0]
	}
}

func (s *sample) state(c *snapshot.Codec) {
	s.State(c)
	c.Values(&s.oldest)
	c.Require(s.Len() <= s.capacity && (s.oldest == 0 || s.Len() == s.capacity && uint(s.oldest) < uint(s.capacity)), "sample size")
}
