package escalier

import (
	"slices"

	"escalier/clustering/internal/kernel"
)

// A linking joins cells into groups, from the densest faces down. Density is told by the radius of the
// ball that holds a fixed number of points, which needs no bandwidth and suits any number of features.
type linking struct {
	// depth is that number of points, and radii holds that radius around each cell.
	depth int
	radii []float32

	rivals kernel.Rivals
	index  kernel.Index
	faces  []face
	// remote counts the points far beyond the reach of every cell.
	remote int
	// touching holds the pairs of cells that have a face, and parted the pairs of peaks that a valley parts.
	touching, parted pairs

	// peaks maps each cell to the densest cell of its group, and members each such peak to its cells,
	// densest first.
	peaks   []int
	members [][]int
}

// link groups the cells, of which there must be some.
func (r run) link() {
	r.rivals.Find(&r.sample.Set, r.centers)
	r.index.Build(&r.sample.Set, r.centers, r.rivals.First)
	r.separate()
	r.survey()
	// A shallow dip that most of a finished group lies below is only a dent in the summit of one cluster.
	for _, f := range r.descend() {
		if high, low := r.sides(f); high != low && max(r.radiusAt(high, 0.7), r.radiusAt(low, 0.7)) > f.radius() {
			r.join(high, low)
		}
	}
}

// separate makes each cell a group of its own.
func (r run) separate() {
	n := len(r.cells)
	r.depth = max(9, r.root(0.22))
	r.radii, r.peaks, r.members = kernel.Sized(r.radii, n), kernel.Sized(r.peaks, n), kernel.Sized(r.members, n)
	clear(r.parted[:n])
	for i, c := range r.cells {
		r.radii[i] = r.index.Holding(r.center(i), r.depth, 1.2*c.Spread)
		r.peaks[i], r.members[i] = i, append(r.members[i][:0], i)
	}
}

// descend visits the faces from the densest down, so two groups first meet at the highest pass between
// them. It joins them there unless that is a valley, and returns the valleys that are shallow.
func (r run) descend() (shallow []face) {
	slices.Sort(r.faces)
	for queue := r.faces; len(queue) > 0; {
		f := queue[0]
		if high, low := r.sides(f); high != low && !r.parted.has(high, low) {
			middle := r.index.Around(r.halfway(f), f.radius())
			if f&probed == 0 && middle.Count(f.radius()) < r.depth {
				// The face is sparser than its cells, so its turn comes later.
				a, b := f.cells()
				f = newFace(a, b, r.index.Holding(r.halfway(f), r.depth, 2*f.radius())) | probed
				at, _ := slices.BinarySearch(queue[1:], f)
				queue[copy(queue, queue[1:at+1])] = f
				continue
			}
			switch r.judge(high, low, pass{f.radius(), middle.Count(f.radius() / 2)}) {
			case noValley:
				r.join(high, low)
			case shallowValley:
				shallow = append(shallow, f)
				fallthrough
			case deepValley:
				r.parted.add(high, low)
			}
		}
		queue = queue[1:]
	}
	return shallow
}

// sides returns the peaks on either side of a face, the denser first.
func (r run) sides(f face) (high, low int) {
	a, b := f.cells()
	if high, low = r.peaks[a], r.peaks[b]; r.radii[low] < r.radii[high] {
		return low, high
	}
	return high, low
}

// join adds the group of one peak to that of a denser one.
func (r run) join(high, low int) {
	for _, i := range r.members[low] {
		r.peaks[i] = high
		at := len(r.members[high])
		for at > 0 && r.radii[r.members[high][at-1]] > r.radii[i] {
			at--
		}
		r.members[high] = slices.Insert(r.members[high], at, i)
	}
}

// radiusAt returns a quantile of the radii in the group of a peak.
func (r run) radiusAt(peak int, quantile float64) float32 {
	members := r.members[peak]
	return r.radii[members[int(quantile*float64(len(members)-1))]]
}
