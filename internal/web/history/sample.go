package history

import (
	"math/rand/v2"

	"escalier/clustering"
	"escalier/internal/pipeline"
)

// Readings are stored by column, in no particular order.
type Readings struct {
	Window  []int64                `json:"window"`
	Sensor  []string               `json:"sensor"`
	Cluster []clustering.ClusterID `json:"cluster"`
	Outlier []bool                 `json:"outlier"`
	// Values maps the index of a feature to its column.
	Values map[int]Numbers `json:"values"`
}

// A sample keeps some of a model's readings.
type sample interface {
	add(*pipeline.Closed)
	copyTo(out *Readings, features []int)
}

func newSample(limits Limits, features int) sample {
	size := Rows(limits.Readings, features)
	if !limits.Whole {
		return &latest{rows: newRows(size, features)}
	}
	return &spread{
		usual: reservoir{rows: newRows(size-size/6, features)}, outliers: reservoir{rows: newRows(size/6, features)},
		random: rand.New(rand.NewPCG(1, 1)),
	}
}

// rows has a fixed number of places for readings, of which the first used are filled.
type rows struct {
	width, used int
	windows     []int64
	sensors     []string
	assignments []clustering.Assignment
	values      []float64
}

func newRows(size, width int) rows {
	return rows{
		width: width, windows: make([]int64, size), sensors: make([]string, size),
		assignments: make([]clustering.Assignment, size), values: make([]float64, size*width),
	}
}

func (r *rows) size() int { return len(r.windows) }

// put copies count readings of a window, from first on, to the places from at on.
func (r *rows) put(at int, window *pipeline.Closed, first, count int) {
	end := first + count
	copy(r.sensors[at:], window.Sensors[first:end])
	copy(r.assignments[at:], window.Assignments[first:end])
	copy(r.values[at*r.width:], window.Values[first*r.width:end*r.width])
	for i := range count {
		r.windows[at+i] = window.Number
	}
	r.used = max(r.used, at+count)
}

func (r *rows) copyTo(out *Readings, features []int) {
	out.Window, out.Sensor = append(out.Window, r.windows[:r.used]...), append(out.Sensor, r.sensors[:r.used]...)
	for _, a := range r.assignments[:r.used] {
		out.Cluster, out.Outlier = append(out.Cluster, a.Cluster), append(out.Outlier, a.Outlier)
	}
	for _, feature := range features {
		column := out.Values[feature]
		for at := feature; at < r.used*r.width && feature < r.width; at += r.width {
			column = append(column, r.values[at])
		}
		out.Values[feature] = column
	}
}

// latest keeps the last readings, in a ring.
type latest struct {
	rows
	next int
}

func (l *latest) add(window *pipeline.Closed) {
	total := len(window.Assignments)
	for first := max(0, total-l.size()); first < total; {
		count := min(total-first, l.size()-l.next)
		l.put(l.next, window, first, count)
		first, l.next = first+count, (l.next+count)%l.size()
	}
}

// spread keeps a uniform sample of the stream. Outliers are sampled apart, so that rare ones show.
type spread struct {
	usual, outliers reservoir
	random          *rand.Rand
}

type reservoir struct {
	rows
	offered int64
}

func (s *spread) add(window *pipeline.Closed) {
	for i, assignment := range window.Assignments {
		r := &s.usual
		if assignment.Outlier {
			r = &s.outliers
		}
		at := r.offered
		if r.offered++; at >= int64(r.size()) {
			at = s.random.Int64N(r.offered)
		}
		if at < int64(r.size()) {
			r.put(int(at), window, i, 1)
		}
	}
}

func (s *spread) copyTo(out *Readings, features []int) {
	s.usual.copyTo(out, features)
	s.outliers.copyTo(out, features)
}
