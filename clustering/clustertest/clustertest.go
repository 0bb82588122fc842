// Package clustertest holds the conformance suite that every clustering.Algorithm must pass, and
// generated streams for tests.
package clustertest

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
	"escalier/clustering/internal/random"
)

// A Factory returns a fresh algorithm.
type Factory func() clustering.Algorithm

// Run examines an algorithm, through a Model.
func Run(t *testing.T, fresh Factory) {
	t.Run("finds separate blobs", fresh.findsBlobs)
	t.Run("same seed gives same output", fresh.repeats)
	t.Run("restoring changes nothing", fresh.restores)
	t.Run("reading changes nothing", fresh.ignoresReading)
	t.Run("units do not matter", fresh.ignoresUnits)
	t.Run("state is bounded", fresh.staysBounded)
	t.Run("damaged state does not panic", fresh.survivesDamage)
	t.Run("identical points are one cluster", fresh.takesIdenticalPoints)
	t.Run("extreme values do no harm", fresh.takesExtremeValues)
}

var (
	blobs = []Shape{Blob(0.1, 0, 0), Blob(0.1, 10, 0), Blob(0.1, 5, 10)}
	noise = Box([]float64{-2, -2}, []float64{12, 12})
)

// eventful is a noisy stream in which clusters end and begin, and the scale has to grow.
func eventful() Stream {
	return Draw(1, 1800, blobs[0], blobs[1], blobs[2], noise).
		Then(Draw(2, 3000, blobs[0], Blob(0.3, 18, 5), Blob(0.3, 18, 18), noise))
}

func (fresh Factory) findsBlobs(t *testing.T) {
	for _, c := range []struct {
		name   string
		stream Stream
		window int
	}{
		{"in a plane", Draw(1, 2000, blobs...), 500},
		{"in one short window", Draw(1, 150, blobs...), 150},
		{"in windows of 7", Draw(1, 1400, blobs...), 7},
		{"in windows of 1", Draw(1, 400, blobs...), 1},
		{"with one feature", Draw(1, 2000, Blob(0.1, 0), Blob(0.1, 10)), 500},
		{"with 20 features", Draw(1, 1500, Blob(0.1, make([]float64, 20)...), Blob(0.1, slices.Repeat([]float64{10}, 20)...)), 500},
		{"with a constant feature", Draw(1, 2000, blobs[:2]...).Map(func(_, f int, x float64) float64 { return []float64{x, 7}[f] }), 500},
		{"with missing values", Draw(1, 2000, blobs[0], blobs[2]).Map(lose), 500},
	} {
		t.Run(c.name, func(t *testing.T) {
			results := Learn(t, fresh(), c.stream, c.window)
			// The last few windows together, so that every shape has points.
			var last clustering.Result
			for _, result := range results[len(results)-max(1, 100/c.window):] {
				last.Assignments = append(last.Assignments, result.Assignments...)
			}
			RequireSeparated(t, c.stream, []clustering.Result{last})
		})
	}
}

// lose drops one value of every tenth row.
func lose(row, feature int, value float64) float64 {
	if row%20 == feature*10 {
		return math.NaN()
	}
	return value
}

func (fresh Factory) repeats(t *testing.T) {
	stream, used := eventful(), fresh()
	first := Learn(t, used, stream, 600)
	assert.Equal(t, first, Learn(t, fresh(), stream, 600))
	assert.Equal(t, first, Learn(t, used, stream, 600), "Start forgets everything")
}

func (fresh Factory) restores(t *testing.T) {
	stream, options := eventful(), clustering.Options{Seed: 7}
	steady, restored := newModel(t, fresh(), stream.Features, options), newModel(t, fresh(), stream.Features, options)
	for i, window := range stream.Windows(170) {
		parts := restored.Snapshot()
		require.Equal(t, steady.Snapshot(), parts, "before window %d", i)
		restored = newModel(t, fresh(), stream.Features, options)
		require.NoError(t, restored.Restore(parts))
		require.Equal(t, learn(t, steady, window), learn(t, restored, window), "window %d", i)
	}
}

func (fresh Factory) ignoresReading(t *testing.T) {
	stream := eventful()
	want, model := Learn(t, fresh(), stream, 600), newModel(t, fresh(), stream.Features, clustering.Options{})
	for i, window := range stream.Windows(600) {
		model.Score([]float64{3, 4})
		model.Clusters()
		model.Ranges()
		model.Snapshot()
		require.Equal(t, want[i], learn(t, model, window), "window %d", i)
	}
}

// ignoresUnits uses binary fractions, which are shifted and stretched without rounding.
func (fresh Factory) ignoresUnits(t *testing.T) {
	factor, shift := []float64{1024, 1.0 / 64}, []float64{-1 << 20, 300}
	stream := eventful().Map(func(_, _ int, x float64) float64 { return math.Round(x*(1<<20)) / (1 << 20) })
	converted := stream.Map(func(_, f int, x float64) float64 { return float64(x*factor[f]) + shift[f] })

	want := Learn(t, fresh(), stream, 600)
	for i, got := range Learn(t, fresh(), converted, 600) {
		require.Equal(t, want[i].Assignments, got.Assignments, "window %d", i)
		for c, cluster := range got.Clusters {
			for f := range factor {
				assert.InDelta(t, want[i].Clusters[c].Center[f], (cluster.Center[f]-shift[f])/factor[f], 1e-6)
				assert.InDelta(t, want[i].Clusters[c].Spread[f], cluster.Spread[f]/factor[f], 1e-6)
			}
		}
	}
}

// staysBounded feeds noise and ever new clusters.
func (fresh Factory) staysBounded(t *testing.T) {
	const windows, limit = 60, 192 << 10
	model, rng := newModel(t, fresh(), 2, clustering.Options{Compact: true}), random.Source(1)
	var sizes []int
	for range windows {
		learn(t, model, Draw(rng.Uint64(), 500, Blob(0.1, noise(&rng)...), blobs[0], noise).Windows(500)[0])
		size := 0
		for _, part := range model.Snapshot() {
			size += len(part)
		}
		sizes = append(sizes, size)
	}
	assert.Less(t, slices.Max(sizes), limit)
	assert.LessOrEqual(t, slices.Max(sizes[windows/2:]), slices.Max(sizes[:windows/2])*3/2)
}

// survivesDamage changes bytes under a correct checksum, so that they reach the algorithm.
func (fresh Factory) survivesDamage(t *testing.T) {
	windows, rng := eventful().Windows(1200), random.Source(1)
	model := newModel(t, fresh(), 2, clustering.Options{})
	learn(t, model, windows[0])
	parts := model.Snapshot()
	state := parts["algorithm"][:len(parts["algorithm"])-crc32.Size]
	restore := func(state []byte) error {
		damaged := maps.Clone(parts)
		damaged["algorithm"] = binary.LittleEndian.AppendUint32(slices.Clone(state), crc32.ChecksumIEEE(state))
		return model.Restore(damaged)
	}
	for range 100 {
		require.Error(t, restore(state[:rng.IntN(len(state))]))
		changed := slices.Clone(state)
		changed[rng.IntN(len(changed))] ^= byte(1 + rng.IntN(255))
		require.NotPanics(t, func() { _ = restore(changed) })
	}
	require.Error(t, newModel(t, fresh(), 3, clustering.Options{}).Restore(parts), "another number of features")
	require.NoError(t, restore(state))
}

func (fresh Factory) takesIdenticalPoints(t *testing.T) {
	results := Learn(t, fresh(), Draw(1, 2000, Blob(0, 21.5, -3)), 500)
	last := results[len(results)-1]
	require.Len(t, last.Clusters, 1)
	assert.InDeltaSlice(t, []float64{21.5, -3}, last.Clusters[0].Center, 1e-9)
	assert.False(t, last.Assignments[0].Outlier)
}

func (fresh Factory) takesExtremeValues(t *testing.T) {
	extremes := []float64{math.MaxFloat64, -1e300, 1e30, math.SmallestNonzeroFloat64}
	stream := Draw(1, 2500, blobs...).Map(func(row, _ int, x float64) float64 {
		if row%150 == 0 {
			return extremes[row/150%len(extremes)]
		}
		return x
	})
	RequireSeparated(t, stream, Learn(t, fresh(), stream, 500))
}
