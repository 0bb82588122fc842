package picture

import (
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"escalier/internal/eval"
	"escalier/internal/pipeline"
)

const (
	// scenes is the number of windows that a Story shows.
	scenes = 4
	// panel is the height of a row of plots, and the width of a plot in the longest row.
	panel = 200 * vg.Length(1)
)

// A Story follows a run, as the thesis's figures do: some windows along the way, then the number of
// clusters and their quality window by window.
type Story struct {
	// Rows is the length of the stream. X and Y are as for NewScene.
	Rows, X, Y int

	scenes [scenes]*Scene
}

// Observe is an eval.Observer that keeps the last window of each equal part of the stream.
func (s *Story) Observe(window *pipeline.Closed, row int) {
	s.scenes[row*scenes/s.Rows] = new(NewScene(fmt.Sprintf("window %d", window.Number), window, s.X, s.Y))
}

// Save draws the story of a report.
func (s *Story) Save(path string, report *eval.Report) error {
	var kept []Scene
	for _, scene := range s.scenes {
		if scene != nil {
			kept = append(kept, *scene)
		}
	}
	count := newPlot("clusters", "window", "")
	count.Add(curve(report, palette[0], func(w eval.Window) eval.Figure { return w.Clusters }))
	count.Y.Min = 0

	quality := newPlot("quality", "window", "")
	for i, c := range []struct {
		name   string
		figure func(eval.Window) eval.Figure
	}{
		{"purity", func(w eval.Window) eval.Figure { return w.Purity }},
		{"ARI", func(w eval.Window) eval.Figure { return w.ARI }},
		{"NMI", func(w eval.Window) eval.Figure { return w.NMI }},
	} {
		line, dots := curve(report, palette[i], c.figure)
		quality.Add(line, dots)
		quality.Legend.Add(c.name, line)
	}
	quality.Y.Min, quality.Y.Max = min(quality.Y.Min, 0), 1
	return Save(path, Aligned(kept), []*plot.Plot{count, quality})
}

// curve joins the windows that have a figure.
func curve(report *eval.Report, shade color.Color, figure func(eval.Window) eval.Figure) (*plotter.Line, *plotter.Scatter) {
	var points plotter.XYs
	for _, window := range report.Windows {
		if value := figure(window); value.Defined() {
			points = append(points, plotter.XY{X: float64(window.Number), Y: float64(value)})
		}
	}
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: shade, Width: 1}},
		&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: shade, Radius: 1, Shape: draw.CircleGlyph{}}}
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = font.From(sans, 11), sans
	p.X.Label.TextStyle.Font, p.Y.Label.TextStyle.Font, p.X.Tick.Label.Font, p.Y.Tick.Label.Font = sans, sans, sans, sans
	return p
}

// Format returns the format that a file's name asks for.
func Format(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains([]string{"png", "svg", "pdf"}, format) {
		return "", fmt.Errorf("%q does not end in .png, .svg or .pdf", path)
	}
	return format, nil
}

// Save writes rows of plots to a file.
func Save(path string, rows ...[]*plot.Plot) error {
	format, err := Format(path)
	if err != nil {
		return err
	}
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	page, err := draw.NewFormattedCanvas(vg.Length(columns)*panel, vg.Length(len(rows))*panel, format)
	if err != nil {
		return err
	}
	for y, row := range rows {
		tiles := draw.Tiles{Rows: len(rows), Cols: len(row), PadX: 10, PadY: 10, PadTop: 4, PadBottom: 4, PadLeft: 4, PadRight: 8}
		for x, p := range row {
			p.Draw(tiles.At(draw.New(page), x, y))
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = page.WriteTo(file)
	return errors.Join(err, file.Close())
}
