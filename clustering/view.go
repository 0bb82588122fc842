package clustering

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

// A view holds the prototypes of the live clusters, which points are assigned to.
type view struct {
	features int
	// centers holds the prototypes row by row, and set holds them again for single queries.
	centers []float32
	set     kernel.Set
	radii   []float32
	owners  []*life
	// groups holds the algorithm's own grouping.
	groups []int32
	// leastRadius is the distance within which no point is an outlier.
	leastRadius float32
}

func (v *view) add(center []float32, radius float32, owner *life, group int32) {
	v.centers = append(v.centers, center...)
	v.radii = append(v.radii, radius)
	v.owners = append(v.owners, owner)
	v.groups = append(v.groups, group)
}

// index must follow any change to the centres.
func (v *view) index() {
	v.set.Reset(v.features)
	v.set.Append(v.centers)
}

// assign places every row of the scaled window, and leaves its prototype in work.neighbors.
func (v *view) assign(work *scratch) []Assignment {
	assignments := make([]Assignment, len(work.scaled)/v.features)
	if len(v.owners) == 0 {
		return assignments
	}
	nearest := work.nearest(work.scaled, v.centers, v.features)
	for _, i := range work.incomplete {
		prototype, distance := v.set.Nearest(row(work.scaled, i, v.features))
		nearest.Index[i], nearest.Distance[i] = int32(prototype), distance
	}
	for i, prototype := range nearest.Index {
		assignments[i] = v.place(int(prototype), nearest.Distance[i])
	}
	return assignments
}

// place assigns a point at a squared distance from a prototype, or from none if that is negative.
func (v *view) place(prototype int, distance float32) Assignment {
	if prototype < 0 {
		return Assignment{}
	}
	score := sqrt(distance) / max(v.radii[prototype], v.leastRadius)
	return Assignment{Cluster: v.owners[prototype].id, Score: score, Outlier: score > 1}
}

func (v *view) rescale(change Rescaling) {
	change.Apply(v.centers)
	v.index()
}

func (v *view) state(c *snapshot.Codec, live []*life) {
	snapshot.Slice(c, &v.centers)
	snapshot.Slice(c, &v.radii)
	snapshot.Slice(c, &v.groups)
	snapshot.Each(c, &v.owners, func(owner **life) {
		i := int32(slices.Index(live, *owner))
		if c.Values(&i); c.Require(i >= 0 && int(i) < len(live), "cluster") {
			*owner = live[i]
		}
	})
	c.Values(&v.leastRadius)
	n := len(v.owners)
	if c.Require(len(v.centers) == n*v.features && len(v.radii) == n && len(v.groups) == n, "prototype count") {
		v.index()
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
