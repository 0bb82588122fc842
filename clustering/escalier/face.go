package escalier

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

// remoteReaches is how many reaches away a point no longer belongs to any cell's fringe.
const remoteReaches = 6

// A face is the border between two cells: some point has them as its nearest two.
// It packs the radius that it is ordered by, a flag, and the cells.
type face uint64

// probed marks a face whose radius includes that of the point halfway between its cells.
const probed face = 1 << 31

func newFace(a, b int, radius float32) face {
	return face(math.Float32bits(radius))<<32 | face(a*maxCells+b)
}

func (f face) radius() float32   { return math.Float32frombits(uint32(f >> 32)) }
func (f face) cells() (a, b int) { return int(f / maxCells % maxCells), int(f % maxCells) }

// pairs is a set of unordered pairs of cells.
type pairs [maxCells][maxCells / 64]uint64

func (p *pairs) add(a, b int) { p[max(a, b)][uint(min(a, b))/64] |= 1 << (uint(min(a, b)) % 64) }

func (p *pairs) has(a, b int) bool {
	return p[max(a, b)][uint(min(a, b))/64]&(1<<(uint(min(a, b))%64)) != 0
}

// survey counts the points that each cell recognises, and lists the faces.
func (r run) survey() {
	r.faces, r.unrecognised, r.remote = r.faces[:0], 0, 0
	clear(r.touching[:len(r.cells)])
	for i := range r.cells {
		r.cells[i].Count = 0
	}
	for i, first := range r.rivals.First {
		a, b := first.Index(), r.rivals.Second[i].Index()
		if reach := r.cells[a].Reach; first.Distance() <= reach {
			r.cells[a].Count++
		} else if r.unrecognised++; first.Distance() > remoteReaches*reach {
			r.remote++
			continue
		}
		if len(r.cells) > 1 && !r.touching.has(a, b) {
			r.addFace(a, b)
		}
	}
	r.lingering = r.measureLingering()
	r.span()
}

func (r run) addFace(a, b int) {
	if r.touching.add(a, b); !r.apart(a, b) {
		r.faces = append(r.faces, newFace(a, b, max(r.radii[a], r.radii[b])))
	}
}

// span adds the faces of the cells' minimum spanning tree. In a thin cluster two neighbours may
// otherwise have none, if each has a closer neighbour on its other side.
func (r run) span() {
	r.batch.Reset(r.features)
	r.batch.Append(r.centers)
	// gaps holds the distance of each cell from the tree, or -1 once it is in it, and links the cell there.
	gaps, links := slices.Repeat([]float32{math.MaxFloat32}, len(r.cells)), make([]int, len(r.cells))
	var distances []float32
	for newest, left := 0, len(r.cells)-1; left > 0; left-- {
		gaps[newest] = -1
		distances = r.batch.Distances(r.center(newest), distances)
		next, least := 0, uint32(math.MaxUint32)
		for i, d := range distances {
			if d < gaps[i] {
				gaps[i], links[i] = d, newest
			}
			// As integers the gaps keep their order, except that -1 comes last.
			if bits := math.Float32bits(gaps[i]); bits < least {
				next, least = i, bits
			}
		}
		if newest = next; !r.touching.has(next, links[next]) {
			r.addFace(next, links[next])
		}
	}
}

// apart reports whether two dense cells are so far out of each other's reach that no test is needed.
// That lets a cluster of a few points stand, for which no valley could be significant.
// On a line it would break a cluster wherever a cell is missing.
func (r run) apart(a, b int) bool {
	reaches := kernel.Sqrt(r.cells[a].Reach) + kernel.Sqrt(r.cells[b].Reach)
	return r.features > 1 && min(r.cells[a].Lift, r.cells[b].Lift) > 2 && kernel.Distance(r.center(a), r.center(b)) > 4*reaches*reaches
}

// measureLingering returns how often, beyond chance, a point has the same cell as the point before it.
func (r run) measureLingering() float32 {
	same, chance := 0, 0
	for i, first := range r.rivals.First[1:] {
		if first.Index() == r.rivals.First[i].Index() {
			same++
		}
	}
	for _, c := range r.cells {
		chance += int(c.Count * c.Count)
	}
	return float32(same-chance/r.sample.Len()) / float32(r.sample.Len())
}

// halfway returns the middle of a face, in r.point.
func (r run) halfway(f face) []float32 {
	a, b := f.cells()
	copy(r.point, r.center(a))
	kernel.Blend(r.point, r.center(b), 0.5)
	return r.point
}
