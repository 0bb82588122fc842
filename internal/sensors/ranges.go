package sensors

import (
	"math"
	"slices"

	"escalier/clustering"
)

// The fleet is on a trip from when this share of its sensors have strayed until nearly all are back.
// Clusters with tripCluster of the readings say where it went.
const tripBegins, tripEnds, tripCluster = 1. / 3, 0.1, 0.15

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

// A rhythm remembers where much of the fleet went together and came back from, as when the lights go
// on and off. Those values are in range from then on. A fault that merely lasts never comes back.
type rhythm struct {
	known, trip box
	away        bool
}

func newRhythm(features int) rhythm {
	return rhythm{known: emptyBox(features), trip: emptyBox(features)}
}

func (r *rhythm) widen(ranges []clustering.Range) []clustering.Range {
	ranges = slices.Clone(ranges)
	for f := range ranges {
		ranges[f].Low, ranges[f].High = min(ranges[f].Low, r.known.low[f]), max(ranges[f].High, r.known.high[f])
	}
	return ranges
}

func (r *rhythm) observe(shareAway float64, clusters []clustering.Cluster, readings int) {
	switch {
	case shareAway >= tripBegins:
		r.away = true
		for _, c := range clusters {
			for f := 0; float64(c.Size) > tripCluster*float64(readings) && f < len(c.Center); f++ {
				reach := float64(homeDeviations * c.Spread[f])
				r.trip.cover(f, c.Center[f]-reach, c.Center[f]+reach)
			}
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
