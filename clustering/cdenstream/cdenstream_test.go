package cdenstream

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
)

// The sensors a and b read in rooms that touch; c and d are far from them and from each other.
var rooms = []clustertest.Shape{
	clustertest.Box([]float64{0, 0}, []float64{2, 2}), clustertest.Box([]float64{2, 0}, []float64{4, 2}),
	clustertest.Blob(0.6, 0, 10), clustertest.Blob(0.6, 10, 10),
}

func learn(t *testing.T, constraints Constraints, stream clustertest.Stream) []clustering.Result {
	return clustertest.Learn(t, New(denstream.Defaults(), constraints), stream, 1000)
}

func TestItObeysConstraintsThatDenStreamBreaks(t *testing.T) {
	stream := clustertest.Draw(1, 10_000, rooms...)
	owners, _ := clustertest.Owners(stream, clustertest.Learn(t, denstream.New(denstream.Defaults()), stream, 1000))
	assert.Equal(t, owners[0], owners[1])
	assert.NotEqual(t, owners[2], owners[3])

	results := learn(t, Constraints{CannotLink: [][2]string{{"a", "b"}}, MustLink: [][2]string{{"c", "d"}}}, stream)
	for window := range results {
		part := clustertest.Stream{Shapes: stream.Shapes[:(window+1)*1000]}
		owners, shares := clustertest.Owners(part, results[:window+1])
		assert.NotEqual(t, owners[0], owners[1], "window %d", window)
		assert.Equal(t, owners[2], owners[3], "window %d", window)
		assert.Greater(t, slices.Min(shares), 0.85, "window %d", window)
		assert.Empty(t, results[window].Warnings, "window %d", window)
	}
}

func TestMustLinksAreTransitive(t *testing.T) {
	stream := clustertest.Draw(1, 2000, rooms...)
	results := learn(t, Constraints{MustLink: [][2]string{{"a", "absent"}, {"absent", "d"}}}, stream)
	owners, _ := clustertest.Owners(stream, results)
	assert.Equal(t, owners[0], owners[3])
	assert.NotEqual(t, owners[0], owners[2])
	assert.Contains(t, results[1].Warnings[0], `["absent"]`)
}

func TestOneGlitchLinksNothing(t *testing.T) {
	stream := clustertest.Draw(1, 3000, rooms...)
	stream.Sources[2900+slices.Index(stream.Sources[2900:], "a")] = "c"
	owners, _ := clustertest.Owners(stream, learn(t, Constraints{MustLink: [][2]string{{"c", "d"}}}, stream))
	assert.NotEqual(t, owners[0], owners[2])
}

func TestAConstraintAgesOutWithItsReadings(t *testing.T) {
	later := clustertest.Draw(2, 14_000, rooms...)
	later.Sources = slices.Repeat([]string{"other"}, len(later.Sources))
	stream := clustertest.Draw(1, 2000, rooms...).Then(later)
	owners, _ := clustertest.Owners(stream, learn(t, Constraints{MustLink: [][2]string{{"c", "d"}}}, stream))
	assert.NotEqual(t, owners[2], owners[3])
}

func TestItReportsACannotLinkThatTheDataContradicts(t *testing.T) {
	stream := clustertest.Draw(1, 2000, rooms[2], rooms[2], rooms[3])
	results := learn(t, Constraints{CannotLink: [][2]string{{"a", "b"}}}, stream)
	require.Len(t, results[1].Warnings, 1)
	assert.Contains(t, results[1].Warnings[0], `contradicts the cannot-link of "a" and "b"`)
}

func TestContradictoryConstraintsAreRefused(t *testing.T) {
	constraints := Constraints{MustLink: [][2]string{{"a", "b"}, {"c", "b"}}, CannotLink: [][2]string{{"c", "a"}, {"d", "d"}}}
	_, err := clustering.New(New(denstream.Defaults(), constraints), 2, clustering.Options{})
	assert.ErrorContains(t, err, `cannot-link of "c" and "a" contradicts the must-links that join ["a" "b" "c"]`)
	assert.ErrorContains(t, err, `"d" cannot be kept apart from itself`)
}

func TestRestoringUnderOtherConstraintsDoesNotMixUpSensors(t *testing.T) {
	windows := clustertest.Draw(1, 2000, rooms...).Windows(1000)
	model := func(a, b string) *clustering.Model {
		m, err := clustering.New(New(denstream.Defaults(), Constraints{MustLink: [][2]string{{a, b}}}), 2, clustering.Options{})
		require.NoError(t, err)
		return m
	}
	before, after := model("c", "d"), model("x", "y")
	_, err := before.Learn(windows[0])
	require.NoError(t, err)
	require.NoError(t, after.Restore(before.Snapshot()))
	result, err := after.Learn(windows[1])
	require.NoError(t, err)
	assert.Contains(t, result.Warnings[0], `["x" "y"]`)
}
