package files

import (
	"math/bits"
	"slices"
)

// A sortKey is an entry's time and place.
type sortKey struct {
	time int64
	at   int
}

// sortKeys sorts by time, stably, and returns the sorted keys and the other buffer. It is a radix
// sort, several times faster than comparing however the times lie.
func sortKeys(keys, spare []sortKey) (sorted, free []sortKey) {
	if len(keys) == 0 {
		return keys, spare
	}
	lowest, highest, inOrder := keys[0].time, keys[0].time, true
	for _, key := range keys {
		inOrder = inOrder && key.time >= highest
		lowest, highest = min(lowest, key.time), max(highest, key.time)
	}
	if inOrder {
		return keys, spare
	}
	const digitBits = 11
	spare = slices.Grow(spare[:0], len(keys))[:len(keys)]
	for shift := 0; shift < bits.Len64(uint64(highest-lowest)); shift += digitBits {
		digit := func(key sortKey) uint64 { return uint64(key.time-lowest) >> (shift & 63) % (1 << digitBits) }
		var places [1 << digitBits]int32
		for _, key := range keys {
			places[digit(key)]++
		}
		place := int32(0)
		for i, count := range places {
			places[i], place = place, place+count
		}
		for _, key := range keys {
			spare[places[digit(key)]] = key
			places[digit(key)]++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}
