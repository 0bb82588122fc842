package suite

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering/clustertest"
	"escalier/internal/eval"
)

func TestTheDensityFamilySeparatesRingsWithoutParameters(t *testing.T) {
	set := Set{Window: 1000, Shuffle: true}
	for name, shapes := range map[string][]clustertest.Shape{
		"blob beside": {clustertest.Ring(0.05, 1), clustertest.Ring(0.05, 2), clustertest.Blob(0.2, 5, 0)},
		"blob afar":   {clustertest.Ring(100, 1000), clustertest.Ring(100, 3000), clustertest.Blob(300, 8000, 8000)},
		"blob inside": {clustertest.Ring(0.15, 2.5), clustertest.Ring(0.15, 5), clustertest.Blob(0.3, 0, 0)},
	} {
		stream := clustertest.Draw(1, 8000, shapes...)
		data := eval.Plane(stream.Values, stream.Sources)
		for _, algorithm := range []string{"denstream", "sdstream", "rdenstream", "cdenstream"} {
			ari, err := set.MeanARI(t.Context(), data, 3, Settings{"algorithm": algorithm})
			require.NoError(t, err)
			t.Logf("%s, %s: %.3f", name, algorithm, ari)
			assert.GreaterOrEqual(t, ari, 0.85, "%s, %s", name, algorithm)
		}
	}
}

// The figures are those of MOA 2024.07's DenStream, with its parameters tuned for each set.
// Ours stays below them on Intel and Occupancy.
func TestDenStreamWithoutParametersReachesTunedMOA(t *testing.T) {
	directory := os.Getenv("ESCALIER_DATA")
	if directory == "" {
		t.Skip("needs ESCALIER_DATA")
	}
	for _, c := range []struct {
		set Set
		moa float64
	}{{RBF2, 0.697}, {RBF10, 0.971}, {T7, 0.412}, {S1, 0.960}, {Gas, 0.263}} {
		data, err := c.set.Load(t.Context(), directory)
		require.NoError(t, err)
		ari, err := c.set.MeanARI(t.Context(), data, 10, Settings{"algorithm": "denstream"})
		require.NoError(t, err)
		t.Logf("%s: %.3f", c.set.Name, ari)
		assert.GreaterOrEqual(t, ari, c.moa, c.set.Name)
	}
}
