package kernel

import (
	"math"
	"math/bits"
	"slices"
)

// A Ball answers questions about the members of a Set around one centre. It reuses its memory.
type Ball struct {
	distances []float32
	masks     []uint32
	members   []int32
}

// Around measures the distance from center to every member of s.
func (b *Ball) Around(s *Set, center []float32) *Ball {
	b.distances = s.Distances(center, b.distances)[:padded(s.length)]
	b.masks = Sized(b.masks, len(b.distances)/Lanes)
	return b
}

// Count returns the number of members within a finite distance.
func (b *Ball) Count(distance float32) int {
	within(b.distances, distance, b.masks)
	count := 0
	for _, mask := range b.masks {
		count += bits.OnesCount32(mask)
	}
	return count
}

// Members lists the members within a finite distance. The list is valid until the next call.
func (b *Ball) Members(distance float32) []int32 {
	within(b.distances, distance, b.masks)
	b.members = b.members[:0]
	for block, mask := range b.masks {
		for ; mask != 0; mask &= mask - 1 {
			b.members = append(b.members, int32(block*Lanes+bits.TrailingZeros32(mask)))
		}
	}
	return b.members
}

// Holding returns the least distance that holds k members, at most Lanes, or all if there are fewer.
// The guess only saves time, most when it is slightly too large.
func (b *Ball) Holding(k int, guess float32) float32 {
	guess = max(guess, 1e-12)
	for guess < math.MaxFloat32/8 && b.Count(guess) < k {
		guess *= 3
	}
	// The kth of any block of members is an upper bound, so each round leaves fewer of them.
	members := b.Members(guess)
	for {
		block, count := infinities, min(len(members), Lanes)
		for i, member := range members[:count] {
			block[i] = b.distances[member]
		}
		bound := kth(&block, count, min(k, count))
		if count == len(members) {
			return bound
		}
		if members = slices.DeleteFunc(members, func(i int32) bool { return b.distances[i] >= bound }); len(members) < k {
			return bound
		}
	}
}
