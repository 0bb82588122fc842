package haea

import "math/rand/v2"

// MaxOperators is the most operators that an Evolution can have.
const MaxOperators = 3

// Rates holds the probability with which an individual applies each operator. The zero value
// gives all operators the same chance.
type Rates [MaxOperators]float64

// normalize makes the first n rates sum to one.
func (r *Rates) normalize(n int) {
	var sum float64
	for _, rate := range r[:n] {
		sum += rate
	}
	for i := range r[:n] {
		if sum > 0 {
			r[i] /= sum
		} else {
			r[i] = 1 / float64(n)
		}
	}
}

// pick draws one of n operators.
func (r *Rates) pick(rng *rand.Rand, n int) int {
	if *r == (Rates{}) {
		r.normalize(n)
	}
	draw := rng.Float64()
	for i, rate := range r[:n-1] {
		if draw -= rate; draw < 0 {
			return i
		}
	}
	return n - 1
}

// scale rewards or punishes one of n operators.
func (r *Rates) scale(operator int, factor float64, n int) {
	r[operator] = float64(r[operator] * factor)
	r.normalize(n)
}
