// Package picture draws clustered windows and the scores of a stream.
package picture

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"escalier/clustering"
	"escalier/internal/pipeline"
)

// mostDots is the most readings that one panel shows.
const mostDots = 2000

var (
	// palette is Tableau 10 without its grey, which is kept for outliers.
	palette = []color.RGBA{
		{78, 121, 167, 255}, {242, 142, 43, 255}, {89, 161, 79, 255}, {225, 87, 89, 255}, {176, 122, 161, 255},
		{118, 183, 178, 255}, {237, 201, 72, 255}, {156, 117, 95, 255}, {255, 157, 167, 255},
	}
	grey = color.Gray{Y: 170}
)

// A Scene is one window, seen along two features.
type Scene struct {
	Title   string
	axes    [2]string
	dots    plotter.XYs
	colors  []color.Color
	centers plotter.XYs
}

// NewScene copies what it needs from a window, along the features with indices x and y. If y is
// negative, readings are spread out by their order in the window.
func NewScene(title string, window *pipeline.Closed, x, y int) Scene {
	s := Scene{Title: title, axes: [2]string{window.Features[x], "reading"}}
	place := func(values []float64, order int) (plotter.XY, bool) {
		dot := plotter.XY{X: values[x], Y: float64(order)}
		if y >= 0 {
			dot.Y = values[y]
		}
		return dot, math.Abs(dot.X)+math.Abs(dot.Y) < 1e150 // neither missing nor too large for an axis
	}
	if y >= 0 {
		s.axes[1] = window.Features[y]
	}
	colors := map[clustering.ClusterID]color.Color{}
	for i, cluster := range window.Clusters {
		colors[cluster.ID] = palette[i%len(palette)]
		if center, ok := place(cluster.Center, len(window.Assignments)/2); ok {
			s.centers = append(s.centers, center)
		}
	}
	for i := 0; i < len(window.Assignments); i += (len(window.Assignments) + mostDots - 1) / mostDots {
		dot, ok := place(window.Values[i*len(window.Features):], i)
		if !ok {
			continue
		}
		shade := colors[window.Assignments[i].Cluster]
		if shade == nil || window.Assignments[i].Outlier {
			shade = grey
		}
		s.dots, s.colors = append(s.dots, dot), append(s.colors, shade)
	}
	return s
}

// Plot shows the readings in the colour of their cluster, outliers in grey and centres as crosses.
func (s Scene) Plot() *plot.Plot {
	p := newPlot(s.Title, s.axes[0], s.axes[1])
	p.Add(&plotter.Scatter{XYs: s.dots, GlyphStyleFunc: func(i int) draw.GlyphStyle {
		return draw.GlyphStyle{Color: s.colors[i], Radius: vg.Points(1.2), Shape: draw.CircleGlyph{}}
	}})
	p.Add(&plotter.Scatter{XYs: s.centers, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: vg.Points(3.5), Shape: draw.PlusGlyph{}}})
	return p
}

// Aligned plots scenes on the same axes.
func Aligned(scenes []Scene) []*plot.Plot {
	var plots []*plot.Plot
	var all plotter.XYs
	for _, scene := range scenes {
		plots, all = append(plots, scene.Plot()), slices.Concat(all, scene.dots, scene.centers)
	}
	for _, p := range plots {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = plotter.XYRange(all)
	}
	return plots
}
