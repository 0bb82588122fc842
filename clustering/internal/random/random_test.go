package random

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUint64IsSplitMix64(t *testing.T) {
	var s Source
	assert.Equal(t, []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}, []uint64{s.Uint64(), s.Uint64()})
}

func TestNormalHasItsMoments(t *testing.T) {
	const n = 50_000
	var s Source
	var mean, variance, fourth float64
	for range n {
		x := s.Normal()
		mean, variance, fourth = mean+x/n, variance+x*x/n, fourth+x*x*x*x/n
	}
	assert.InDeltaSlice(t, []float64{0, 1, 1}, []float64{mean, variance, fourth / 3}, 0.04)
}

func TestSpreadIsEvenButDoesNotFollowARoundRobin(t *testing.T) {
	var s Source
	var turns [4]int
	for i, pick := range slices.Collect(s.Spread(4000, 1000)) {
		assert.Equal(t, i, pick/4)
		turns[pick%4]++
	}
	assert.InDeltaSlice(t, []int{250, 250, 250, 250}, turns[:], 50)
	assert.Equal(t, []int{0, 1, 2}, slices.Collect(s.Spread(3, 10)))
}
