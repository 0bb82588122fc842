package clustering

import (
	"slices"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

// assignRows is the number of rows that are assigned at once, so that they stay in the cache.
const assignRows = 1024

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

func (v *view) reset() {
	v.centers, v.radii, v.owners, v.groups, v.leastRadius = v.centers[:0], v.radii[:0], v.owners[:0], v.groups[:0], 0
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

// assign places every row of the scaled window, and leaves its prototype in work.prototypes.
func (v *view) assign(work *scratch) []Assignment {
	assignments := make([]Assignment, len(work.scaled)/v.features)
	if len(v.owners) == 0 {
		return assignments
	}
	work.prototypes = work.prototypes[:0]
	for rows := range slices.Chunk(work.scaled, assignRows*v.features) {
		nearest, placed := work.nearest(rows, v.centers, v.features), assignments[len(work.prototypes):]
		for i, prototype := range nearest.Index {
			placed[i] = v.place(int(prototype), nearest.Distance[i])
		}
		work.prototypes = append(work.prototypes, nearest.Index...)
	}
	for _, i := range work.incomplete {
		prototype, distance := v.set.Nearest(row(work.scaled, i, v.features))
		work.prototypes[i], assignments[i] = int32(prototype), v.place(prototype, distance)
	}
	return assignments
}

// place assigns a point at a squared distance from a prototype, or from none if that is negative.
func (v *view) place(prototype int, distance float32) Assignment {
	if prototype < 0 {
		return Assignment{}
	}
	score := kernel.Sqrt(distance) / max(v.radii[prototype], v.leastRadius)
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
