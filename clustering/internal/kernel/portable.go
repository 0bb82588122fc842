package kernel

import (
	"math"
	"slices"
)

func distancesPortable(blocks, point, out []float32) {
	for ; len(out) > 0; out = out[Lanes:] {
		var sums [Lanes]float32
		for _, x := range point {
			if !Missing(x) {
				for lane, y := range (*[Lanes]float32)(blocks) {
					d := y - x
					sums[lane] += float32(d * d)
				}
			}
			blocks = blocks[Lanes:]
		}
		copy(out, sums[:])
	}
}

func argminPortable(values []float32) int {
	best := 0
	for i, v := range values {
		if v < values[best] {
			best = i
		}
	}
	return best
}

func nearestPortable(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32) {
	var next [Lanes]float32
	clear(index[:])
	*distance = infinities
	for c := range len(centers) / features {
		distancesPortable(block, centers[c*features:][:features], next[:])
		for lane, d := range next {
			if d < distance[lane] {
				index[lane], distance[lane] = int32(c), d
			}
		}
	}
}

func nearestTwoPortable(block, centers []float32, features int, first, second *[Lanes]Match) {
	var next [Lanes]float32
	for lane := range Lanes {
		first[lane], second[lane] = NoMatch, NoMatch
	}
	var index Match
	for center := range slices.Chunk(centers, features) {
		distancesPortable(block, center, next[:])
		for lane, d := range next {
			match := Match(math.Float32bits(d))&^(MaxMatches-1) | index
			first[lane], second[lane] = min(first[lane], match), min(second[lane], max(first[lane], match))
		}
		index++
	}
}

func withinPortable(values []float32, bound float32, masks []uint32) {
	clear(masks)
	for i, v := range values {
		if v <= bound {
			masks[i/Lanes] |= 1 << (i % Lanes)
		}
	}
}

func kthPortable(block *[Lanes]float32, count, k int) float32 {
	sorted := *block
	slices.Sort(sorted[:count])
	return sorted[k-1]
}
