package web

import (
	"io"

	"escalier/internal/pipeline"
	"escalier/internal/web/history"
)

var reportLimits = history.Limits{Whole: true, Readings: 6000, Lives: 300, Events: 500}

// A Report gathers a file's windows, to write them as one self-contained page of bounded size.
type Report struct{ history *history.History }

// report is the data in such a page.
type report struct {
	Title string `json:"title"`
	View  *view  `json:"view"`
}

// NewReport returns a report of no windows.
func NewReport() *Report { return &Report{history.New(reportLimits)} }

// Add is a pipeline.Sink.
func (r *Report) Add(window *pipeline.Closed) error {
	r.history.Record(window)
	return nil
}

// Write writes the page, given the pipeline that closed the windows. That must have a single model.
func (r *Report) Write(out io.Writer, title string, p *pipeline.Pipeline) error {
	name := p.Models()[0]
	state, _ := p.Describe(name)
	features := make([]int, len(state.Features))
	for i := range features {
		features[i] = i
	}
	v := present(model{name, p, state})
	v.Snapshot = r.history.Snapshot(name, features)
	return writePage(out, &report{title, v})
}
