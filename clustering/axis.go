package clustering

import (
	"cmp"
	"math"
	"slices"
)

const (
	// settling is the number of full surveys in which a feature must vary before it is fenced.
	settling = 2
	// tolerance is the factor by which a settled feature may outgrow its unit.
	tolerance = 1.5
	// Values beyond the fence stretch the unit if their middle half is stretchFrom times as wide as the bulk.
	// Each survey keeps stretchDecay of that.
	stretchFrom, stretchDecay = 8, 0.98
)

// An axis is what the scaler knows of one feature, in the feature's own units.
// Its fields are exported for the snapshot.
type axis struct {
	// A value x is scaled to (x - Origin) * Factor, which is 1 / Unit. All are zero until a value is seen.
	Origin, Unit, Factor float64
	// Usual holds all but 1% of the values at each end, and Bulk all but 5%.
	Usual, Bulk interval
	// Void is the part of Bulk that is too empty to count towards the unit.
	Void float64
	// Stretch is the width of the values if most have left the fence and spread out. It fades slowly.
	Stretch float64
	// Step is the distance between neighbouring values of a quantised feature.
	Step float64
	// Surveys counts the full surveys in which the feature varied, until it is settled.
	Surveys    int32
	Irrelevant bool
}

type interval struct{ Low, High float64 }

func (i interval) width() float64 { return i.High - i.Low }

func (i interval) union(other interval) interval {
	return interval{min(i.Low, other.Low), max(i.High, other.High)}
}

func (a *axis) settled() bool { return a.Surveys >= settling }

// fence returns the bounds beyond which a value is a fault rather than a variation.
func (a *axis) fence() interval {
	return interval{a.Usual.Low - a.Usual.width(), a.Usual.High + a.Usual.width()}
}

// learn takes a survey's values, sorted unless the axis is settled. They are worth some full surveys.
// A fixed unit is kept, unless it is zero.
func (a *axis) learn(values []float64, worth int32, fixed float64) {
	first := a.Surveys == 0
	if a.settled() {
		a.follow(values)
	} else {
		a.settle(values, worth)
	}
	unit := a.Bulk.width() - a.Void
	if a.Irrelevant {
		unit *= damping
	}
	unit = max(cmp.Or(fixed, max(unit, a.Stretch), a.Unit, 1), 1/moderateBound)
	if first && unit != a.Unit || unit > a.Unit*tolerance || unit < a.Unit/tolerance {
		slices.Sort(values)
		a.Origin, a.Unit, a.Factor = quantile(values, 0.5), unit, 1/unit
	}
}

// settle learns from the first surveys, in which every value counts.
func (a *axis) settle(values []float64, worth int32) {
	usual, bulk := span(values, 0.01), span(values, 0.05)
	if a.Surveys == 0 {
		a.Usual, a.Bulk, a.Void = usual, bulk, void(values)
	}
	a.Usual, a.Bulk, a.Step = a.Usual.union(usual), a.Bulk.union(bulk), quantum(values)
	if usual.width() > 0 {
		a.Surveys += worth
	}
}

// follow widens the usual range when a third of the fleet leaves the bulk, so a few sensors that drift
// away cannot drag it along. Values beyond the fence have no say in that, and only ever set Stretch.
func (a *axis) follow(values []float64) {
	fence := a.fence()
	inside, below, above := 0, 0, 0
	for i, x := range values {
		if x < fence.Low || x > fence.High {
			continue
		}
		values[inside], values[i] = x, values[inside]
		if inside++; x < a.Bulk.Low {
			below++
		} else if x > a.Bulk.High {
			above++
		}
	}
	a.Stretch *= stretchDecay
	if outside := values[inside:]; len(outside) > inside {
		slices.Sort(outside)
		if spread := quantile(outside, 0.75) - quantile(outside, 0.25); spread > stretchFrom*a.Bulk.width() {
			a.Stretch = max(a.Stretch, spread+spread)
		}
	} else if 3*max(below, above) >= inside {
		slices.Sort(values[:inside])
		a.Bulk = a.Bulk.union(span(values[:inside], 0.05))
		a.Usual = a.Usual.union(a.Bulk)
	}
}

// span returns the range of sorted values without a share of them at each end, or with them
// if the rest are all equal.
func span(sorted []float64, share float64) interval {
	if inner := (interval{quantile(sorted, share), quantile(sorted, 1-share)}); inner.width() > 0 {
		return inner
	}
	return interval{sorted[0], sorted[len(sorted)-1]}
}

// void returns by how much the widest gap in the bulk exceeds six times the rest. Without it, sensors that
// are faulty from the start would squeeze all the others into one point.
func void(sorted []float64) float64 {
	gaps := quantileGaps(sorted)
	var rest float64
	for _, gap := range gaps[:len(gaps)-1] {
		rest += gap
	}
	if widest := gaps[len(gaps)-1]; rest > widest*1e-9 {
		return max(0, widest-float64(6*rest))
	}
	return 0
}

// quantileGaps returns the distances between the 5%, 10%, ... 95% quantiles, in ascending order.
func quantileGaps(sorted []float64) []float64 {
	gaps := make([]float64, 18)
	for i := range gaps {
		gaps[i] = quantile(sorted, float64(i+2)/20) - quantile(sorted, float64(i+1)/20)
	}
	slices.Sort(gaps)
	return gaps
}

func quantile(sorted []float64, q float64) float64 {
	return sorted[int(float64(q*float64(len(sorted)-1))+0.5)]
}

// quantum returns the usual gap between the distinct sorted values, if they repeat as those of a coarse
// instrument do. It returns zero for a continuous feature, and for one with a few states
// that do not form an even hump.
func quantum(sorted []float64) float64 {
	var gaps []float64
	for i := 1; i < len(sorted); i++ {
		if gap := sorted[i] - sorted[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 || 2*len(gaps) > len(sorted) {
		return 0
	}
	slices.Sort(gaps)
	if even := gaps[len(gaps)-1] < 2.5*gaps[0]; len(gaps) < 6 && (!even || !humped(sorted)) {
		return 0
	}
	return quantile(gaps, 0.25)
}

// humped reports whether the lowest and the highest of the sorted values are both much rarer than the median.
func humped(sorted []float64) bool {
	count := func(x float64) int {
		from, _ := slices.BinarySearch(sorted, x)
		to, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
		return to - from
	}
	middle := count(quantile(sorted, 0.5))
	return 2*count(sorted[0]) < middle && 2*count(sorted[len(sorted)-1]) < middle
}
