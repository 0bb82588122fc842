package clustertest

import (
	"math"
	"slices"

	"escalier/clustering"
	"escalier/clustering/internal/random"
)

// A Shape draws one point.
type Shape func(rng *random.Source) []float64

// Blob is a round Gaussian.
func Blob(deviation float64, center ...float64) Shape {
	return func(rng *random.Source) []float64 {
		point := slices.Clone(center)
		for f := range point {
			point[f] += float64(deviation * rng.Normal())
		}
		return point
	}
}

// Ring is a blurred circle around the origin of the plane.
func Ring(deviation, radius float64) Shape {
	return func(rng *random.Source) []float64 {
		x, y := rng.Normal(), rng.Normal()
		stretch := (radius + float64(deviation*rng.Normal())) / math.Sqrt(float64(x*x)+float64(y*y))
		return []float64{x * stretch, y * stretch}
	}
}

// Box is uniform between two corners.
func Box(low, high []float64) Shape {
	return func(rng *random.Source) []float64 {
		point := slices.Clone(low)
		for f := range point {
			point[f] += float64(rng.Float64() * (high[f] - low[f]))
		}
		return point
	}
}

// A Stream is generated points.
type Stream struct {
	Features int
	Values   []float64
	// Shapes holds the index of the shape that drew each point. Sources holds it as a letter, "a"
	// for the first, as though each shape were a sensor.
	Shapes  []int
	Sources []string
}

// Draw returns points of shapes that are picked at random. The same seed gives the same points.
func Draw(seed uint64, points int, shapes ...Shape) Stream {
	var s Stream
	rng := random.Source(seed)
	for range points {
		shape := rng.IntN(len(shapes))
		point := shapes[shape](&rng)
		s.Features, s.Values = len(point), append(s.Values, point...)
		s.Shapes, s.Sources = append(s.Shapes, shape), append(s.Sources, string(rune('a'+shape)))
	}
	return s
}

// Then returns s followed by next.
func (s Stream) Then(next Stream) Stream {
	return Stream{next.Features, slices.Concat(s.Values, next.Values), slices.Concat(s.Shapes, next.Shapes), slices.Concat(s.Sources, next.Sources)}
}

// Map returns s with every value changed.
func (s Stream) Map(change func(row, feature int, value float64) float64) Stream {
	s.Values = slices.Clone(s.Values)
	for i, value := range s.Values {
		s.Values[i] = change(i/s.Features, i%s.Features, value)
	}
	return s
}

// Windows cuts s into windows of a size.
func (s Stream) Windows(size int) []clustering.Window {
	var windows []clustering.Window
	for from := 0; from < len(s.Sources); from += size {
		to := min(from+size, len(s.Sources))
		windows = append(windows, clustering.Window{Values: s.Values[from*s.Features : to*s.Features], Sources: s.Sources[from:to]})
	}
	return windows
}

// Points returns s as an Algorithm takes it, without scaling.
func (s Stream) Points() clustering.Points {
	points := clustering.Points{Sources: s.Sources, Steps: make([]float32, s.Features)}
	for _, value := range s.Values {
		points.Values = append(points.Values, float32(value))
	}
	return points
}
