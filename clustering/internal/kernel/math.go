package kernel

import "math"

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
