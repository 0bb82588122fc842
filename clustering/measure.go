package clustering

import (
	"math"

	"escalier/clustering/internal/kernel"
)

const (
	// A cluster is described by the last recentRecords records of the stream, or by the whole window
	// if that is more, and by at least its own last recentPoints points.
	recentRecords, recentPoints = 500, 30
	// A cluster has moved once it is movedSpreads of its own spread, and leastMove units, from where
	// it was last reported.
	movedSpreads, leastMove = 1.5, 0.05
)

// A census counts the points of a window.
type census struct{ rows, outliers int }

// sums adds up the deviations of one feature from a cluster's earlier mean.
type sums struct{ origin, count, sum, squares float64 }

// measure updates the description of every cluster from an assigned window, and returns Result.Change.
func (m *Model) measure(values []float64, assignments []Assignment, work *scratch) float64 {
	live := m.tracker.live
	if len(live) == 0 {
		return 0
	}
	m.prepareSums(work)
	sizes, now := make([]int, len(live)), census{rows: len(assignments)}
	for i, prototype := range work.prototypes {
		slot := m.tracker.view.owners[prototype].slot
		sizes[slot]++
		if assignments[i].Outlier {
			now.outliers++
		} else {
			add(row(work.sums, slot, m.features), row(values, i, m.features))
		}
	}
	change := m.last.shareChange(m.last.outliers, now, now.outliers)
	for slot, l := range live {
		shift := m.update(l, row(work.sums, slot, m.features), now.rows)
		change += m.last.shareChange(l.size, now, sizes[slot]) + shift*float64(sizes[slot])/float64(max(now.rows, 1))
		l.size = sizes[slot]
	}
	m.last = now
	return min(change, 1)
}

// prepareSums gives each live cluster its slot, and empty sums there.
func (m *Model) prepareSums(work *scratch) {
	work.sums = kernel.Sized(work.sums, len(m.tracker.live)*m.features)
	for slot, l := range m.tracker.live {
		l.slot = slot
		for f := range l.moments {
			if l.moments[f].Count == 0 {
				l.moments[f] = m.scaler.axes[f].guess(l.anchor[f])
			}
			work.sums[slot*m.features+f] = sums{origin: l.moments[f].Mean}
		}
	}
}

// guess returns the moments to use for a cluster at a scaled position until it has points.
func (a *axis) guess(position float32) moments {
	if a.Unit == 0 {
		return moments{Mean: math.NaN(), Variance: math.NaN()}
	}
	return moments{Mean: moderate(a.Origin + float64(float64(position)*a.Unit))}
}

func add(to []sums, point []float64) {
	to = to[:len(point)]
	for f, x := range point {
		s := &to[f]
		if !(math.Abs(x) <= moderateBound) {
			if !finite(x) {
				continue
			}
			x = moderate(x)
		}
		d := x - s.origin
		s.count++
		s.sum += d
		s.squares += float64(d * d)
	}
}

// shareChange returns half the difference between the shares of two counts, less what chance explains.
func (c census) shareChange(before int, now census, count int) float64 {
	if c.rows == 0 || now.rows == 0 {
		return 0
	}
	a, b := float64(c.rows), float64(now.rows)
	chance := math.Sqrt(float64(before+count) / (a * b))
	return float64(max(0, math.Abs(float64(count)/b-float64(before)/a)-float64(3*chance)) / 2)
}

// update adds a window to a cluster's moments. It returns how far the window's points lay from the
// earlier ones, beyond chance, from 0 to 1 for the cluster's whole width.
func (m *Model) update(l *life, window []sums, rows int) float64 {
	var shift, scatter float64
	for f, s := range window {
		old, unit := &l.moments[f], m.scaler.axes[f].Unit
		if s.count == 0 || unit == 0 {
			continue
		}
		delta := s.sum / s.count
		variance := max(0, s.squares/s.count-float64(delta*delta))
		if old.Count > 0 {
			spread := max(variance, old.Variance)
			shift += (float64(delta*delta) - float64(4*spread*(1/s.count+1/old.Count))) / unit / unit
			scatter += spread / unit / unit
		}
		kept := max(0, float64(old.Count*(1-float64(rows)/recentRecords)), min(old.Count, recentPoints-s.count))
		share := s.count / (kept + s.count)
		old.Count = kept + s.count
		old.Mean += float64(share * delta)
		old.Variance = float64((1-share)*(old.Variance+float64(share*delta*delta))) + float64(share*variance)
	}
	if shift <= 0 {
		return 0
	}
	return min(1, math.Sqrt(shift/(scatter+leastRadius*leastRadius)/4))
}

// describe turns steps into transitions, and adds one for each other cluster that has moved.
func (m *Model) describe(steps []step) []Transition {
	var transitions []Transition
	for _, s := range steps {
		transitions = append(transitions, Transition{s.kind, s.subject.cluster(), s.parents, s.children})
		s.subject.reported = nil
	}
	for _, l := range m.tracker.live {
		if l.reported != nil && m.moved(l) {
			transitions = append(transitions, Transition{Kind: Moved, Cluster: l.cluster()})
			l.reported = nil
		}
		if l.reported == nil {
			l.reported = l.cluster().Center
		}
	}
	return transitions
}

func (m *Model) moved(l *life) bool {
	var distance, scatter float64
	for f, now := range l.moments {
		unit := m.scaler.axes[f].Unit
		if d := (now.Mean - l.reported[f]) / unit; now.Count > 0 && finite(d) {
			distance += float64(d * d)
			scatter += now.Variance / unit / unit
		}
	}
	least := leastMove
	if m.tracker.grain.regimes() {
		least = float64(loyalty * m.tracker.grain.reach())
	}
	return distance > max(movedSpreads*movedSpreads*scatter, least*least)
}
