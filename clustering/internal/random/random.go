// Package random is a generator whose whole state is one number, so that it fits in a snapshot,
// and whose output is the same on every platform.
package random

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"escalier/clustering/internal/kernel"
)

// A Source is Steele, Lea and Flood's SplitMix64. Any value is a good seed.
type Source uint64

// Uint64 returns 64 random bits.
func (s *Source) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a number in [0, n), for a positive n.
func (s *Source) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Float64 returns a number in [0, 1).
func (s *Source) Float64() float64 {
	return float64(float64(s.Uint64()>>11) * 0x1p-53)
}

// Normal returns a standard normal deviate, by Marsaglia's polar method.
func (s *Source) Normal() float64 {
	for {
		x, y := float64(2*s.Float64())-1, float64(2*s.Float64())-1
		if r := float64(x*x) + float64(y*y); r > 0 && r < 1 {
			return float64(x * math.Sqrt(-2*kernel.Log(r)/r))
		}
	}
}

// Spread yields count ascending numbers in [0, n), one from each of count equal stretches,
// or all of them if count is at least n.
func (s *Source) Spread(n, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		count = min(count, n)
		from := 0
		for i := 1; i <= count; i++ {
			pick, to := from, int(int64(i)*int64(n)/int64(count))
			if to > from+1 {
				pick += s.IntN(to - from)
			}
			if !yield(pick) {
				return
			}
			from = to
		}
	}
}

// AppendRows appends count of the rows, chosen by Spread, to sample. Rows have the given width.
func AppendRows[E any](s *Source, sample, rows []E, width, count int) []E {
	if count*width >= len(rows) {
		return append(sample, rows...)
	}
	sample = slices.Grow(sample, count*width)
	for i := range s.Spread(len(rows)/width, count) {
		sample = append(sample, rows[i*width:][:width]...)
	}
	return sample
}
