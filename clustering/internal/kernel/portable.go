package kernel

func distancesPortable(blocks, point, out []float32) {
	for ; len(out) > 0; out = out[Lanes:] {
		var sums [Lanes]float32
		for _, x := range point {
			for lane, y := range (*[Lanes]float32)(blocks) {
				d := y - x
				sums[lane] += float32(d * d)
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
