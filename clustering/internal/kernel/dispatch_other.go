//go:build !amd64 || purego

package kernel

func distances(blocks, point, out []float32) { distancesPortable(blocks, point, out) }

func argmin(values []float32) int { return argminPortable(values) }

func nearest(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32) {
	nearestPortable(block, centers, features, index, distance)
}

func nearestTwo(block, centers []float32, features int, first, second *[Lanes]Match) {
	nearestTwoPortable(block, centers, features, first, second)
}

func within(values []float32, bound float32, masks []uint32) { withinPortable(values, bound, masks) }

func list(values []float32, bound float32, masks []uint32, members []int32) int {
	return listByMasks(values, bound, masks, members)
}

func kth(block *[Lanes]float32, count, k int) float32 { return kthPortable(block, count, k) }
