package clustering

import (
	"math"
	"time"

	"escalier/clustering/snapshot"
)

// A life is one cluster, from before it is announced until it is forgotten.
type life struct {
	// id is NoCluster until the cluster is announced.
	id ClusterID
	// credit is in records; see tracker. points counts those seen in the cluster while it waits.
	credit int
	points float32
	gone   time.Time
	// blended counts down the records since it took in another cluster, while it may still part from it.
	blended int
	// anchor, extent and weight describe its latest part, except that the anchor of a regime lags.
	anchor         []float32
	extent, weight float32

	// moments describes its recent points in their own units, and size counts those of the last window.
	moments []moments
	size    int
	// reported is the centre that its latest transition gave, or nil if one is due.
	reported []float64
	// slot is its place among the live clusters while a window is measured.
	slot int
}

// moments describes the recent values of one feature. Its fields are exported for the snapshot.
type moments struct {
	Count, Mean, Variance float64
}

func newLife(features int) *life {
	return &life{anchor: make([]float32, features), moments: make([]moments, features)}
}

func (l *life) cluster() Cluster { return l.clusterIn(make([]float64, 2*len(l.moments))) }

// clusterIn describes the cluster in values, which has room for its centre and its spread.
func (l *life) clusterIn(values []float64) Cluster {
	features := len(l.moments)
	for f, m := range l.moments {
		values[f], values[features+f] = m.Mean, math.Sqrt(m.Variance)
	}
	return Cluster{ID: l.id, Center: row(values, 0, features), Spread: row(values, 1, features), Size: l.size}
}

func (l *life) state(c *snapshot.Codec) {
	c.Values(&l.id, &l.credit, &l.points, &l.gone, &l.blended, l.anchor, &l.extent, &l.weight, l.moments, &l.size)
	snapshot.Slice(c, &l.reported)
	c.Require(l.reported == nil || len(l.reported) == len(l.anchor), "centre")
}
