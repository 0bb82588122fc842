package kernel

import "math"

// Sqrt returns the square root of x, which is exact on every platform.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Blend moves a point by a share of the way to another.
func Blend(point, toward []float32, share float32) {
	for f, x := range toward {
		point[f] += float32(share * (x - point[f]))
	}
}

// Exp returns e**x to about 14 digits. Unlike math.Exp it gives the same bits on every platform.
func Exp(x float64) float64 {
	x = max(-800, min(x, 800))
	twos := math.Round(x / math.Ln2)
	rest := x - float64(twos*math.Ln2)
	sum := 1.0
	for n := 12.0; n > 0; n-- {
		sum = 1 + float64(sum*(rest/n))
	}
	return math.Ldexp(sum, int(twos))
}

// Log returns the natural logarithm of a positive, finite x to about 14 digits.
// Unlike math.Log it gives the same bits on every platform.
func Log(x float64) float64 {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = fraction+fraction, twos-1
	}
	s := (fraction - 1) / (fraction + 1)
	sum := 0.0
	for n := 19.0; n > 0; n -= 2 {
		sum = 2/n + float64(sum*(s*s))
	}
	return float64(float64(twos)*math.Ln2) + float64(s*sum)
}
