package escalier

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

var (
	straggle                        = 30.0
	depthRoot, depthLeast, depthDim = 0.22, 9.0, 0.0
	groupSurprise                   = 12.0
)

// A face is the border between two cells: some point has them as its nearest two.
// It packs the squared radius that it is ordered by, a flag, and the cells.
type face uint64

// probed marks a face whose radius includes that of the point halfway between its cells.
const probed face = 1 << 31

func newFace(a, b int, radius float32) face {
	return face(math.Float32bits(radius))<<32 | face(a*maxCells+b)
}

func (f face) radius() float32   { return math.Float32frombits(uint32(f >> 32)) }
func (f face) cells() (a, b int) { return int(f / maxCells % maxCells), int(f % maxCells) }

// A linking joins cells into groups, from the densest faces down. Density is told by the radius of the
// ball that holds a fixed number of points, which needs no bandwidth and suits any number of features.
type linking struct {
	// depth is that number of points, and radii holds that squared radius around each cell.
	depth  int
	fa, fb int
	low2   int
	radii  []float32
	faces  []face
	// remote counts the points far beyond the reach of every cell.
	remote int
	// touching has a bit for each pair of cells that has a face, and parted for each pair of peaks that
	// a valley keeps apart.
	touching, parted pairs
	// peaks maps each cell to the densest cell of its group, and members each such peak to its cells.
	peaks   []int
	members [][]int
}

// pairs is a set of unordered pairs of cells.
type pairs [maxCells][maxCells / 64]uint64

// add reports whether the pair is new.
func (p *pairs) add(a, b int) bool {
	isNew := !p.has(a, b)
	p[max(a, b)][min(a, b)/64] |= 1 << (min(a, b) % 64)
	return isNew
}

func (p *pairs) has(a, b int) bool { return p[max(a, b)][min(a, b)/64]&(1<<(min(a, b)%64)) != 0 }

// link groups the cells, and reports whether any group stands out from the noise.
func (r run) link() bool {
	if len(r.cells) == 0 {
		return false
	}
	r.separate()
	r.survey()
	r.lingering = r.measureLingering()
	queue := slices.Clone(r.faces)
	slices.Sort(queue)
	var valleys []face
	for len(queue) > 0 {
		f := queue[0]
		a, b := f.cells()
		if pa, pb := r.peaks[a], r.peaks[b]; pa != pb && !r.parted.has(pa, pb) {
			if f&probed == 0 && r.halfway(a, b).Count(f.radius()) < r.depth {
				// The face is sparser than its cells, so its turn comes later.
				f = newFace(a, b, r.ball.Holding(r.depth, 2*f.radius())) | probed
				at, _ := slices.BinarySearch(queue[1:], f)
				queue[copy(queue, queue[1:at+1])] = f
				continue
			}
			r.fa, r.fb = a, b
			if r.valley(pa, pb, f.radius()) {
				r.parted.add(pa, pb)
				valleys = append(valleys, f)
			} else {
				r.join(pa, pb)
			}
		}
		queue = queue[1:]
	}
	// A dip that most of a finished group lies below is a dent in the summit of one cluster.
	for _, f := range valleys {
		a, b := f.cells()
		if a, b = r.peaks[a], r.peaks[b]; a != b && max(r.typical(a), r.typical(b)) > f.radius() {
			r.join(a, b)
		}
	}
	return r.name()
}

// separate makes each cell a group of its own.
func (r run) separate() {
	n := len(r.cells)
	r.depth = int(max(depthLeast, depthRoot*math.Sqrt(float64(r.sample.Len())), depthDim*float64(r.quota())))
	r.radii, r.peaks, r.members = kernel.Sized(r.radii, n), kernel.Sized(r.peaks, n), kernel.Sized(r.members, n)
	clear(r.touching[:n])
	clear(r.parted[:n])
	for i, c := range r.cells {
		r.radii[i] = r.ball.Around(&r.sample.Set, r.center(i)).Holding(r.depth, 1.2*c.Spread)
		r.peaks[i], r.members[i] = i, append(r.members[i][:0], i)
	}
}

// survey counts the points that each cell recognises, and lists the faces of cells whose reaches meet.
func (r run) survey() {
	r.rivals.Find(&r.sample.Set, r.centers)
	r.faces, r.unrecognised, r.remote = r.faces[:0], 0, 0
	for i := range r.cells {
		r.cells[i].Count = 0
	}
	for i, first := range r.rivals.First {
		a, b := first.Index(), r.rivals.Second[i].Index()
		if reach := r.cells[a].Reach; first.Distance() <= reach {
			r.cells[a].Count++
		} else if r.unrecognised++; first.Distance() > 6*reach {
			r.remote++
			continue
		}
		if len(r.cells) > 1 && r.touching.add(a, b) && !r.apart(a, b) {
			r.faces = append(r.faces, newFace(a, b, max(r.radii[a], r.radii[b])))
		}
	}
}

// apart reports whether two dense cells are out of each other's reach, so that no test is needed.
func (r run) apart(a, b int) bool {
	return min(r.cells[a].Lift, r.cells[b].Lift) > float32(farLift) &&
		sqrt(kernel.Distance(r.center(a), r.center(b))) > float32(apartTimes)*(sqrt(r.cells[a].Reach)+sqrt(r.cells[b].Reach))
}

// measureLingering returns how often, beyond chance, a point has the same cell as the point before it.
func (r run) measureLingering() float32 {
	var same int
	for i, first := range r.rivals.First[1:] {
		if first.Index() == r.rivals.First[i].Index() {
			same++
		}
	}
	var chance int
	for _, c := range r.cells {
		chance += int(c.Count * c.Count)
	}
	n := float32(r.sample.Len())
	return (float32(same) - float32(chance)/n) / n
}

func (r run) halfway(a, b int) *kernel.Ball {
	other := r.center(b)
	for f, x := range r.center(a) {
		r.point[f] = (x + other[f]) / 2
	}
	return r.ball.Around(&r.sample.Set, r.point)
}

// join makes one group of those of two peaks.
func (r run) join(high, low int) {
	if r.radii[low] < r.radii[high] {
		high, low = low, high
	}
	for _, i := range r.members[low] {
		r.peaks[i] = high
		at := len(r.members[high])
		for at > 0 && r.radii[r.members[high][at-1]] > r.radii[i] {
			at--
		}
		r.members[high] = slices.Insert(r.members[high], at, i)
	}
}

// measureNoise returns the lift of the points that no cell recognises: their share of the sample, over
// the share of the box that no cell reaches.
func (r run) measureNoise() float32 {
	const probes = 128
	r.batch.Reset(r.features)
	for range probes {
		for f, side := range r.box {
			r.point[f] = side.Low + float32(side.Width*float32(r.random.Float64()))
		}
		r.batch.Append(r.point)
	}
	r.recognise(&r.batch)
	return float32(r.unrecognised+1) / float32(r.sample.Len()) / (float32(r.strays.Len()+1) / probes)
}

// typical returns the median radius in the group of a peak.
func (r run) typical(peak int) float32 {
	return r.radii[r.members[peak][int(float64(len(r.members[peak])-1)*typShare)]]
}

var apartTimes = 2.0
var typShare = 0.7

// name gives each cell its peak as its group, unless noise could explain that group.
func (r run) name() bool {
	r.noise = r.measureNoise()
	surprise := make([]float64, len(r.cells))
	for i, c := range r.cells {
		surprise[r.peaks[i]] += c.surprise(r.noise)
	}
	named := false
	for i, peak := range r.peaks {
		r.cells[i].Group = noGroup
		typical := r.typical(peak)
		r.cells[i].Tail = r.radii[i] > 2*typical && r.remote < r.sample.Len()/80
		straggler := r.radii[i] > float32(straggle)*typical && r.cells[i].Lift < 1000
		if surprise[peak] >= groupSurprise && r.cells[i].Count > 0 && !straggler {
			r.cells[i].Group, named = int32(peak), true
		}
	}
	return named
}
