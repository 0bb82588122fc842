//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func distances(blocks, point, out []float32) {
	if cpu.X86.HasAVX2 {
		distancesAVX2(blocks, point, out)
	} else {
		distancesPortable(blocks, point, out)
	}
}

func argmin(values []float32) int {
	if cpu.X86.HasAVX2 {
		return argminAVX2(values)
	}
	return argminPortable(values)
}

func nearest(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32) {
	if cpu.X86.HasAVX2 {
		nearestAVX2(block, centers, features, index, distance)
	} else {
		nearestPortable(block, centers, features, index, distance)
	}
}

func nearestTwo(block, centers []float32, features int, first, second *[Lanes]Match) {
	if cpu.X86.HasAVX2 {
		nearestTwoAVX2(block, centers, features, first, second)
	} else {
		nearestTwoPortable(block, centers, features, first, second)
	}
}

func within(values []float32, bound float32, masks []uint32) {
	if cpu.X86.HasAVX2 {
		withinAVX2(values, bound, masks)
	} else {
		withinPortable(values, bound, masks)
	}
}

func kth(block *[Lanes]float32, count, k int) float32 {
	if cpu.X86.HasAVX2 {
		return kthAVX2(block, count, k)
	}
	return kthPortable(block, count, k)
}

//go:noescape
func kthAVX2(block *[Lanes]float32, count, k int) float32

//go:noescape
func distancesAVX2(blocks, point, out []float32)

//go:noescape
func argminAVX2(values []float32) int

//go:noescape
func nearestAVX2(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32)

//go:noescape
func nearestTwoAVX2(block, centers []float32, features int, first, second *[Lanes]Match)

//go:noescape
func withinAVX2(values []float32, bound float32, masks []uint32)
