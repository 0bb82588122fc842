// Package kernel holds the arithmetic that clustering spends its time in, with AVX2 and AVX-512
// versions that give the same bits as their portable twins.
//
// Results must not depend on the platform. Go fuses x*y + z on some processors unless the product is
// converted explicitly, so the clustering packages write float32(x*y) + z or float64(x*y) + z, and
// use this package's Exp and Log. All distances here are squared.
package kernel

import (
	"math"
	"slices"

	"escalier/clustering/snapshot"
)

// Lanes is the number of points in a block, which the kernels handle at once.
const Lanes = 32

// A Set holds points in blocks of Lanes, feature by feature within a block.
// The unused lanes of the last block lie at infinity.
type Set struct {
	features, length int
	blocks           []float32
}

// NewSet returns an empty set of points with the given number of features.
func NewSet(features int) Set { return Set{features: features} }

// Len returns the number of points.
func (s *Set) Len() int { return s.length }

// Reset empties the set for points with the given number of features, and keeps its memory.
func (s *Set) Reset(features int) { *s = Set{features: features, blocks: s.blocks[:0]} }

// Append adds points, given row by row.
func (s *Set) Append(points []float32) {
	features := s.features
	for len(points) >= features {
		used := s.length % Lanes
		count := min(Lanes-used, len(points)/features)
		if used == 0 {
			s.open(count < Lanes)
		}
		block := s.blocks[len(s.blocks)-Lanes*features:]
		for f := range features {
			column, at := block[f*Lanes+used:][:count], f
			for lane := range column {
				column[lane] = points[at]
				at += features
			}
		}
		s.length += count
		points = points[count*features:]
	}
}

// AppendFrom adds point i of another set.
func (s *Set) AppendFrom(other *Set, i int) {
	if s.length%Lanes == 0 {
		s.open(true)
	}
	copyLane(s.Lane(s.length), other.Lane(i), s.features)
	s.length++
}

func copyLane(to, from []float32, features int) {
	for at := 0; at < features*Lanes; at += Lanes {
		to[at] = from[at]
	}
}

// open adds a block, with every lane unused or else with arbitrary content.
func (s *Set) open(unused bool) {
	size := len(s.blocks)
	s.blocks = slices.Grow(s.blocks, Lanes*s.features)[:size+Lanes*s.features]
	for at := size; unused && at < len(s.blocks); at += Lanes {
		*(*[Lanes]float32)(s.blocks[at:]) = infinities
	}
}

// Put overwrites point i.
func (s *Set) Put(i int, point []float32) {
	lane := s.Lane(i)
	for f, x := range point {
		lane[f*Lanes] = x
	}
}

// Get copies point i into point.
func (s *Set) Get(i int, point []float32) {
	lane := s.Lane(i)
	for f := range point {
		point[f] = lane[f*Lanes]
	}
}

// Remove deletes point i by moving the last point into its place.
func (s *Set) Remove(i int) {
	s.length--
	to, from := s.Lane(i), s.Lane(s.length)
	for at := 0; at < s.features*Lanes; at += Lanes {
		to[at] = from[at]
		from[at] = infinities[0]
	}
	s.blocks = s.blocks[:padded(s.length)*s.features]
}

// Distances returns the distance from point to every member, in buffer's memory if it is large enough.
// Features that point lacks do not count.
func (s *Set) Distances(point, buffer []float32) []float32 {
	buffer = s.perLane(buffer)
	distances(s.blocks, point[:s.features], buffer)
	return buffer[:s.length]
}

// Nearest returns the first member that is nearest to point and its distance, or -1 if there is none.
func (s *Set) Nearest(point []float32) (int, float32) {
	var buffer [8 * Lanes]float32
	best, least := -1, float32(math.Inf(1))
	for first := 0; first < s.length; first += len(buffer) {
		part := buffer[:min(len(buffer), padded(s.length)-first)]
		distances(s.blocks[first*s.features:][:len(part)*s.features], point[:s.features], part)
		if i := argmin(part); part[i] < least {
			best, least = first+i, part[i]
		}
	}
	return best, least
}

// State writes or reads the points.
func (s *Set) State(c *snapshot.Codec) {
	snapshot.Slice(c, &s.blocks)
	c.Values(&s.length)
	if !c.Require(s.length >= 0 && s.length <= len(s.blocks) && padded(s.length)*s.features == len(s.blocks), "point count") {
		s.Reset(s.features)
	}
}

// Lane returns point i as a slice that holds feature f at index f*Lanes.
func (s *Set) Lane(i int) []float32 { return s.blocks[s.offset(i):] }

func (s *Set) block(first int) []float32 { return s.blocks[first*s.features:][:Lanes*s.features] }

func (s *Set) offset(i int) int { return i&^(Lanes-1)*s.features + i&(Lanes-1) }

func (s *Set) perLane(buffer []float32) []float32 { return Sized(buffer, padded(s.length)) }

var infinities = [Lanes]float32(slices.Repeat([]float32{float32(math.Inf(1))}, Lanes))

func padded(length int) int { return (length + Lanes - 1) &^ (Lanes - 1) }

// Sized returns a slice of the given length and arbitrary content, in buffer's memory if it is large enough.
func Sized[E any](buffer []E, length int) []E {
	return slices.Grow(buffer[:0], length)[:length]
}

// Distance returns the distance between two complete points, exactly as Set.Distances does.
func Distance(a, b []float32) float32 {
	var sum float32
	for f, x := range a {
		d := x - b[f]
		sum += float32(d * d)
	}
	return sum
}

// Missing reports whether x is NaN, which marks a feature that a query point lacks.
func Missing(x float32) bool { return x != x }

// Cut rotates the set so that the block of point first comes first, and then drops that block and
// those after it, as far as count points from first reach.
func (s *Set) Cut(first, count int) {
	pivot := first &^ (Lanes - 1) * s.features
	if pivot > 0 {
		head := slices.Clone(s.blocks[:pivot])
		copy(s.blocks[copy(s.blocks, s.blocks[pivot:]):], head)
	}
	count = min(padded(first%Lanes+count), len(s.blocks)/s.features)
	s.blocks = s.blocks[:copy(s.blocks, s.blocks[count*s.features:])]
	s.length = max(0, s.length-count)
}
