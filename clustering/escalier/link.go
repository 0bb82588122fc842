package escalier

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
)

var (
	// band is the share of the way from a face to a cell's centre that counts as near the face.
	band = 0.3
	// A point near a face speaks for a link, and one further in against it.
	nearGain, farLoss = 1.25, 0.33
	// gapEvidence is the evidence against a link that keeps two groups apart.
	gapEvidence   = 4.0
	gapSticky     = 2.0
	uphill        = 1.0
	valleyDepth   = 0.5
	valleySticky  = 0.1
	valleyCount   = 2.0
	valleyZ       = 2.0
	groupSurprise = 12.0
	faceReach     = 1.0
)

// A face is the border between two cells, or after merging between two groups.
type face struct {
	a, b int32
	// length is the squared distance between the cells.
	length float32
	// evidence is the log-likelihood ratio of a link against a gap.
	evidence float32
	// near counts the points near the face, and cells are the two whose face has most.
	near   int32
	cells  [2]int32
	valley bool
}

// faces indexes the faces between cells.
type faces struct {
	list []face
	// index holds one more than the place in list, by pair of cells.
	index []int32
}

func (fs *faces) between(a, b int32) (*face, bool) {
	a, b = min(a, b), max(a, b)
	at := &fs.index[b*(b-1)/2+a]
	if *at != 0 {
		return &fs.list[*at-1], false
	}
	fs.list = append(fs.list, face{a: a, b: b, cells: [2]int32{a, b}})
	*at = int32(len(fs.list))
	return &fs.list[*at-1], true
}

// forget clears the index and keeps the list.
func (fs *faces) forget() {
	for _, f := range fs.list {
		fs.index[f.b*(f.b-1)/2+f.a] = 0
	}
}

// link groups the cells, and reports whether any group stands out from the noise.
func (r run) link() bool {
	if len(r.cells) == 0 {
		return false
	}
	r.survey()
	peaks := r.climb()
	r.merge(peaks)
	return r.name(peaks)
}

// survey counts the points of each cell, and weighs each face by the points for which its two cells are
// the nearest. Inside a cluster many of those lie near the face; across a gap few do.
func (r run) survey() {
	r.rivals.Find(&r.sample.Set, r.centers)
	if r.faces.index == nil {
		r.faces.index = make([]int32, maxCells*maxCells/2)
	}
	r.faces.list, r.unrecognised = r.faces.list[:0], 0
	// A point drew its own cell towards itself, which must not pass for a gap.
	leaveOut := make([]float32, len(r.cells))
	for i := range r.cells {
		count := float32(r.cells[i].Count)
		leaveOut[i], r.cells[i].Count = 1+2/count, 0
	}
	for i, first := range r.rivals.First {
		a, second := first.Index(), r.rivals.Second[i]
		if first.Distance() > r.cells[a].reach() {
			r.unrecognised++
			continue
		}
		r.cells[a].Count++
		if second == kernel.NoMatch {
			continue
		}
		f, first := r.faces.between(int32(a), int32(second.Index()))
		if first {
			f.length = kernel.Distance(r.center(a), r.center(second.Index()))
		}
		switch depth := second.Distance() - float32(r.rivals.First[i].Distance()*leaveOut[a]); {
		case depth <= float32(band)*f.length:
			f.evidence += float32(nearGain)
			f.near++
		case depth <= f.length:
			f.evidence -= float32(farLoss)
		}
	}
	r.faces.forget()
	r.faces.list = slices.DeleteFunc(r.faces.list, func(f face) bool {
		return sqrt(f.length) > float32(faceReach)*(sqrt(r.cells[f.a].reach())+sqrt(r.cells[f.b].reach()))
	})
}

// A forest maps each cell towards the fittest cell of its group.
type forest []int32

func (f forest) peak(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// rank returns the weaker and the fitter of two cells.
func (r run) rank(a, b int32) (weaker, fitter int32) {
	if fa, fb := r.cells[a].fitness(), r.cells[b].fitness(); fa < fb || fa == fb && a > b {
		return a, b
	}
	return b, a
}

// climb joins each cell to the fitter neighbour that it is best linked with, which leaves the borders
// between groups in the valleys.
func (r run) climb() forest {
	peaks, best := make(forest, len(r.cells)), make([]float32, len(r.cells))
	for i := range peaks {
		peaks[i], best[i] = int32(i), float32(uphill)
	}
	for _, f := range r.faces.list {
		if weaker, fitter := r.rank(f.a, f.b); f.evidence > best[weaker] {
			peaks[weaker], best[weaker] = fitter, f.evidence
		}
	}
	return peaks
}

// merge joins groups, best linked first, unless a gap or a valley parts them. Evidence adds up along a
// border, so a narrow gap is seen if it is long, and a chance bridge does not close it.
func (r run) merge(peaks forest) {
	sizes := make([]int32, len(r.cells))
	for i, c := range r.cells {
		sizes[peaks.peak(int32(i))] += c.Count
	}
	borders := r.faces.pool(peaks)
	for {
		best := -1
		for i, f := range borders {
			if !f.valley && (best < 0 || f.evidence > borders[best].evidence) {
				best = i
			}
		}
		if best < 0 {
			return
		}
		f := &borders[best]
		weaker, fitter := r.rank(f.a, f.b)
		if f.valley = r.parted(f, weaker, fitter, int(sizes[weaker])); !f.valley {
			peaks[weaker] = fitter
			sizes[fitter] += sizes[weaker]
			borders = r.faces.pool(peaks)
		}
	}
}

// pool replaces the faces by the borders between groups.
func (fs *faces) pool(peaks forest) []face {
	all := fs.list
	fs.list = fs.list[:0]
	for _, f := range all {
		if f.a, f.b = peaks.peak(f.a), peaks.peak(f.b); f.a == f.b {
			continue
		}
		f.a, f.b = min(f.a, f.b), max(f.a, f.b)
		border, first := fs.between(f.a, f.b)
		if first {
			*border = f
			continue
		}
		border.evidence += f.evidence
		border.valley = false
		if f.near > border.near {
			border.near, border.cells = f.near, f.cells
		}
	}
	fs.forget()
	return fs.list
}

// parted reports whether two groups should stay apart. What the last cycle decided needs less evidence.
func (r run) parted(f *face, weaker, fitter int32, size int) bool {
	var habit float64
	if a, b := r.cells[weaker].Group, r.cells[fitter].Group; a != noGroup && b != noGroup {
		if habit = -1; a != b {
			habit = 1
		}
	}
	if float64(f.evidence) < float64(habit*gapSticky)-gapEvidence {
		return true
	}
	// Count the points in equal balls on the weaker peak and on the border. Within a cluster with one
	// peak the border's count is never much the smaller, in any number of dimensions.
	count := max(int(leastCount), min(int(valleyCount*float64(r.quota())), size*2/3))
	radius := r.ball.Around(&r.sample.Set, r.center(int(weaker))).Holding(count, r.cells[weaker].reach())
	count = r.ball.Count(radius)
	a, b := r.center(int(f.cells[0])), r.center(int(f.cells[1]))
	for i := range r.point {
		r.point[i] = (a[i] + b[i]) / 2
	}
	low, high := float64(r.ball.Around(&r.sample.Set, r.point).Count(radius)), float64(count)
	return low < (valleyDepth+float64(habit*valleySticky))*high && high-low > valleyZ*math.Sqrt(high+low)
}

// name gives each cell its peak as its group, unless noise could explain that group.
func (r run) name(peaks forest) bool {
	background := float32(r.unrecognised) / float32(r.sample.Len())
	surprise := make([]float64, len(r.cells))
	for i, c := range r.cells {
		surprise[peaks.peak(int32(i))] += c.surprise(background)
	}
	named := false
	for i := range r.cells {
		r.cells[i].Group = noGroup
		if peak := peaks.peak(int32(i)); surprise[peak] >= groupSurprise && r.cells[i].Count > 0 {
			r.cells[i].Group, named = peak, true
		}
	}
	return named
}
