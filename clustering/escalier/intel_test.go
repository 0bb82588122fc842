package escalier_test

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/escalier"
	"escalier/config"
	"escalier/internal/files"
	"escalier/schemas"
)

// The Intel log's features are humidity, light, temperature and voltage.
const intelFeatures, light, temperature = 4, 1, 2

// intelLog returns the whole log in time order.
func intelLog(t testing.TB) (values []float64) {
	settings, err := config.New(nil)
	require.NoError(t, err)
	reader, err := files.Open(filepath.Join(dataDirectory(t), "intel", "data.txt.gz"), settings.Input, settings.File, nil)
	require.NoError(t, err)
	defer reader.Close()
	var batch schemas.Batch
	for err = reader.Next(&batch); !errors.Is(err, io.EOF); err = reader.Next(&batch) {
		require.NoError(t, err)
		values = append(values, batch.Values...)
	}
	return values
}

// stretch is the number of readings by which a condition's onsets are found.
const stretch = 10_000

// A condition holds for readings, and centres, in which a feature exceeds a bound.
type condition struct {
	feature int
	above   float64
}

func (c condition) holds(point []float64) bool { return point[c.feature] > c.above }

// onsets returns the stretches in which 2% of the readings meet the condition, after three with fewer.
func (c condition) onsets(values []float64) (stretches []int) {
	quiet := 3
	for i, rows := range slices.Collect(slices.Chunk(values, stretch*intelFeatures)) {
		count := 0
		for point := range slices.Chunk(rows, intelFeatures) {
			if c.holds(point) {
				count++
			}
		}
		if quiet++; count >= stretch/50 {
			if quiet > 3 {
				stretches = append(stretches, i)
			}
			quiet = 0
		}
	}
	return stretches
}

func TestQualityOfEventsOnTheIntelLog(t *testing.T) {
	values := intelLog(t)
	morning, fault := condition{light, 1000}, condition{temperature, 100}
	for _, window := range []int{1000, 10_000} {
		model, err := clustering.New(escalier.New(), intelFeatures, clustering.Options{})
		require.NoError(t, err)
		var events, read int
		// brightBirth holds the stretches in which a bright cluster began, and hotLive those with a hot one.
		brightBirth, hotLive := map[int]bool{}, map[int]bool{}
		for rows := range slices.Chunk(values, window*intelFeatures) {
			result, err := model.Learn(clustering.Window{Values: rows})
			require.NoError(t, err)
			for _, transition := range result.Transitions {
				if transition.Kind != clustering.Moved {
					events++
				}
				if (transition.Kind == clustering.Appeared || transition.Kind == clustering.Returned) && morning.holds(transition.Cluster.Center) {
					brightBirth[read/stretch] = true
				}
			}
			if slices.ContainsFunc(result.Clusters, func(c clustering.Cluster) bool { return fault.holds(c.Center) }) {
				hotLive[read/stretch] = true
			}
			read += len(rows) / intelFeatures
		}
		mornings, faults := morning.onsets(values), fault.onsets(values)
		missedMornings := slices.DeleteFunc(slices.Clone(mornings), func(i int) bool { return brightBirth[i-1] || brightBirth[i] || brightBirth[i+1] })
		missedFaults := slices.DeleteFunc(slices.Clone(faults), func(i int) bool { return hotLive[i] || hotLive[i+1] })
		rate := float64(events) * stretch / float64(read)
		t.Logf("window %d: %.2f events per 10,000 readings; missed %d of %d mornings and %d of %d faults",
			window, rate, len(missedMornings), len(mornings), len(missedFaults), len(faults))
		assert.LessOrEqual(t, rate, 2.0)
		assert.Less(t, len(missedMornings), len(mornings)/5)
		assert.NotEmpty(t, faults)
		assert.Empty(t, missedFaults)
	}
}

func BenchmarkIntel(b *testing.B) {
	values := intelLog(b)
	for _, window := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("window=", window), func(b *testing.B) { learnAll(b, values, intelFeatures, window) })
	}
}
