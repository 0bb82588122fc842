package micro

import (
	"escalier/clustering"
	"escalier/clustering/snapshot"
)

// A Feature summarises weighted points. It says the same as the papers' (w, CF1, CF2), without
// their loss of precision far from the origin.
type Feature struct {
	Weight float64
	// Scatter is the weighted sum of squared distances from Center.
	Scatter float64
	Center  []float64
}

// SetPoint makes f a single point, in the memory of its old centre.
func (f *Feature) SetPoint(point []float32, weight float64) {
	f.Weight, f.Scatter, f.Center = weight, 0, convert(f.Center, point)
}

// Fits reports whether f and other, whose centres are the squared distance apart, would together
// have a radius of at most epsilon.
func (f *Feature) Fits(other *Feature, distance, epsilon float64) bool {
	total := f.Weight + other.Weight
	return f.Scatter+other.Scatter+distance*f.Weight*other.Weight/total <= epsilon*epsilon*total
}

// Add takes in the points of other.
func (f *Feature) Add(other *Feature) { f.combine(other.Center, other.Weight, other.Scatter) }

// Subtract gives up the points of other, which must be fewer than f's.
func (f *Feature) Subtract(other *Feature) { f.combine(other.Center, -other.Weight, -other.Scatter) }

func (f *Feature) combine(center []float64, weight, scatter float64) {
	share, distance := weight/(f.Weight+weight), 0.0
	for i, x := range center {
		step := x - f.Center[i]
		distance += float64(step * step)
		f.Center[i] += float64(step * share)
	}
	f.Scatter = max(0, f.Scatter+scatter+float64(distance*f.Weight*share))
	f.Weight += weight
}

// Fade multiplies the weight of every point by factor.
func (f *Feature) Fade(factor float64) {
	f.Weight, f.Scatter = float64(f.Weight*factor), float64(f.Scatter*factor)
}

// Rescale moves f into a new scale, taking its scatter to be the same along every feature.
func (f *Feature) Rescale(change clustering.Rescaling) {
	var stretch float64
	for _, factor := range change.Factor {
		stretch += float64(float64(factor) * float64(factor))
	}
	f.Scatter *= stretch / float64(len(f.Center))
	center := convert[float32](nil, f.Center)
	change.Apply(center)
	f.Center = convert(f.Center, center)
}

// State writes or reads a Feature of points with that many coordinates.
func (f *Feature) State(c *snapshot.Codec, features int) {
	if c.Reading() {
		f.Center = make([]float64, features)
	}
	c.Values(&f.Weight, &f.Scatter, f.Center)
	c.Require(f.Weight > 0 && f.Scatter >= 0, "micro-cluster")
}

// convert returns point in another precision, in buffer's memory if it is large enough.
func convert[To, From float32 | float64](buffer []To, point []From) []To {
	if cap(buffer) < len(point) {
		buffer = make([]To, len(point))
	}
	buffer = buffer[:len(point)]
	for i, x := range point {
		buffer[i] = To(x)
	}
	return buffer
}
