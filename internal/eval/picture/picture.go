package picture

import (
	"errors"
	"fmt"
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
	// scenes is the number of windows that a Story shows, and keptScenes the most that it chooses from.
	scenes, keptScenes = 4, 128
	// panel is the height of a row of plots, and the width of a plot in the longest row.
	panel = 200 * vg.Length(1)
)

// A Story follows a run, as the thesis's figures do: some windows along the way, then the number of
// clusters and their quality window by window.
type Story struct {
	// X and Y are as for NewScene.
	X, Y int

	// kept holds every 2^thinned-th window, since the length of the stream is not known yet.
	kept    []Scene
	thinned int
	last    Scene
}

// Observe is an eval.Observer.
func (s *Story) Observe(window *pipeline.Closed) {
	s.last = NewScene(fmt.Sprintf("window %d", window.Number), window, s.X, s.Y)
	if window.Number%(1<<s.thinned) != 0 {
		return
	}
	if s.kept = append(s.kept, s.last); len(s.kept) == keptScenes {
		for i := range keptScenes / 2 {
			s.kept[i] = s.kept[2*i+1]
		}
		s.kept, s.thinned = s.kept[:keptScenes/2], s.thinned+1
	}
}

// shown returns a window from the end of each equal part of the stream.
func (s *Story) shown() (shown []Scene) {
	parts := min(scenes, len(s.kept))
	for part := 1; part < parts; part++ {
		shown = append(shown, s.kept[part*len(s.kept)/parts-1])
	}
	return append(shown, s.last)
}

// Save draws the story of a report.
func (s *Story) Save(path string, report *eval.Report) error {
	return Save(path, Aligned(s.shown()), []*plot.Plot{
		curve("clusters", report, func(w eval.Window) eval.Figure { return w.Clusters }),
		curve("purity", report, func(w eval.Window) eval.Figure { return w.Purity }),
		curve("ARI", report, func(w eval.Window) eval.Figure { return w.ARI }),
		curve("NMI", report, func(w eval.Window) eval.Figure { return w.NMI }),
	})
}

// curve plots a figure of the windows that have it, on an axis that takes in 0 and 1.
func curve(title string, report *eval.Report, figure func(eval.Window) eval.Figure) *plot.Plot {
	var points plotter.XYs
	for _, window := range report.Windows {
		if value := figure(window); value.Defined() {
			points = append(points, plotter.XY{X: float64(window.Number), Y: float64(value)})
		}
	}
	p := newPlot(title, "window", "")
	p.Add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: palette[0], Width: 1}},
		&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: palette[0], Radius: 1, Shape: draw.CircleGlyph{}}})
	p.Y.Min, p.Y.Max = min(p.Y.Min, 0), max(p.Y.Max, 1)
	return p
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	p.Title.TextStyle.Font = font.From(sans, 11)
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
