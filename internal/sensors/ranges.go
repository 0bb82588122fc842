package sensors

import (
	"iter"
	"math"
	"slices"

	"escalier/clustering"
)

const (
	// The fleet is on a trip from when this share of its sensors have strayed until nearly all are back.
	tripBegins, tripEnds = 0.25, 0.1
	// A cluster with crowdShare of a window's readings says where the fleet is, to crowdDeviations.
	crowdShare, crowdDeviations = 0.2, 4
)

// crowds yields the clusters that hold much of the fleet.
func crowds(w *Window) iter.Seq[clustering.Cluster] {
	return func(yield func(clustering.Cluster) bool) {
		for _, c := range w.Clusters {
			if c.Size >= leastCompany && float64(c.Size) > crowdShare*float64(len(w.Heard)) && !yield(c) {
				return
			}
		}
	}
}

func inRange(values []float64, ranges []clustering.Range) bool {
	for f, value := range values {
		if value < ranges[f].Low || value > ranges[f].High {
			return false
		}
	}
	return true
}

func againstRanges(values []float64, ranges []clustering.Range) verdict {
	return weigh(len(values), func(f int) (float64, float64) {
		half := float64((ranges[f].High - ranges[f].Low) / 2)
		return math.Abs(values[f] - ranges[f].Low - half), half
	})
}

// A box bounds each feature.
type box struct{ low, high []float64 }

func emptyBox(features int) box {
	return box{slices.Repeat([]float64{math.Inf(1)}, features), slices.Repeat([]float64{math.Inf(-1)}, features)}
}

func (b box) cover(f int, low, high float64) {
	if low <= high {
		b.low[f], b.high[f] = min(b.low[f], low), max(b.high[f], high)
	}
}

func (b box) coverCluster(c clustering.Cluster) {
	for f, center := range c.Center {
		reach := float64(crowdDeviations * c.Spread[f])
		b.cover(f, center-reach, center+reach)
	}
}

// widen returns ranges that also hold the box.
func (b box) widen(ranges []clustering.Range) []clustering.Range {
	ranges = slices.Clone(ranges)
	for f := range ranges {
		ranges[f].Low, ranges[f].High = min(ranges[f].Low, b.low[f]), max(ranges[f].High, b.high[f])
	}
	return ranges
}

// ranges returns the fleet's ranges for a window: the model's, with the fleet's known rhythm, and with
// any crowd that has moved just past them.
func (f *Fleet) ranges(w *Window) []clustering.Range {
	ranges, near := f.rhythm.known.widen(w.Ranges), emptyBox(f.features)
	for c := range crowds(w) {
		if againstRanges(c.Center, ranges).score <= farOutside {
			near.coverCluster(c)
		}
	}
	return near.widen(ranges)
}

// A rhythm remembers where much of the fleet went together and came back from, as when the lights go
// on and off. Those values are in range from then on. A fault that merely lasts never comes back.
type rhythm struct {
	known, trip box
	away        bool
}

func newRhythm(features int) rhythm {
	return rhythm{known: emptyBox(features), trip: emptyBox(features)}
}

func (r *rhythm) observe(shareAway float64, w *Window) {
	switch {
	case shareAway >= tripBegins:
		r.away = true
		for c := range crowds(w) {
			r.trip.coverCluster(c)
		}
	case r.away && shareAway <= tripEnds:
		for f := range r.trip.low {
			r.known.cover(f, r.trip.low[f], r.trip.high[f])
		}
		r.away, r.trip = false, emptyBox(len(r.trip.low))
	}
}

// shareAway returns the share of the reporting sensors that have strayed, or 0 if they are too few
// to be company.
func (f *Fleet) shareAway() float64 {
	reporting, strayed := 0, 0
	for _, s := range f.sensors {
		if s != nil && !s.silent {
			if reporting++; s.strayed {
				strayed++
			}
		}
	}
	if strayed < leastCompany {
		return 0
	}
	return float64(strayed) / float64(reporting)
}
