package eval

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/snapshot"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

// fixed always offers the same two clusters, 100 apart, so that the scores are known beforehand.
// It places them by the least value, which is 0 in every dataset here.
type fixed struct{ zero float32 }

func (*fixed) Start(clustering.Stream) error    { return nil }
func (f *fixed) Learn(points clustering.Points) { f.zero = slices.Min(points.Values) }
func (*fixed) Rescale(clustering.Rescaling)     {}
func (*fixed) State(*snapshot.Codec)            {}

func (f *fixed) Summarize() clustering.Summary {
	return clustering.Summary{Prototypes: []clustering.Prototype{
		{Center: []float32{f.zero}, Radius: 5, Weight: 1, Group: 0},
		{Center: []float32{f.zero + 100}, Radius: 5, Weight: 1, Group: 1},
	}}
}

func rows(count int, label string, value float64) []Row {
	return slices.Repeat([]Row{{Label: label, Readings: []Reading{{Time: 1, Values: []float64{value}}}}}, count)
}

func run(ctx context.Context, parts ...[]Row) (*Report, error) {
	data := &Dataset{Features: []string{"x"}, Rows: slices.Concat(parts...)}
	return Run(ctx, data.Source(), pipeline.Options{
		Name: "test", Features: data.Features, Windows: pipeline.Windows{Count: 200},
		NewModel: func(clustering.ClusterID) (*clustering.Model, error) {
			return clustering.New(new(fixed), 1, clustering.Options{Scales: []float64{1}})
		},
	}, "noise")
}

func threeWindows(t *testing.T) *Report {
	report, err := run(t.Context(),
		// Perfect, though a has outliers and some noise lies inside a cluster.
		rows(70, "a", 0), rows(10, "a", 20), rows(80, "b", 100), rows(30, "noise", 70), rows(10, "noise", 0),
		// One class beside unlabelled and rejected rows.
		rows(100, "a", 0), rows(90, "", 100), slices.Repeat([]Row{{Rejection: &schemas.Rejection{}}}, 10),
		// Half of a is with b.
		rows(50, "a", 0), rows(50, "a", 100), rows(50, "b", 100),
	)
	require.NoError(t, err)
	return report
}

func TestScoresFollowTheProtocol(t *testing.T) {
	report := threeWindows(t)
	require.Len(t, report.Windows, 3)
	assert.Equal(t, Scores{
		Records: 200, Clusters: 2, Purity: 1, ARI: 1, NMI: 1, NoisePrecision: 0.75, NoiseRecall: 0.75,
		Events: map[string]int{schemas.ClusterAppeared: 2},
	}, report.Windows[0].Scores)
	assert.False(t, report.Windows[1].ARI.Defined(), "one class has no ARI")
	assert.EqualValues(t, 0.75, report.Windows[2].Purity)

	overall := report.Overall
	assert.EqualValues(t, 540, overall.Records)
	assert.EqualValues(t, 10, overall.Rejected)
	assert.Equal(t, (1+report.Windows[2].ARI)/2, overall.ARI)
	assert.EqualValues(t, 2.75/3, overall.Purity)
	assert.EqualValues(t, 0.75, overall.NoiseRecall)
}

func TestUndefinedFiguresAreNullInJSONAndDashesInTheTable(t *testing.T) {
	var out strings.Builder
	report := threeWindows(t)
	require.NoError(t, report.WriteJSON(&out))
	var decoded struct{ Windows []map[string]any }
	require.NoError(t, json.Unmarshal([]byte(out.String()), &decoded))
	assert.EqualValues(t, 1, decoded.Windows[0]["ari"])
	assert.Nil(t, decoded.Windows[1]["ari"])

	out.Reset()
	require.NoError(t, report.WriteTable(&out))
	assert.Regexp(t, `(?m)^ +1 +200 +2 +1.000 +1.000 +1.000 +0.750 +0.750 +2 appeared$`, out.String())
	assert.Regexp(t, `(?m)^ +2 +190 +2 +1.000 +- +- +- +-$`, out.String())
}

func TestNoiseFiguresNeedNoiseLabels(t *testing.T) {
	report, err := run(t.Context(), rows(90, "a", 0), rows(90, "b", 100), rows(20, "b", 70))
	require.NoError(t, err)
	assert.False(t, report.Overall.NoisePrecision.Defined())
}

func TestRunRefusesDataWithoutClasses(t *testing.T) {
	_, err := run(t.Context(), rows(5, "", 0), rows(5, "noise", 0))
	assert.ErrorIs(t, err, ErrNoLabels)
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := run(ctx, rows(5, "a", 0))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestShuffleFollowsTheSeedAndKeepsRowsWhole(t *testing.T) {
	data := &Dataset{Rows: slices.Concat(rows(50, "a", 1), rows(50, "b", 2))}
	shuffled := data.Shuffled(1)
	assert.Equal(t, shuffled, data.Shuffled(1))
	assert.NotEqual(t, shuffled, data.Shuffled(2))
	for _, row := range shuffled.Rows {
		want := Reading{Time: schemas.NoTime, Values: []float64{map[string]float64{"a": 1, "b": 2}[row.Label]}}
		assert.Equal(t, []Reading{want}, row.Readings)
	}
	assert.Equal(t, slices.Concat(rows(50, "a", 1), rows(50, "b", 2)), data.Rows, "the original is untouched")
}
