package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"escalier/clustering"
	"escalier/config"
	"escalier/internal/eval"
	"escalier/internal/eval/suite"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
)

// A history holds the centres that an algorithm had after each window.
type history [][][]float64

// published returns the settings of escalier-thesis. A positive variance fixes σ² by hand.
func published(population, generations int, variance float64) suite.Settings {
	settings := suite.Settings{
		"algorithm": "escalier-thesis", "population": strconv.Itoa(population), "generations": strconv.Itoa(generations),
	}
	if variance > 0 {
		settings["min-variance"], settings["max-variance"] = fmt.Sprint(variance), fmt.Sprint(variance)
	}
	return settings
}

// bounds returns the least and the greatest value of each feature.
func bounds(data *eval.Dataset) (low, high []float64) {
	low, high = slices.Repeat([]float64{math.Inf(1)}, len(data.Features)), slices.Repeat([]float64{math.Inf(-1)}, len(data.Features))
	for _, row := range data.Rows {
		for f, x := range row.Readings[0].Values {
			low[f], high[f] = min(low[f], x), max(high[f], x)
		}
	}
	return low, high
}

// normalized adds to the settings the thesis's scale: each feature's whole range.
func normalized(data *eval.Dataset, settings suite.Settings) suite.Settings {
	low, high := bounds(data)
	var scales []string
	for f, feature := range data.Features {
		scales = append(scales, fmt.Sprint(feature, "=", high[f]-low[f]))
	}
	settings = maps.Clone(settings)
	settings["scale"] = strings.Join(scales, ",")
	return settings
}

// prototypes runs an algorithm without a Model, on features normalised to [0, 1]. The thesis counts
// every prototype in memory, where a Model ends the clusters that no longer receive points.
func prototypes(set suite.Set, data *eval.Dataset, seed int, settings suite.Settings) history {
	algorithm := must(setup.Algorithm(must(config.New(settings))))
	must(0, algorithm.Start(clustering.Stream{Features: len(data.Features), Seed: uint64(seed)}))
	if set.Shuffle {
		data = data.Shuffled(uint64(seed))
	}
	low, high := bounds(data)
	var all history
	for rows := range slices.Chunk(data.Rows, set.Window) {
		var points clustering.Points
		for _, row := range rows {
			for f, x := range row.Readings[0].Values {
				points.Values = append(points.Values, float32((x-low[f])/(high[f]-low[f])))
			}
		}
		algorithm.Learn(points)
		var centers [][]float64
		for _, prototype := range algorithm.Summarize().Prototypes {
			center := slices.Clone(low)
			for f, x := range prototype.Center {
				center[f] += float64(x) * (high[f] - low[f])
			}
			centers = append(centers, center)
		}
		all = append(all, centers)
	}
	return all
}

// liveClusters runs the default algorithm as users do.
func liveClusters(set suite.Set, data *eval.Dataset, seed int) (all history) {
	run(set, data, seed, nil, func(window *pipeline.Closed) {
		var centers [][]float64
		for _, cluster := range window.Clusters {
			centers = append(centers, cluster.Center)
		}
		all = append(all, centers)
	})
	return all
}
