package clustering

import "time"

// A Window is the run of points that a Model learns in one step.
type Window struct {
	// Values holds the points row by row, in their own units. NaN marks a missing value.
	Values []float64
	// Seen counts the leading rows that an earlier window already taught, as when windows slide.
	// They are assigned again but not learnt twice.
	Seen int
	// Sources names the sensor of each row. It may be nil; only constrained algorithms read it.
	Sources []string
	// Time is the window's event time, or zero if the stream has none.
	Time time.Time
}

// ClusterID names a cluster for its whole life. Ids start at 1 and are never reused.
type ClusterID int64

// NoCluster is assigned only while a model has no cluster.
const NoCluster ClusterID = 0

// A Cluster is described in the points' own units.
type Cluster struct {
	ID ClusterID
	// Center and Spread hold a mean and a standard deviation per feature, NaN for one never seen.
	Center, Spread []float64
	// Size counts the window's points that were assigned to the cluster.
	Size int
}

// An Assignment places one point.
type Assignment struct {
	// Cluster is the nearest cluster, outlier or not.
	Cluster ClusterID
	// Score grows with the distance from that cluster; above 1 the point is an outlier.
	Score   float32
	Outlier bool
}

// TransitionKind says what happened to a cluster.
type TransitionKind string

// The steps in a cluster's life.
const (
	Appeared    TransitionKind = "appeared"
	Moved       TransitionKind = "moved"
	Split       TransitionKind = "split"
	Merged      TransitionKind = "merged"
	Disappeared TransitionKind = "disappeared"
	Returned    TransitionKind = "returned"
)

// A Transition is one change to the set of live clusters. Applying a model's transitions in order
// reconstructs that set: Appeared and Returned add Cluster, Disappeared removes it, and Split and
// Merged remove the Parents and then add the Children.
type Transition struct {
	Kind TransitionKind
	// Cluster is the subject: the parent of a split, the child of a merge.
	Cluster           Cluster
	Parents, Children []ClusterID
}

// A Result is what learning one window gave.
type Result struct {
	// Clusters lists every live cluster by ascending id.
	Clusters    []Cluster
	Transitions []Transition
	// Assignments has one entry per row of the window.
	Assignments []Assignment
	// Change says how much the stream changed since the previous window: the share of the points, from
	// 0 to 1, that would have to move for both to look alike, beyond what chance explains.
	Change float64
	// Reason says why there is no cluster, when there is none.
	Reason string
	// Warnings holds the latest Summary.Warnings.
	Warnings []string
}

// A Range describes the usual values of one feature, in its own units.
type Range struct {
	// Low and High fence in the usual values. They are infinite until enough values were seen,
	// and do not follow a fault that merely lasts.
	Low, High float64
	// Unit is the difference that counts as a distance of one.
	Unit float64
}
