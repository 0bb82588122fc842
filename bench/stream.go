//go:build integration

package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"escalier/internal/eval/measure"
	"escalier/internal/eval/suite"
)

const noise = "noise"

var sets = []suite.Set{suite.Intel, suite.RBF2, suite.RBF10, suite.T7, suite.S1, suite.Occupancy, suite.Gas}

// A stream is a labelled set in the order in which every learner sees it.
type stream struct {
	name             string
	features, window int
	labels           []string
	// raw holds the rows in their own units, and scaled each feature between 0 and 1.
	raw, scaled []float64
}

func (b *bench) stream(set suite.Set) stream {
	data := must(set.Load(b.ctx, b.data))
	if set.Shuffle {
		data = data.Shuffled(1)
	}
	s := stream{name: set.Name, features: len(data.Features), window: set.Window}
	for _, row := range data.Rows {
		s.labels, s.raw = append(s.labels, row.Label), append(s.raw, row.Readings[0].Values...)
	}
	s.scaled = minMax(s.raw, s.features)
	return s
}

func minMax(values []float64, features int) []float64 {
	low, high := slices.Clone(values[:features]), slices.Clone(values[:features])
	for i, value := range values {
		low[i%features], high[i%features] = min(low[i%features], value), max(high[i%features], value)
	}
	scaled := make([]float64, len(values))
	for i, value := range values {
		scaled[i] = (value - low[i%features]) / max(high[i%features]-low[i%features], math.SmallestNonzeroFloat64)
	}
	return scaled
}

// first cuts the stream to at most so many rows.
func (s stream) first(rows int) stream {
	rows = min(rows, len(s.labels))
	s.labels, s.raw, s.scaled = s.labels[:rows], s.raw[:rows*s.features], s.scaled[:rows*s.features]
	return s
}

// tables compares the clusters with the labels in each window, leaving out noise.
func (s stream) tables(clusters []int64) (tables []measure.Table) {
	for from := 0; from < len(s.labels); from += s.window {
		var labels []string
		var found []int64
		for i := from; i < min(from+s.window, len(s.labels)); i++ {
			if s.labels[i] != noise {
				labels, found = append(labels, s.labels[i]), append(found, clusters[i])
			}
		}
		tables = append(tables, measure.Cross(labels, found))
	}
	return tables
}

// ari is the mean over the windows that have more than one class.
func (s stream) ari(clusters []int64) float64 {
	var sum, windows float64
	for _, table := range s.tables(clusters) {
		if table.Classes() > 1 {
			sum, windows = sum+table.ARI(), windows+1
		}
	}
	return sum / windows
}

// A score is a learner's result on a stream.
type score struct{ rate, ari, memory float64 }

// learn gives points to a learner, whose protocol learner/main.go describes.
func (b *bench) learn(learner []string, s stream, points []float64, cpuSeconds int, algorithm string) score {
	input, output := filepath.Join(b.scratch, "points"), filepath.Join(b.scratch, "assignments")
	check(os.WriteFile(input, must(binary.Append(nil, binary.LittleEndian, points)), 0o600))
	clusters := make([]int64, len(s.labels))
	var classes []string
	for _, table := range s.tables(clusters) {
		classes = append(classes, strconv.Itoa(table.Classes()))
	}
	args := fmt.Sprintln(s.features, s.window, strings.Join(classes, ","), cpuSeconds, algorithm)
	used := b.run(slices.Concat(learner, []string{input, output}, strings.Fields(args))...)
	must(binary.Decode(must(os.ReadFile(output)), binary.LittleEndian, clusters))
	check(os.Remove(output))
	return score{used.number(), s.ari(clusters), used.memory}
}
