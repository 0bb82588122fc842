package escalier

import (
	"math"

	"escalier/clustering/internal/kernel"
)

const (
	maxCells = 512
	noGroup  = -1
	// leastSpread is the spread of a cell of identical points.
	leastSpread = 1e-7
	// tailDistance is how much further than others a cell in a cluster's tail accepts points.
	tailDistance = 2.5
)

// A cell is a prototype: it owns the sampled points that are nearest to it, and recognises those of them
// that are within its reach. Its fields are exported for the snapshot.
type cell struct {
	// Count is the number of points that it recognises, and Spread their mean distance from its centre.
	Count         int32
	Spread, Reach float32
	// Lift is its density, over that of the sample if it were spread evenly through its box.
	Lift float32
	// Group names its cluster, or is noGroup if it holds only noise.
	Group int32
	// Tail marks a cell on the fringe of a cluster that fades out, rather than into noise.
	Tail bool
}

// outlierDistance is not squared.
func (c cell) outlierDistance() float32 {
	if c.Tail {
		return tailDistance * kernel.Sqrt(c.Reach)
	}
	return kernel.Sqrt(c.Reach)
}

func (a *Algorithm) center(i int) []float32 { return a.centers[i*a.features:][:a.features] }

// A tally adds up points by cell, as deviations from the cell's centre.
type tally struct {
	counts []int32
	sums   []sum
}

type sum struct{ plain, squared float32 }

func (t *tally) reset(cells, features int) {
	t.counts, t.sums = kernel.Sized(t.counts, cells), kernel.Sized(t.sums, cells*features)
	clear(t.counts)
	clear(t.sums)
}

// add counts the point in a kernel.Set's lane for cell i.
func (t *tally) add(i int, lane, center []float32) {
	t.counts[i]++
	sums := t.sums[i*len(center):][:len(center)]
	for f, x := range center {
		d := lane[f*kernel.Lanes] - x
		sums[f].plain += d
		sums[f].squared += float32(d * d)
	}
}

// cell describes the points added for i, out of total points in box, and moves center to their mean.
func (t *tally) cell(i int, center []float32, box []side, total int) cell {
	count := float32(t.counts[i])
	// The variance of a few points is too small, and more so as their cell was drawn around them.
	unbias := count / max(1, count-2)
	var spread float32
	squaredVolume := 1.0
	for f, s := range t.sums[i*len(center):][:len(center)] {
		mean := s.plain / count
		variance := float32(max(0, s.squared/count-float32(mean*mean)) * unbias)
		center[f] += mean
		spread += variance
		if square := box[f].Width * box[f].Width; square > 0 {
			// Points spread evenly over a width have a twelfth of its square as their variance.
			squaredVolume *= float64(min(max(12*variance/square, 1e-6), 2))
		}
	}
	spread = max(spread, leastSpread)
	return cell{
		Count:  t.counts[i],
		Spread: spread,
		// Distances vary less around their mean the more features there are.
		Reach: spread * (4.25 + 6/float32(len(center))),
		Lift:  float32(min(float64(count)/float64(total)/math.Sqrt(squaredVolume), 1e6)),
		Group: noGroup,
	}
}
