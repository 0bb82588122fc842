package clustering_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/snapshot"
)

// scripted is an Algorithm that offers whatever it is told to.
type scripted struct{ summary clustering.Summary }

func (*scripted) Start(clustering.Stream) error   { return nil }
func (*scripted) Learn(clustering.Points)         {}
func (*scripted) Rescale(clustering.Rescaling)    {}
func (*scripted) State(*snapshot.Codec)           {}
func (s *scripted) Summarize() clustering.Summary { return s.summary }

// A spot is a prototype on a line, and the points in it unless it is stale.
type spot struct {
	at    float64
	group int
	stale bool
}

// A stage plays windows of 1,000 points to a model whose scaled units are the points' own.
type stage struct {
	t         *testing.T
	algorithm scripted
	model     *clustering.Model
	now       time.Time
	last      clustering.Result
}

func newStage(t *testing.T, options clustering.Options) *stage {
	s := &stage{t: t, now: time.Unix(1e9, 0)}
	options.Scales = []float64{1}
	var err error
	s.model, err = clustering.New(&s.algorithm, 1, options)
	require.NoError(t, err)
	_, err = s.model.Learn(clustering.Window{Values: []float64{0}})
	require.NoError(t, err)
	return s
}

// play shows the same spots for some windows, and describes each transition with its window.
func (s *stage) play(windows int, spots ...spot) (transitions []string) {
	s.algorithm.summary.Prototypes = nil
	for _, spot := range spots {
		s.algorithm.summary.Prototypes = append(s.algorithm.summary.Prototypes,
			clustering.Prototype{Center: []float32{float32(spot.at)}, Radius: 0.02, Weight: 1, Group: spot.group})
	}
	spots = slices.DeleteFunc(slices.Clone(spots), func(s spot) bool { return s.stale })
	values := make([]float64, 1000)
	for i := range values {
		values[i] = spots[i%len(spots)].at + 0.01*math.Sin(float64(i))
	}
	for window := 1; window <= windows; window++ {
		var err error
		s.last, err = s.model.Learn(clustering.Window{Values: values, Time: s.now})
		require.NoError(s.t, err)
		for _, t := range s.last.Transitions {
			text := fmt.Sprintf("%d: %d %s", window, t.Cluster.ID, t.Kind)
			if t.Parents != nil {
				text += fmt.Sprintf(" %v to %v", t.Parents, t.Children)
			}
			transitions = append(transitions, text)
		}
	}
	return transitions
}

var left, right = spot{at: 0}, spot{at: 1, group: 1}

func TestAClusterThatStopsDisappearsAndReturnsUnderItsID(t *testing.T) {
	s := newStage(t, clustering.Options{})
	assert.Equal(t, []string{"1: 1 appeared", "1: 2 appeared"}, s.play(10, left, right))
	assert.Empty(t, s.play(2, left), "a short absence is no news")
	assert.Empty(t, s.play(10, left, right))
	assert.Equal(t, []string{"3: 2 disappeared"}, s.play(10, left))
	assert.Equal(t, []string{"1: 2 returned"}, s.play(10, left, right))
}

func TestAClusterDisappearsEvenIfTheAlgorithmRemembersIt(t *testing.T) {
	s := newStage(t, clustering.Options{})
	s.play(10, left, right)
	assert.Equal(t, []string{"3: 2 disappeared"}, s.play(20, left, spot{at: 1, group: 1, stale: true}))
}

func TestAClusterThatWasGoneTooLongIsNew(t *testing.T) {
	s := newStage(t, clustering.Options{})
	s.play(10, left, right)
	s.play(5, left)
	s.now = s.now.AddDate(0, 2, 0)
	s.play(1, left)
	assert.Equal(t, []string{"1: 3 appeared"}, s.play(1, left, right))
}

func TestGroupNumbersDoNotMatter(t *testing.T) {
	s := newStage(t, clustering.Options{})
	s.play(3, left, right)
	assert.Empty(t, s.play(3, spot{at: 1, group: 0}, spot{at: 0, group: 7}))
}

func TestSplitsAndMergesNameParentsAndChildren(t *testing.T) {
	s := newStage(t, clustering.Options{})
	whole, parted := []spot{{at: 0}, {at: 0.03}, {at: 0.06}}, []spot{{at: 0}, {at: 0.03}, {at: 0.06, group: 1}}
	s.play(10, whole...)
	assert.Empty(t, append(s.play(1, parted...), s.play(5, whole...)...), "one doubtful window is no news")
	assert.Equal(t, []string{"2: 1 split [1] to [1 2]"}, s.play(10, parted...))
	assert.Empty(t, s.play(2, whole...), "clusters that touch for a while keep their points")
	assert.Equal(t, []int{667, 333}, []int{s.last.Clusters[0].Size, s.last.Clusters[1].Size})
	assert.Equal(t, []string{"1: 1 merged [1 2] to [1]"}, s.play(10, whole...))
	assert.Equal(t, []string{"1: 1 split [1] to [1 3]"}, s.play(1, parted...), "what has just merged parts at once")
}

func TestAMovingClusterKeepsItsIDAndIsReportedNowAndThen(t *testing.T) {
	s := newStage(t, clustering.Options{})
	s.play(3, left, right)
	var transitions []string
	for step := 1; step <= 20; step++ {
		transitions = append(transitions, s.play(1, spot{at: 0.011 * float64(step)}, right)...)
	}
	assert.Equal(t, slices.Repeat([]string{"1: 1 moved"}, 4), transitions)
	assert.InDelta(t, 0.22, s.last.Clusters[0].Center[0], 1e-3)
}

func TestGranularityJoinsAndCutsGroups(t *testing.T) {
	spots := []spot{{at: 0}, {at: 0.04}, {at: 0.12, group: 1}, {at: 0.3, group: 2}, {at: 1, group: 3}}
	var counts []int
	for granularity := -3; granularity <= 3; granularity++ {
		s := newStage(t, clustering.Options{Granularity: granularity})
		s.play(1, spots...)
		assert.Empty(t, s.play(10, spots...))
		counts = append(counts, len(s.last.Clusters))
	}
	assert.Equal(t, []int{2, 3, 4, 4, 4, 5, 5}, counts)
}

func TestBindingGroupsAreNeverJoined(t *testing.T) {
	s := newStage(t, clustering.Options{Granularity: -3})
	s.algorithm.summary = clustering.Summary{Binding: true, Warnings: []string{"mind"}}
	s.play(2, left, spot{at: 0.1, group: 1})
	assert.Len(t, s.last.Clusters, 2)
	assert.Equal(t, []string{"mind"}, s.last.Warnings)
}

func TestARestlessStreamReportsRegimesRatherThanItsGroups(t *testing.T) {
	s := newStage(t, clustering.Options{})
	var late []string
	for window := range 100 {
		// Two crowds of sensors wander about and regroup in every window.
		var spots []spot
		for i := range 12 {
			at := float64(i/6) + 0.03*float64(i%6) + 0.06*math.Sin(float64(window)/2)
			spots = append(spots, spot{at: at, group: i/6*6 + (i%6+window%2)/(2+window%3)})
		}
		if transitions := s.play(1, spots...); window >= 50 {
			late = append(late, transitions...)
		}
	}
	assert.Empty(t, late)
	assert.Len(t, s.last.Clusters, 2)
	assert.Equal(t, []string{fmt.Sprintf("1: %d appeared", s.model.NextID())}, s.play(1, left, right, spot{at: 3, group: 2}))
}

func TestFirstIDIsAFloorAlsoAfterRestore(t *testing.T) {
	s := newStage(t, clustering.Options{FirstID: 40})
	assert.Equal(t, []string{"1: 40 appeared"}, s.play(1, left))
	later := newStage(t, clustering.Options{FirstID: 90})
	require.NoError(t, later.model.Restore(s.model.Snapshot()))
	assert.Equal(t, []string{"1: 90 appeared"}, later.play(1, left, right))
}
