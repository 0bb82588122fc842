//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// VBMI2 marks the processors that do not slow down for 512-bit instructions.
var hasAVX2, hasAVX512 = cpu.X86.HasAVX2, cpu.X86.HasAVX512F && cpu.X86.HasAVX512VBMI2

func distances(blocks, point, out []float32) {
	switch {
	case hasAVX512:
		distancesAVX512(blocks, point, out)
	case hasAVX2:
		distancesAVX2(blocks, point, out)
	default:
		distancesPortable(blocks, point, out)
	}
}

func argmin(values []float32) int {
	if hasAVX2 {
		return argminAVX2(values)
	}
	return argminPortable(values)
}

func nearest(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32) {
	switch {
	case hasAVX512:
		nearestAVX512(block, centers, features, index, distance)
	case hasAVX2:
		nearestAVX2(block, centers, features, index, distance)
	default:
		nearestPortable(block, centers, features, index, distance)
	}
}

func nearestTwo(block, centers []float32, features int, first, second *[Lanes]Match) {
	switch {
	case hasAVX512:
		nearestTwoAVX512(block, centers, features, first, second)
	case hasAVX2:
		nearestTwoAVX2(block, centers, features, first, second)
	default:
		nearestTwoPortable(block, centers, features, first, second)
	}
}

func within(values []float32, bound float32, masks []uint32) {
	if hasAVX2 {
		withinAVX2(values, bound, masks)
	} else {
		withinPortable(values, bound, masks)
	}
}

func list(values []float32, bound float32, masks []uint32, members []int32) int {
	if hasAVX512 {
		return listAVX512(values, bound, members)
	}
	return listByMasks(values, bound, masks, members)
}

func kth(block *[Lanes]float32, count, k int) float32 {
	if hasAVX2 {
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

//go:noescape
func distancesAVX512(blocks, point, out []float32)

//go:noescape
func nearestAVX512(block, centers []float32, features int, index *[Lanes]int32, distance *[Lanes]float32)

//go:noescape
func nearestTwoAVX512(block, centers []float32, features int, first, second *[Lanes]Match)

//go:noescape
func listAVX512(values []float32, bound float32, members []int32) int
