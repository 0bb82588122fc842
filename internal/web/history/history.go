// Package history remembers what closed windows showed, for the page and the report. Its memory is
// bounded whatever the number of models, features, clusters and windows.
package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

// maxFollowed is how many models have a history at one time.
const maxFollowed = 64

// Limits say how much a History keeps.
type Limits struct {
	// Whole spreads what is kept over the whole stream, rather than favouring its latest part.
	Whole bool
	// Readings and Lives count per model, and Events per group of types.
	Readings, Lives, Events int
}

// Rows lowers a limit on rows of features, so that very wide ones take no more room than others.
func Rows(limit, features int) int {
	const fullWidth = 32
	return max(1, limit*fullWidth/max(features, fullWidth))
}

// A History holds the events of all models, and the readings and lives of a few: the first that it
// hears of, until Snapshot asks for others. It is safe for concurrent use.
type History struct {
	limits Limits

	mu     sync.Mutex
	feed   feed
	models map[string]*model
	// snapshots counts the calls of Snapshot, as a clock.
	snapshots int64
}

type model struct {
	viewed int64
	// window is the latest that was recorded.
	window int64
	note   string
	sample sample
	lives  lives
	trend  trend
}

// New returns an empty history.
func New(limits Limits) *History {
	return &History{limits: limits, feed: feed{limit: limits.Events}, models: map[string]*model{}}
}

// Record takes in a window. One that comes again, after a failed commit, replaces what followed it.
func (h *History) Record(window *pipeline.Closed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.feed.add(window)
	summary := summaryOf(window)
	m := h.models[window.Model]
	if summary == nil || m == nil && len(h.models) == maxFollowed {
		return
	}
	if m == nil {
		m = h.follow(window.Model)
	}
	if window.Number <= m.window {
		m.sample = nil
		m.lives.rewind(window.Number)
		m.trend.rewind(window.Number)
	}
	if m.sample == nil {
		m.sample = newSample(h.limits, len(window.Features))
	}
	m.window, m.note = window.Number, summary.Note
	m.sample.add(window)
	m.lives.add(window, h.limits)
	m.trend.add(window, summary)
}

func summaryOf(window *pipeline.Closed) *schemas.Summary {
	if len(window.Events) == 0 {
		return nil
	}
	return window.Events[len(window.Events)-1].Summary
}

// follow starts a model's history, if need be in the place of the one longest unviewed.
func (h *History) follow(name string) *model {
	if len(h.models) == maxFollowed {
		delete(h.models, slices.MinFunc(slices.Collect(maps.Keys(h.models)), func(a, b string) int {
			return cmp.Compare(h.models[a].viewed, h.models[b].viewed)
		}))
	}
	h.models[name] = &model{}
	return h.models[name]
}

// A Snapshot is a copy of one model's history, with the events of all models.
type Snapshot struct {
	Note     string   `json:"note"`
	Readings Readings `json:"readings"`
	Lives    []Life   `json:"lives"`
	Links    []Link   `json:"links"`
	Trend    []Period `json:"trend"`
	// Events are the latest, newest first, of the EventCount so far.
	Events     []Entry `json:"events"`
	EventCount int64   `json:"event_count"`
}

// Snapshot copies a model's history, which is kept from now on if it was not. The readings have the
// features whose indexes are listed.
func (h *History) Snapshot(name string, features []int) Snapshot {
	snapshot, events := h.copy(name, features)
	snapshot.Events = entries(events)
	return snapshot
}

// copy does the part of Snapshot that keeps Record waiting.
func (h *History) copy(name string, features []int) (Snapshot, []numberedEvent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.models[name]
	if m == nil {
		m = h.follow(name)
	}
	h.snapshots++
	m.viewed = h.snapshots
	snapshot := Snapshot{
		Note: Clip(m.note), Readings: Readings{Values: map[int]Numbers{}}, Lives: m.lives.copy(),
		Links: slices.Clone(m.lives.links), Trend: slices.Clone(m.trend.periods), EventCount: h.feed.count,
	}
	if m.sample != nil {
		m.sample.copyTo(&snapshot.Readings, features)
	}
	return snapshot, h.feed.copy()
}

// Numbers is written in JSON with null for a missing value.
type Numbers []float64

// MarshalJSON implements json.Marshaler.
func (n Numbers) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, value := range n {
		if i > 0 {
			out = append(out, ',')
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			out = append(out, "null"...)
		} else {
			out = strconv.AppendFloat(out, value, 'g', -1, 64)
		}
	}
	return append(out, ']'), nil
}

// Clip shortens a text that is too long to show.
func Clip(text string) string {
	const longest = 400
	count := 0
	for at := range text {
		if count++; count > longest {
			return text[:at] + "…"
		}
	}
	return text
}
