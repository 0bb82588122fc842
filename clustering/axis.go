package clustering

import (
	"cmp"
	"slices"
)

// settling is the number of full surveys in which a feature must vary before it is fenced.
const settling = 2

// An axis is what the scaler knows of one feature, in the feature's own units.
// Its fields are exported for the snapshot.
type axis struct {
	// A value x is scaled to (x - Origin) / Unit. Unit is zero until a value is seen.
	Origin, Unit float64
	// Low and High bound the usual values, and BulkLow and BulkHigh do without the far ones.
	Low, High, BulkLow, BulkHigh float64
	// Step is the distance between neighbouring values of a quantised feature.
	Step float64
	// Surveys counts the full surveys in which the feature varied, up to settling.
	Surveys int32
}

func (a *axis) settled() bool { return a.Surveys >= settling }

// fence returns the bounds beyond which a value is a fault rather than a variation.
func (a *axis) fence() (low, high float64) {
	margin := a.High - a.Low
	return a.Low - margin, a.High + margin
}

// learn takes a survey's values, and reorders them. A fixed unit is kept, unless it is zero.
func (a *axis) learn(values []float64, full bool, fixed float64) {
	if a.settled() {
		if values = a.admit(values); values == nil {
			return
		}
	}
	slices.Sort(values)
	low, high := span(values, 0.01)
	bulkLow, bulkHigh := bulk(values)
	if a.settled() {
		low, high = bulkLow, bulkHigh
	}
	if a.Surveys > 0 {
		low, high = min(low, a.Low), max(high, a.High)
		bulkLow, bulkHigh = min(bulkLow, a.BulkLow), max(bulkHigh, a.BulkHigh)
	}
	constant := a.High == a.Low
	a.Low, a.High, a.BulkLow, a.BulkHigh = low, high, bulkLow, bulkHigh

	unit := cmp.Or(fixed, bulkHigh-bulkLow, a.Unit, 1)
	if constant || a.Surveys == 0 || unit > a.Unit*tolerance {
		a.setUnit(quantile(values, 0.5), unit)
	}
	if !a.settled() {
		a.Step = quantum(values)
		if full && high > low {
			a.Surveys++
		}
	}
}

func (a *axis) setUnit(origin, unit float64) {
	if unit = max(unit, 1e-150); unit != a.Unit {
		a.Origin, a.Unit = origin, unit
	}
}

// admit returns the values inside the fence if the usual range should widen to them, and else nil.
// It widens when the fleet moves, so a few sensors that drift away cannot drag it along,
// and values that have left the fence have no say at all.
func (a *axis) admit(values []float64) []float64 {
	low, high := a.fence()
	inside, below, above := values[:0], 0, 0
	for _, x := range values {
		if x < low || x > high {
			continue
		}
		inside = append(inside, x)
		if x < a.BulkLow {
			below++
		} else if x > a.BulkHigh {
			above++
		}
	}
	if 2*len(inside) < len(values) || 3*max(below, above) < len(inside) {
		return nil
	}
	return inside
}

// bulk returns the 5% to 95% range of sorted values, leaving out any that lie far from the middle half.
func bulk(sorted []float64) (low, high float64) {
	if q1, q3 := quantile(sorted, 0.25), quantile(sorted, 0.75); q3 > q1 {
		far := float64(farQuartiles * (q3 - q1))
		from, _ := slices.BinarySearch(sorted, q1-far)
		to, _ := slices.BinarySearch(sorted, q3+far)
		sorted = sorted[from:max(to, from+1)]
	}
	return span(sorted, 0.05)
}

var farQuartiles = 6.0

// span returns the range of sorted values without a share of them at each end, or with them
// if the rest are all equal.
func span(sorted []float64, share float64) (low, high float64) {
	if low, high = quantile(sorted, share), quantile(sorted, 1-share); low < high {
		return low, high
	}
	return sorted[0], sorted[len(sorted)-1]
}

func quantile(sorted []float64, q float64) float64 {
	return sorted[int(float64(q*float64(len(sorted)-1))+0.5)]
}

// quantum returns the usual gap between the distinct sorted values, if they repeat as those of a coarse
// instrument do. It returns zero for a continuous feature, and for one with a few states.
func quantum(sorted []float64) float64 {
	var gaps []float64
	for i := 1; i < len(sorted); i++ {
		if gap := sorted[i] - sorted[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) < 6 || 2*len(gaps) > len(sorted) {
		return 0
	}
	slices.Sort(gaps)
	return quantile(gaps, 0.25)
}
