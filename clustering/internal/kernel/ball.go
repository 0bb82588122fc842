package kernel

import (
	"math"
	"math/bits"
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
	b.members = Sized(b.members, len(b.distances))
	return b.members[:list(b.distances, distance, b.masks, b.members)]
}

// listByMasks writes the positions of the values up to bound to members, which is as long as values.
func listByMasks(values []float32, bound float32, masks []uint32, members []int32) (count int) {
	within(values, bound, masks)
	for block, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			members[count] = int32(block*Lanes + bits.TrailingZeros32(mask))
			count++
		}
	}
	return count
}

// Holding returns the least distance that holds k members, at most Lanes, or all if there are fewer.
// The guess only saves time, most when it is slightly too large.
func (b *Ball) Holding(k int, guess float32) float32 {
	return holding(k, guess, func(float32) *Ball { return b })
}

// largest is a finite distance that holds every member.
const largest = math.MaxFloat32 / 8

// holding widens a ball, which must be right up to the limit that it is asked for, until it holds k members.
func holding(k int, guess float32, ball func(limit float32) *Ball) float32 {
	for limit := max(guess, 1e-12); ; limit *= 3 {
		b := ball(limit)
		if members := b.Members(limit); len(members) >= k || limit >= largest {
			return b.kth(members, k)
		}
	}
}

// kth returns the kth least distance of some members. That of any block of them is an upper bound,
// so each round leaves fewer.
func (b *Ball) kth(members []int32, k int) float32 {
	for {
		block, count := infinities, min(len(members), Lanes)
		for i, member := range members[:count] {
			block[i] = b.distances[member]
		}
		bound := kth(&block, count, min(k, count))
		if count == len(members) {
			return bound
		}
		kept := 0
		for _, member := range members { // without a branch, which would be a coin toss
			members[kept] = member
			kept += int((math.Float32bits(b.distances[member]) - math.Float32bits(bound)) >> 31)
		}
		if members = members[:kept]; kept < k {
			return bound
		}
	}
}
