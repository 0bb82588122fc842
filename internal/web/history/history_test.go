package history

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

var limits = Limits{Readings: 60, Lives: 8, Events: 5}

// window has 25 readings whose features are the window's number and their own, and these clusters.
func window(model string, number int64, clusters ...clustering.ClusterID) *pipeline.Closed {
	const readings = 25
	w := &pipeline.Closed{Model: model, Number: number, Features: []string{"row", "window"}}
	for i := range readings {
		w.Values = append(w.Values, float64(i), float64(number))
		w.Sensors = append(w.Sensors, fmt.Sprint(i))
		w.Assignments = append(w.Assignments, clustering.Assignment{Cluster: 1})
	}
	for _, id := range clusters {
		w.Clusters = append(w.Clusters, clustering.Cluster{ID: id, Size: 10, Center: []float64{0, float64(number)}})
	}
	w.Events = []schemas.Event{{Type: schemas.WindowClosed, Summary: &schemas.Summary{Readings: readings}}}
	return w
}

func with(w *pipeline.Closed, event schemas.Event) *pipeline.Closed {
	event.ID, event.Window = fmt.Sprint(event.Type, w.Number), w.Number
	if event.Finding == nil {
		event.Cluster = &schemas.Cluster{ClusterID: 1}
	}
	w.Events = slices.Insert(w.Events, 0, event)
	return w
}

func spans(lives []Life) (texts []string) {
	for _, life := range lives {
		texts = append(texts, fmt.Sprintf("%d:%d-%d", life.ID, life.First, life.Last))
	}
	return texts
}

func TestLivesFollowSplitsMergesAndReturns(t *testing.T) {
	h := New(limits)
	h.Record(window("m", 1, 1, 2))
	h.Record(with(window("m", 2, 1, 3), schemas.Event{Type: schemas.ClusterSplit, Parents: []int64{1}, Children: []int64{1, 3}}))
	h.Record(with(window("m", 3, 1, 2), schemas.Event{Type: schemas.ClusterMerged, Parents: []int64{1, 3}, Children: []int64{1}}))
	s := h.Snapshot("m", nil)
	assert.Equal(t, []string{"1:1-3", "2:1-1", "3:2-2", "2:3-3"}, spans(s.Lives))
	assert.Equal(t, Life{1, 1, 3, 30, Numbers{0, 3}}, s.Lives[0])
	assert.Equal(t, []Link{{2, true, 1, 3}, {3, false, 3, 1}}, s.Links)
}

func TestAWindowThatComesAgainReplacesWhatFollowed(t *testing.T) {
	h := New(limits)
	split := schemas.Event{Type: schemas.ClusterSplit, Parents: []int64{1}, Children: []int64{1, 2}}
	for _, w := range []*pipeline.Closed{window("m", 1, 1), with(window("m", 2, 1, 2), split), window("m", 3, 1, 9), with(window("m", 2, 1, 2), split)} {
		h.Record(w)
	}
	s := h.Snapshot("m", nil)
	assert.Equal(t, []string{"1:1-2", "2:2-2"}, spans(s.Lives))
	assert.Len(t, s.Links, 1)
	assert.Len(t, s.Events, 1)
	assert.Len(t, s.Trend, 2)
	assert.NotContains(t, s.Readings.Window, int64(3))
}

func TestALongStreamStaysBoundedAndKeepsWhatMatters(t *testing.T) {
	const windows = 3001
	for _, whole := range []bool{false, true} {
		limits := limits
		limits.Whole = whole
		h := New(limits)
		for n := int64(1); n <= windows; n++ {
			w := with(window("m", n, 1, clustering.ClusterID(n+1)), schemas.Event{Type: schemas.ClusterMoved})
			if n == 7 {
				w.Assignments[3].Outlier = true
				with(w, schemas.Event{Type: schemas.SensorStrayed, Finding: &schemas.Finding{Sensor: "3", Features: []string{"row"}}})
			}
			h.Record(w)
		}
		s := h.Snapshot("m", []int{0, 1, 99})

		assert.LessOrEqual(t, len(s.Lives), 10)
		assert.Subset(t, spans(s.Lives), []string{"1:1-3001", "3002:3001-3001"})
		require.Len(t, s.Events, limits.Events+1)
		assert.Equal(t, "row", s.Events[limits.Events].Blamed, "moves must not push out the sensor")
		assert.LessOrEqual(t, len(s.Trend), maxPeriods)
		assert.Equal(t, Period{First: 1, Last: windows, Readings: 25 * windows}, joined(s.Trend))
		for i, number := range s.Readings.Window {
			require.Equal(t, fmt.Sprint(s.Readings.Sensor[i], " ", number), fmt.Sprint(s.Readings.Values[0][i], " ", s.Readings.Values[1][i]))
		}
		if numbers := slices.Sorted(slices.Values(s.Readings.Window)); whole {
			assert.InDelta(t, windows/2, numbers[len(numbers)/2], windows/5, "the sample covers the stream evenly")
			assert.Contains(t, s.Readings.Outlier, true)
		} else {
			assert.Equal(t, slices.Concat(slices.Repeat([]int64{2999}, 10), slices.Repeat([]int64{3000}, 25), slices.Repeat([]int64{3001}, 25)), numbers)
		}
	}
}

func joined(periods []Period) Period {
	all := periods[0]
	for _, period := range periods[1:] {
		all = all.join(period)
	}
	return all
}

func TestOnlyAFewModelsAreFollowedAndAViewedOneStays(t *testing.T) {
	h := New(limits)
	for key := range 1000 {
		h.Record(window(fmt.Sprint(key), 1, 1))
	}
	assert.Empty(t, h.Snapshot("999", nil).Lives)
	h.Record(window("999", 2, 1))
	for key := range 100 {
		h.Snapshot(fmt.Sprint(key), nil)
		require.Equal(t, []string{"1:2-2"}, spans(h.Snapshot("999", nil).Lives))
	}
	assert.Len(t, h.models, maxFollowed)
}

func TestMissingValuesAreNullAndLongTextsAreCutBetweenCharacters(t *testing.T) {
	text, err := json.Marshal(Numbers{1.5, math.NaN(), math.Inf(1), 1e300})
	require.NoError(t, err)
	assert.JSONEq(t, "[1.5,null,null,1e300]", string(text))
	assert.Equal(t, strings.Repeat("é", 400)+"…", Clip(strings.Repeat("é", 401)))
}
