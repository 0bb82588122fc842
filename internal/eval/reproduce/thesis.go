package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"escalier/clustering/clustertest"
	"escalier/internal/eval"
	"escalier/internal/eval/suite"
)

const thesisSeeds = 5

// gaussians stand in for the thesis's ten, which were not published: x, y and deviation.
var gaussians = [][3]float64{
	{0.15, 0.15, 0.020}, {0.50, 0.12, 0.014}, {0.85, 0.18, 0.026}, {0.30, 0.42, 0.012}, {0.68, 0.40, 0.022},
	{0.10, 0.62, 0.018}, {0.50, 0.64, 0.028}, {0.90, 0.60, 0.016}, {0.26, 0.87, 0.024}, {0.72, 0.86, 0.020},
}

// gaussianSet is 8,000 points, one Gaussian after the other, with a tenth of uniform noise.
func gaussianSet() *eval.Dataset {
	var all clustertest.Stream
	for i, g := range gaussians {
		shapes := append(slices.Repeat([]clustertest.Shape{clustertest.Blob(g[2], g[0], g[1])}, 9), clustertest.Box([]float64{0, 0}, []float64{1, 1}))
		all = all.Then(clustertest.Draw(uint64(i), 800, shapes...))
	}
	// It is judged by its centres, so the labels do not matter.
	return eval.Plane(all.Values, all.Sources)
}

// recognition counts the Gaussians that had a centre within two deviations in some window, those
// that have one in the last, and the centres in the last.
func (h history) recognition() []float64 {
	count := func(centers [][]float64) (found float64) {
		for _, g := range gaussians {
			if slices.ContainsFunc(centers, func(c []float64) bool { return math.Hypot(c[0]-g[0], c[1]-g[1]) <= 2*g[2] }) {
				found++
			}
		}
		return found
	}
	last := h[len(h)-1]
	return []float64{count(slices.Concat(h...)), count(last), float64(len(last))}
}

// An experiment is a presentation of a data set, and what the thesis reports for it.
type experiment struct {
	window   int
	shuffle  bool
	reported string
}

func (e experiment) set() suite.Set {
	name := fmt.Sprint("in order, ", e.window)
	if e.shuffle {
		name = fmt.Sprint("shuffled, ", e.window)
	}
	return suite.Set{Name: name, Window: e.window, Shuffle: e.shuffle}
}

func cell(decimals int, figures func(seed int) []float64) string {
	return strings.Join(means(thesisSeeds, decimals, figures), " / ")
}

func gaussianTable() {
	header("Ten Gaussians: ever recognised / recognised at the end / clusters at the end", "Order, window", "Thesis", "`escalier-thesis`", "`escalier`")
	data := gaussianSet()
	for _, e := range []experiment{
		{200, false, "7"}, {400, false, "10"}, {600, false, "10"},
		{200, true, "9"}, {400, true, "9"}, {600, true, "10, 2 of them false"},
	} {
		row(e.set().Name, e.reported,
			cell(1, func(seed int) []float64 { return prototypes(e.set(), data, seed, published(80, 30, 0)).recognition() }),
			cell(1, func(seed int) []float64 { return liveClusters(e.set(), data, seed).recognition() }))
	}
}

// counts returns the number of centres in the windows that the thesis's Tables 3.2 and 3.3 list.
func (h history) counts() (counts []float64) {
	for _, window := range []int{1, 3, 6, len(h)} {
		counts = append(counts, float64(len(h[window-1])))
	}
	return counts
}

func chameleonTable() {
	header("t7.10k: clusters in window 1 / 3 / 6 / the last", "Order, window", "Thesis", "`escalier-thesis`", "with σ² = 0.0002", "`escalier`")
	data := load(suite.T7)
	for _, e := range []experiment{
		{400, false, "15 / 28 / 36 / 37"}, {600, false, "19 / 26 / 38 / 38"}, {800, false, "35 / 35 / 35 / 38"},
		{400, true, "12 / 19 / 25 / 26"}, {600, true, "15 / 24 / 26 / 26"}, {800, true, "12 / 20 / 26 / 26"},
	} {
		row(e.set().Name, e.reported,
			cell(0, func(seed int) []float64 { return prototypes(e.set(), data, seed, published(20, 10, 0)).counts() }),
			cell(0, func(seed int) []float64 { return prototypes(e.set(), data, seed, published(20, 10, 0.0002)).counts() }),
			cell(0, func(seed int) []float64 { return liveClusters(e.set(), data, seed).counts() }))
	}
}

// A profile is a named choice of settings.
type profile struct {
	name     string
	settings suite.Settings
}

func profiles(data *eval.Dataset, population int, variance float64) []profile {
	return []profile{
		{"`escalier-thesis`", normalized(data, published(population, 30, 0))},
		{fmt.Sprint("with σ² = ", variance), normalized(data, published(population, 30, variance))},
		{"`escalier`", nil},
		{"with `--granularity 2`", suite.Settings{"granularity": "2"}},
	}
}

func randomRBFTable() {
	header("RandomRBF: purity", "", "Window 1", "25", "50", "75", "100", "Mean", "Clusters")
	row("Thesis", "0.80", "0.73", "0.68", "0.76", "0.74", "0.74", "4 in window 1")
	set := suite.Set{File: "generated/rbf_5d_3class.csv.gz", Window: 1000}
	data := load(set)
	for _, p := range profiles(data, 80, 0.0005) {
		row(append([]string{p.name}, means(thesisSeeds, 2, func(seed int) (figures []float64) {
			report, mean := run(set, data, seed, p.settings), 0.0
			for _, window := range []int{1, 25, 50, 75, 100} {
				purity := float64(report.Windows[window-1].Purity)
				figures, mean = append(figures, purity), mean+purity/5
			}
			return append(figures, mean, float64(report.Overall.Clusters))
		})...)...)
	}
}

func intelTable() {
	header("Intel, window 50,000: least to greatest (mean), one seed", "", "Prototypes", "Live clusters", "Purity")
	row("Thesis", "17 to 29, and 10 in the last window", "", "0.25 to 0.57")
	set := suite.Set{File: suite.Intel.File, Window: 50_000}
	data := load(set)
	for _, p := range profiles(data, 300, 0.0002) {
		report := run(set, data, 1, p.settings)
		var clusters, purity []float64
		for _, window := range report.Windows {
			clusters, purity = append(clusters, float64(window.Clusters)), append(purity, float64(window.Purity))
		}
		var remembered []float64
		if p.settings["algorithm"] != "" {
			for _, centers := range prototypes(set, data, 1, p.settings) {
				remembered = append(remembered, float64(len(centers)))
			}
		}
		row(p.name, span(0, remembered), span(0, clusters), span(2, purity))
	}
}

// span gives the least, the greatest and the mean of any figures.
func span(decimals int, figures []float64) string {
	if figures == nil {
		return ""
	}
	var sum float64
	for _, figure := range figures {
		sum += figure
	}
	return fmt.Sprintf("%.[1]*[2]f to %.[1]*[3]f (%.[1]*[4]f)", decimals, slices.Min(figures), slices.Max(figures), sum/float64(len(figures)))
}

// evolutionTable takes the evolution out of escalier-thesis.
func evolutionTable() {
	header("escalier-thesis on the Gaussians, shuffled, window 400", "Population, generations", "Recognised", "Prototypes", "Distance to the true centres, in deviations")
	data, set := gaussianSet(), experiment{window: 400, shuffle: true}.set()
	for _, effort := range [][2]int{{80, 0}, {80, 5}, {80, 30}, {2400, 0}} {
		row(append([]string{fmt.Sprint(effort[0], ", ", effort[1])}, means(thesisSeeds, 2, func(seed int) []float64 {
			h := prototypes(set, data, seed, published(effort[0], effort[1], 0))
			return append(h.recognition()[1:], h.offset())
		})...)...)
	}
}

// offset is the median distance from a Gaussian to the nearest centre of the last window.
func (h history) offset() float64 {
	var offsets []float64
	for _, g := range gaussians {
		least := math.Inf(1)
		for _, c := range h[len(h)-1] {
			least = min(least, math.Hypot(c[0]-g[0], c[1]-g[1])/g[2])
		}
		offsets = append(offsets, least)
	}
	slices.Sort(offsets)
	return offsets[len(offsets)/2]
}
