package main

import (
	"context"
	"fmt"
	"slices"

	"escalier/clustering/clustertest"
	"escalier/internal/eval"
	"escalier/internal/eval/picture"
	"escalier/internal/eval/suite"
	"escalier/internal/pipeline"
)

const comparisonSeeds = 10

var (
	algorithms = []string{"escalier", "escalier-thesis", "denstream", "sdstream", "rdenstream", "cdenstream"}
	rings      = suite.Set{Name: "Rings and a blob", Window: 1000, Shuffle: true}
)

func ringSet() *eval.Dataset {
	stream := clustertest.Draw(1, 10_000, clustertest.Ring(0.1, 1), clustertest.Ring(0.15, 3), clustertest.Blob(0.4, 6, 2))
	return eval.Plane(stream.Values, stream.Sources)
}

func comparisonTable() {
	header("ARI with no setting but the window", append([]string{"Data"}, algorithms...)...)
	compare := func(set suite.Set, data *eval.Dataset) {
		cells := []string{set.Name}
		for _, algorithm := range algorithms {
			ari := must(set.MeanARI(context.Background(), data, comparisonSeeds, suite.Settings{"algorithm": algorithm}))
			cells = append(cells, fmt.Sprintf("%.3f", ari))
		}
		row(cells...)
	}
	compare(rings, ringSet())
	for _, set := range []suite.Set{suite.RBF2, suite.RBF10, suite.T7, suite.S1, suite.Gas, suite.Intel, suite.Occupancy} {
		compare(set, load(set))
	}
}

func pictures() {
	var plain []profile
	for _, algorithm := range algorithms {
		plain = append(plain, profile{algorithm, suite.Settings{"algorithm": algorithm}})
	}
	draw("docs/images/rings.png", rings, ringSet(), plain)
	draw("docs/images/t7.png", suite.T7, load(suite.T7), plain)
	draw("docs/images/constraints.png", suite.Set{Window: 1000}, roomSet(), []profile{
		{"denstream", suite.Settings{"algorithm": "denstream"}},
		{"cdenstream", suite.Settings{"algorithm": "cdenstream", "cannot-link": "a:b", "must-link": "c:d"}},
	})
}

// roomSet has the sensors a and b in rooms that read alike, and c and d in one that has two climates.
func roomSet() *eval.Dataset {
	stream := clustertest.Draw(1, 10_000, clustertest.Blob(1, 4, 0), clustertest.Blob(1, 7, 0), clustertest.Blob(1, 0, 10), clustertest.Blob(1, 11, 10))
	data := eval.Plane(stream.Values, stream.Sources)
	for i, sensor := range stream.Sources {
		data.Rows[i].Label, data.Rows[i].Readings[0].Sensor = min(sensor, "c"), []byte(sensor)
	}
	return data
}

// draw shows the last window of every profile, at the first seed.
func draw(path string, set suite.Set, data *eval.Dataset, profiles []profile) {
	scenes := make([]picture.Scene, len(profiles))
	for i, p := range profiles {
		report := run(set, data, 1, p.settings, func(window *pipeline.Closed) { scenes[i] = picture.NewScene(p.name, window, 0, 1) })
		scenes[i].Title += fmt.Sprintf(", ARI %.2f", report.Windows[len(report.Windows)-1].ARI)
	}
	must(0, picture.Save(path, slices.Collect(slices.Chunk(picture.Aligned(scenes), 3))...))
}
