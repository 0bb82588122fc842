package escalier_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/escalier"
	"escalier/config"
	"escalier/internal/eval"
	"escalier/internal/eval/suite"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
	"escalier/schemas"
)

// The tests of this file need the published data sets, and log the figures of docs/clustering.md.

const seeds = 10

func dataDirectory(t testing.TB) string {
	directory := os.Getenv("ESCALIER_DATA")
	if directory == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	return directory
}

func load(t testing.TB, set suite.Set) *eval.Dataset {
	data, err := set.Load(t.Context(), dataDirectory(t))
	require.NoError(t, err)
	return data
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func TestQualityReachesTheBestTunedPeer(t *testing.T) {
	for _, c := range []struct {
		set                suite.Set
		granularity        int
		target, worstLimit float64
	}{
		{suite.RBF2, 0, 0.753, 0}, {suite.RBF10, 0, 0.982 - 0.005, 0}, {suite.T7, 0, 0.85, 0.7}, {suite.S1, 0, 0.997 - 0.005, 0},
		{suite.Gas, 0, 0.430, 0}, {suite.Intel, 3, 0.387, 0}, {suite.Occupancy, -3, 0.734, 0},
	} {
		t.Run(c.set.Name, func(t *testing.T) {
			data := load(t, c.set)
			var scores []float64
			for seed := 1; seed <= seeds; seed++ {
				report, err := c.set.Run(t.Context(), data, seed, suite.Settings{"granularity": strconv.Itoa(c.granularity)})
				require.NoError(t, err)
				scores = append(scores, float64(report.Overall.ARI))
			}
			t.Logf("granularity %d: ARI %.4f, worst seed %.3f", c.granularity, mean(scores), slices.Min(scores))
			assert.GreaterOrEqual(t, mean(scores), c.target)
			assert.GreaterOrEqual(t, slices.Min(scores), c.worstLimit)
		})
	}
}

// generatorEvents holds the rows at which MOA's generator changed its clusters. It lists a merge once the
// centres coincide. Two splits in ten dimensions that it undid two rows later are left out.
var generatorEvents = map[string]map[string][]int{
	suite.RBF2.Name: {
		schemas.ClusterAppeared:    {5000, 18520, 23520, 50340, 58810, 73810, 82290, 87290},
		schemas.ClusterSplit:       {13520, 31910, 40340},
		schemas.ClusterMerged:      {8520, 26910, 35340, 53810, 77290, 91050},
		schemas.ClusterDisappeared: {45340, 63810, 68810, 96050},
	},
	suite.RBF10.Name: {
		schemas.ClusterAppeared:    {5000, 33930, 38930, 72542, 77542, 87544},
		schemas.ClusterSplit:       {67542},
		schemas.ClusterMerged:      {17860, 28930, 57542},
		schemas.ClusterDisappeared: {62542, 92544},
	},
}

func TestQualityOfEventsAgainstTheGenerator(t *testing.T) {
	const tolerance = 5000 // the generator's own interval
	for _, c := range []struct {
		set               suite.Set
		precision, recall float64
	}{{suite.RBF2, 0.3, 0.65}, {suite.RBF10, 0.85, 0.85}} {
		data := load(t, c.set)
		var raised, matched, listed float64
		for seed := 1; seed <= 3; seed++ {
			open := map[string][]int{}
			for kind, rows := range generatorEvents[c.set.Name] {
				open[kind] = slices.Clone(rows)
				listed += float64(len(rows))
			}
			_, err := c.set.Run(t.Context(), data, seed, nil, func(window *pipeline.Closed) {
				row := int(window.Number) * c.set.Window
				for _, e := range window.Events {
					if e.Cluster == nil || e.Type == schemas.ClusterMoved || window.Number == 1 {
						continue
					}
					kind := e.Type
					if kind == schemas.ClusterReturned {
						kind = schemas.ClusterAppeared
					}
					raised++
					if i := slices.IndexFunc(open[kind], func(at int) bool { return max(at-row, row-at) <= tolerance }); i >= 0 {
						open[kind] = slices.Delete(open[kind], i, i+1)
						matched++
					}
				}
			})
			require.NoError(t, err)
		}
		t.Logf("%s: precision %.2f, recall %.2f", c.set.Name, matched/raised, matched/listed)
		assert.GreaterOrEqual(t, matched/raised, c.precision)
		assert.GreaterOrEqual(t, matched/listed, c.recall)
	}
}

// BenchmarkAblation reports quality, not time, for several amounts of evolution.
func BenchmarkAblation(b *testing.B) {
	for _, set := range []suite.Set{suite.RBF2, suite.RBF10, suite.T7, suite.S1, suite.Gas} {
		data := load(b, set)
		ablate(b, set.Name, "ARI", func(algorithm func() clustering.Algorithm, seed uint64) float64 {
			return ari(b, set, data, algorithm, seed)
		})
	}
	ablate(b, "new cluster of 2%", "windows", func(algorithm func() clustering.Algorithm, seed uint64) float64 {
		shapes := blobs(seed, 4, 5)
		usual := noisy(5, shapes[:3]...)
		stream := clustertest.Draw(seed, 15_000, usual).Then(clustertest.Draw(^seed, 10_000, sometimes(0.02, shapes[3], usual)))
		events := append(eventsAfter(15, clustertest.Learn(b, algorithm(), stream, 1000)), event{window: 26})
		return float64(events[0].window - 15)
	})
}

// ari scores one seed as Set.Run does, with an algorithm that no setting can name.
func ari(b *testing.B, set suite.Set, data *eval.Dataset, algorithm func() clustering.Algorithm, seed uint64) float64 {
	settings, err := config.New(map[string]string{"window": strconv.Itoa(set.Window)})
	require.NoError(b, err)
	options, err := setup.Pipeline(settings, data.Features, set.Name)
	require.NoError(b, err)
	options.NewModel = func(clustering.ClusterID) (*clustering.Model, error) {
		return clustering.New(algorithm(), len(data.Features), clustering.Options{Seed: seed})
	}
	if set.Shuffle {
		data = data.Shuffled(seed)
	}
	report, err := eval.Run(b.Context(), data.Source(), options, settings.NoiseLabel)
	require.NoError(b, err)
	return float64(report.Overall.ARI)
}

func ablate(b *testing.B, name, unit string, measure func(algorithm func() clustering.Algorithm, seed uint64) float64) {
	for _, generations := range []int{0, 3, 30} {
		b.Run(name+"/generations="+strconv.Itoa(generations), func(b *testing.B) {
			var figures []float64
			for seed := range uint64(3 * seeds) {
				figures = append(figures, measure(func() clustering.Algorithm { return escalier.NewWithGenerations(generations) }, seed))
			}
			b.ReportMetric(mean(figures), unit)
		})
	}
}
