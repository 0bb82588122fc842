package clustering

import "escalier/clustering/snapshot"

// An Algorithm summarises a stream of scaled points as prototypes. Everything else (scaling, missing
// values, granularity, ids, transitions, assignment and scores) is done by the Model that owns it.
//
// The same calls must give the same results on every platform, also across State.
type Algorithm interface {
	// Start forgets everything and prepares for a stream. Its error names the parameter at fault.
	Start(stream Stream) error
	// Learn takes the new points of one window: at least one, and valid only during the call.
	Learn(points Points)
	// Summarize describes what has been learnt. It is called at most once a window, and less often
	// when windows are small, so costly work belongs here. The Model copies what it keeps.
	Summarize() Summary
	// Rescale moves everything that was learnt into a new scale.
	Rescale(change Rescaling)
	// State writes or reads all that changes after Start, with large arrays first.
	State(c *snapshot.Codec)
}

// A Stream tells an Algorithm what it will learn from.
type Stream struct {
	Features int
	Seed     uint64
	// Compact asks for at most about 80 KiB of state at four features.
	Compact bool
}

// Points are finite and scaled, so that the bulk of each feature spans about one unit.
type Points struct {
	// Values holds the points row by row, in stream order.
	Values []float32
	// Sources names the sensor of each row, or is nil.
	Sources []string
	// Steps holds, per feature, the distance between its possible values, or zero if it is continuous.
	Steps []float32
}

// A Summary is an Algorithm's present view of the stream, in scaled units.
type Summary struct {
	Prototypes []Prototype
	// Reason tells the user why there is no prototype, when there is none.
	Reason string
	// Warnings tells the user what else is amiss, in words that do not vary from call to call.
	Warnings []string
	// Resolution is a distance at which prototypes are one cluster even if their groups differ.
	Resolution float32
	// Binding says that the groups obey the user's constraints, so that no two may become one cluster.
	Binding bool
}

// A Prototype is a ball that holds part of a cluster.
type Prototype struct {
	Center []float32
	// Radius is the distance from Center beyond which a point is an outlier.
	Radius float32
	// Weight is proportional to the share of recent points that the prototype stands for.
	Weight float32
	// Group is a small number, not negative, that the prototypes of one cluster share.
	// It need not be the same from one Summary to the next.
	Group int
}

// A Rescaling turns the scaled value x of feature f into x*Factor[f] + Shift[f].
type Rescaling struct {
	Factor, Shift []float32
}

// Apply rescales points, given row by row, in place.
func (r Rescaling) Apply(points []float32) {
	for ; len(points) > 0; points = points[len(r.Factor):] {
		for f, factor := range r.Factor {
			points[f] = bounded(float64(float32(points[f]*factor) + r.Shift[f]))
		}
	}
}

// farthest bounds scaled values, so that squared distances stay finite in single precision.
const farthest = 1e12

func bounded(x float64) float32 {
	return float32(max(-farthest, min(x, farthest)))
}
