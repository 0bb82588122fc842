//go:build !amd64 || purego

package kernel

func distances(blocks, point, out []float32) { distancesPortable(blocks, point, out) }

func argmin(values []float32) int { return argminPortable(values) }
