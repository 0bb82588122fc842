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

//go:noescape
func distancesAVX2(blocks, point, out []float32)

//go:noescape
func argminAVX2(values []float32) int
