package history

import (
	"cmp"
	"slices"
	"time"

	"escalier/internal/pipeline"
	"escalier/internal/prose"
	"escalier/schemas"
)

// A feed keeps the latest events but window.closed. Each group of types has its own room, so that a
// run of moves does not push out a failing sensor.
type feed struct {
	limit                 int
	count                 int64
	sensors, moves, lives []numberedEvent
}

type numberedEvent struct {
	number int64
	schemas.Event
}

func (f *feed) add(window *pipeline.Closed) {
	limit := Rows(f.limit, len(window.Features))
	for i := range window.Events {
		event, group := &window.Events[i], &f.lives
		switch {
		case event.Summary != nil:
			continue
		case event.Finding != nil:
			group = &f.sensors
		case event.Type == schemas.ClusterMoved:
			group = &f.moves
		}
		f.count++
		*group = append((*group)[max(0, len(*group)+1-limit):], numberedEvent{f.count, *event})
	}
}

func (f *feed) copy() []numberedEvent { return slices.Concat(f.sensors, f.moves, f.lives) }

// An Entry is an event in words.
type Entry struct {
	Type   string     `json:"type"`
	Model  string     `json:"model"`
	Window int64      `json:"window"`
	Time   *time.Time `json:"time"`
	Text   string     `json:"text"`
	// Cluster or Sensor is the subject, and Blamed the feature most to blame.
	Cluster int64  `json:"cluster,omitempty"`
	Sensor  string `json:"sensor,omitempty"`
	Blamed  string `json:"blamed,omitempty"`
}

// entries words the events, newest first, and only once those that a failed commit has repeated.
func entries(events []numberedEvent) []Entry {
	slices.SortFunc(events, func(a, b numberedEvent) int { return cmp.Compare(b.number, a.number) })
	worded, seen := make([]Entry, 0, len(events)), make(map[string]bool, len(events))
	for _, e := range events {
		if !seen[e.ID] {
			worded, seen[e.ID] = append(worded, entry(&e.Event)), true
		}
	}
	return worded
}

func entry(e *schemas.Event) Entry {
	entry := Entry{Type: e.Type, Model: e.Model, Window: e.Window, Time: e.Time, Text: Clip(prose.Sentence(e))}
	if e.Cluster != nil {
		entry.Cluster = e.ClusterID
	}
	if e.Finding != nil {
		entry.Sensor = e.Sensor
		if len(e.Features) > 0 {
			entry.Blamed = Clip(e.Features[0])
		}
	}
	return entry
}
