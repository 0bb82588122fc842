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
)

var (
	// reachFactor is the squared radius within which a cell recognises points, in spreads.
	reachFactor, reachDim = 4.25, 6.0
	// leastCount is the number of points that a cell needs.
	leastCount = 5.0
	// leastLift is the lift below which a cell holds only background noise.
	leastLift = 0.8

	quotaRoot, quotaLeast, quotaDim = 0.38, 14.0, 2.0
	passes, settledShare            = 4.0, 0.05
)

// A cell is a prototype: it owns the sampled points that are nearest to it, and recognises those of them
// that are within its reach. Its fields are exported for the snapshot.
type cell struct {
	// Count is the number of points that it recognises, and Spread their mean squared distance.
	Count  int32
	Spread float32
	// Reach is the squared radius within which it recognises points.
	Reach float32
	// Lift is its density, over that of the sample if it were spread evenly through its box.
	Lift  float32
	Group int32
	// Tail marks a cell on the fringe of a cluster that fades out, rather than into noise.
	Tail bool
}

// radius returns the distance beyond which a point is an outlier.
func (c cell) radius() float32 {
	if c.Tail {
		return float32(tailFactor) * sqrt(c.Reach)
	}
	return sqrt(c.Reach)
}

var lowLift, noiseTimes = 0.15, 4.0
var oneLift = 0.22
var tailFactor, farLift, floorNoise, liftShare = 2.0, 2.0, 0.1, 0.4

// surprise returns the log-likelihood ratio of the cell against even noise of the given lift.
func (c cell) surprise(background float32) float64 {
	ratio := float64(max(1, c.Lift/min(max(background, float32(floorNoise)), 0.5)))
	return float64(float64(c.Count) * (kernel.Log(ratio) - 1 + 1/ratio))
}

func (a *Algorithm) center(i int) []float32 { return a.centers[i*a.features:][:a.features] }

// quota is the number of points that a cell should hold. It grows with the sample, so that both the
// resolution and the evidence improve, and with the features, or cells would fit their points too well.
func (a *Algorithm) quota() int {
	return int(max(quotaLeast, quotaRoot*math.Sqrt(float64(a.sample.Len())), quotaDim*float64(min(a.features, 32))))
}

// leastLift is the lift below which a cell holds only noise. It is lower where all cells are sparse.
func (a *Algorithm) leastLift() float32 {
	if a.features == 1 {
		return float32(oneLift)
	}
	var sum float32
	for _, c := range a.cells {
		sum += min(c.Lift, 5)
	}
	return min(float32(leastLift), max(float32(lowLift), float32(noiseTimes)*a.noise), float32(liftShare)*(sum+2)/float32(len(a.cells)+1))
}

// cycle renews the cells and their groups from the sample.
func (r run) cycle() {
	if r.sample.Len() < int(leastCount) {
		return
	}
	r.sample.measure(r.box)
	young := false
	for pass := range int(passes) {
		r.mature()
		before := len(r.cells)
		if pass == 0 || pass == 1 && young {
			r.explore(r.sample.Len())
			young = len(r.cells) > 2*before
		}
		if len(r.cells) == 0 {
			break
		}
		if pass < int(passes)-1 {
			r.clone()
		}
		if float64(len(r.cells)-before) <= settledShare*float64(before) {
			break
		}
	}
	if !r.link() {
		r.embrace()
	}
}

// embrace makes one cell of a sample in which nothing stands out.
func (r run) embrace() {
	r.centers, r.cells = r.sample.newest(1), make([]cell, 1)
	r.tally.reset(1, r.features)
	for i := range r.sample.Len() {
		r.tally.add(0, r.sample.Lane(i), r.centers)
	}
	r.cells[0], r.unrecognised = r.tally.cell(0, r.centers, r.box, r.sample.Len()), 0
	r.cells[0].Group = 0
}

// mature moves each cell to the mean of the points it recognises, and drops the cells that have too
// few or hold only noise. It leaves the points that are not recognised in r.strays.
func (r run) mature() {
	r.strays.Reset(r.features)
	r.tally.reset(len(r.cells), r.features)
	r.tally.owners = kernel.Sized(r.tally.owners, r.sample.Len())
	owners := r.tally.owners
	if len(r.cells) > 0 {
		r.rivals.Find(&r.sample.Set, r.centers)
	}
	for i := range owners {
		owners[i] = -1
		if len(r.cells) == 0 {
			continue
		}
		if match := r.rivals.First[i]; match.Distance() <= r.cells[match.Index()].Reach {
			owners[i] = int32(match.Index())
			r.tally.add(match.Index(), r.sample.Lane(i), r.center(match.Index()))
		}
	}
	places := make([]int32, len(r.cells))
	kept, least := 0, r.leastLift()
	for i, before := range r.cells {
		places[i] = -1
		if r.tally.counts[i] < int32(max(leastCount, quotaRoot*math.Sqrt(float64(r.sample.Len()))*leastShare)) {
			continue
		}
		c := r.tally.cell(i, r.center(i), r.box, r.sample.Len())
		if c.Group = before.Group; c.Lift >= least {
			copy(r.center(kept), r.center(i))
			r.cells[kept], places[i] = c, int32(kept)
			kept++
		}
	}
	r.cells, r.centers = r.cells[:kept], r.centers[:kept*r.features]
	for i, owner := range owners {
		if owner >= 0 {
			owners[i] = places[owner]
		}
		if owners[i] < 0 {
			r.strays.AppendFrom(&r.sample.Set, i)
		}
	}
}

// clone gives crowded cells offspring in proportion to the points they recognise (the thesis's
// equation 3.3), each between its parent and one of those points.
func (r run) clone() {
	quota := int32(r.quota())
	unseen := make([]int32, len(r.cells))
	wanted := make([]int32, len(r.cells))
	for i, c := range r.cells {
		if c.Spread > leastSpread {
			unseen[i], wanted[i] = c.Count, c.Count/quota-1
		}
	}
	for i, owner := range r.tally.owners {
		if owner < 0 || wanted[owner] <= 0 || len(r.cells) == maxCells {
			continue
		}
		if r.random.IntN(int(unseen[owner])) < int(wanted[owner]) {
			r.sample.Get(i, r.point)
			for f, x := range r.center(int(owner)) {
				r.point[f] += float32(float32(clonePull) * (x - r.point[f]))
			}
			r.centers, r.cells = append(r.centers, r.point...), append(r.cells, r.cells[owner])
			wanted[owner]--
		}
		unseen[owner]--
	}
}

var leastShare = 0.25
var clonePull = 0.4

// A tally adds up points by cell, as deviations from the cell's centre.
type tally struct {
	counts []int32
	sums   []sum
	// owners holds the cell that recognised each sampled point, or -1.
	owners []int32
}

type sum struct{ plain, squared float32 }

func (t *tally) reset(cells, features int) {
	t.counts, t.sums = kernel.Sized(t.counts, cells), kernel.Sized(t.sums, cells*features)
	clear(t.counts)
	clear(t.sums)
}

func (t *tally) add(i int, lane, center []float32) {
	t.counts[i]++
	sums := t.sums[i*len(center):][:len(center)]
	for f, x := range center {
		d := lane[f*kernel.Lanes] - x
		sums[f].plain += d
		sums[f].squared += float32(d * d)
	}
}

// cell describes the points added to i, out of total points in box, and moves center to their mean.
func (t *tally) cell(i int, center []float32, box []side, total int) cell {
	count := float32(t.counts[i])
	// The variance of a few points is too small, and more so as their cell was drawn around them.
	unbias := count / max(1, count-float32(unbiasBy))
	var spread float32
	volume := 1.0
	for f, s := range t.sums[i*len(center):][:len(center)] {
		mean := s.plain / count
		variance := float32(max(0, s.squared/count-float32(mean*mean)) * unbias)
		center[f] += mean
		spread += variance
		if square := box[f].Width * box[f].Width; square > 0 {
			volume *= float64(min(max(12*variance/square, 1e-6), 2))
		}
	}
	lift := float64(count) / float64(total) / math.Sqrt(volume)
	spread = max(spread, leastSpread)
	return cell{Count: t.counts[i], Spread: spread, Reach: spread * float32(reachFactor+reachDim/float64(len(center))), Lift: float32(min(lift, 1e6)), Group: noGroup}
}

var unbiasBy = 2.0
