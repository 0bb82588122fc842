package escalier

import "escalier/clustering/internal/kernel"

const (
	// leastSurprise is the log-likelihood ratio by which a cluster must stand out from the noise.
	leastSurprise = 12
	// noiseProbes is the number of random points that measure the room between the cells.
	noiseProbes = 128
	// A cell whose radius is this many times its group's is in the group's tail, or has strayed into noise.
	tailRadii, stragglerRadii = 2, 30
)

// leastLift is the lift below which a cell holds only noise: five times that of the noise, but never so
// much that it would cut into the usual cell. A single feature leaves no room to measure noise in.
func (a *Algorithm) leastLift() float32 {
	if a.features == 1 {
		return 0.3
	}
	usual := float32(2)
	for _, c := range a.cells {
		usual += min(c.Lift, 5)
	}
	usual /= float32(len(a.cells) + 1)
	return min(max(0.15, 5*a.noise), 0.8, 0.4*usual)
}

// surprise returns the log-likelihood ratio of the cell against even noise of the given lift.
func (c cell) surprise(noise float32) float64 {
	ratio := float64(max(1, c.Lift/min(max(noise, 0.1), 0.5)))
	return float64(float64(c.Count) * (kernel.Log(ratio) - 1 + 1/ratio))
}

// measureNoise returns the lift of the points that no cell recognises: their share of the sample, over
// the share of the box that no cell reaches.
func (r run) measureNoise() float32 {
	probes := make([]float32, noiseProbes*r.features)
	for i := range probes {
		side := r.box[i%r.features]
		probes[i] = side.Low + float32(side.Width*float32(r.random.Float64()))
	}
	r.batch.Reset(r.features)
	r.batch.Append(probes)
	_, room := r.recognise(&r.batch)
	return float32((r.unrecognised+1)*noiseProbes) / float32(r.sample.Len()*(room+1))
}

// publish gives each linked cell its peak as its group, unless noise could explain the cell or the whole
// group. It reports whether any cell has a group.
func (r run) publish() bool {
	r.noise = r.measureNoise()
	surprise := make([]float64, len(r.cells))
	for i, c := range r.cells {
		surprise[r.peaks[i]] += c.surprise(r.noise)
	}
	clean, published := r.remote < r.sample.Len()/25, false
	// The more features, the higher the lift that noise reaches by chance.
	unmistakable := float32(r.features*r.features) / 2
	for i, peak := range r.peaks {
		c, usual := &r.cells[i], r.radiusAt(peak, 0.33)
		c.Group, c.Tail = noGroup, clean && r.radii[i] > tailRadii*usual
		straggler := r.radii[i] > stragglerRadii*usual && c.Lift < unmistakable
		if surprise[peak] >= leastSurprise && c.Count > 0 && !straggler {
			c.Group, published = int32(peak), true
		}
	}
	return published
}
