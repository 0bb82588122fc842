package main

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering/clustertest"
	"escalier/internal/eval"
)

// sortedBlobs writes three blobs one after the other, labelled in the column kind.
func sortedBlobs(t *testing.T) string {
	text := []byte("x,y,kind\n")
	for kind, center := range [][]float64{{0, 0}, {10, 0}, {5, 10}} {
		values := clustertest.Draw(uint64(kind), 500, clustertest.Blob(0.5, center...)).Values
		for i := 0; i < len(values); i += 2 {
			text = fmt.Appendf(text, "%f,%f,%d\n", values[i], values[i+1], kind)
		}
	}
	path := filepath.Join(t.TempDir(), "blobs.csv")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestEvalScoresAShuffledFile(t *testing.T) {
	out := succeed(t, "eval", sortedBlobs(t), "--label=kind", "--window=500", "--shuffle", "--json")
	var report eval.Report
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	assert.Len(t, report.Windows, 3)
	assert.EqualValues(t, 1500, report.Overall.Records)
	assert.Greater(t, float64(report.Overall.ARI), 0.9)
}

func TestEvalDraws(t *testing.T) {
	input := sortedBlobs(t)
	for name, flags := range map[string][]string{
		"two features":           {"--window=200", "--plot-features=y,x"},
		"one feature and window": {"--window=5000", "--features=x"},
		"no cluster":             {"--algorithm=denstream", "--epsilon=1e-9"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "story.png")
			out := succeed(t, append([]string{"eval", input, "--label=kind", "--plot", path}, flags...)...)
			assert.Regexp(t, `overall +1500 `, out)
			file, err := os.Open(path)
			require.NoError(t, err)
			defer file.Close()
			_, err = png.Decode(file)
			assert.NoError(t, err)
		})
	}
}

func TestEvalNamesAWrongSetting(t *testing.T) {
	input := sortedBlobs(t)
	for key, flags := range map[string][]string{
		"label":         {},
		"plot":          {"--label=kind", "--plot=story.txt"},
		"plot-features": {"--label=kind", "--plot-features=x,z"},
		"shuffle":       {"--label=kind", "--shuffle", "--window=5m"},
		"epsilon":       {"--label=kind", "--epsilon=0.1"},
	} {
		_, err := execute(t, append([]string{"eval", input}, flags...)...)
		require.ErrorContains(t, err, "setting "+key+":")
		assert.Equal(t, 2, exitStatus(err))
	}
}
