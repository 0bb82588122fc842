//go:build integration && unix

package consumer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/schemas"
)

// A tally counts what was done, by name.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name]++
}

func (t *tally) String() (text string) {
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		text += fmt.Sprintf("\n%5d  %s", t.counts[name], name)
	}
	return text
}

// audit compares a deployment's output with its input, and counts what is wrong by kind.
func (r *rig) audit(input []*kgo.Record) map[string]int {
	var findings tally
	type origin struct{ Partition, Offset int64 }
	seen := map[origin]int{}
	for _, record := range r.read(r.settings().AssignmentsTopic) {
		var o origin
		require.NoError(r, json.Unmarshal(record.Value, &o))
		seen[o]++
	}
	for _, record := range r.deadLetters() {
		partition, _ := strconv.ParseInt(headersOf(record)["escalier-partition"], 10, 32)
		offset, _ := strconv.ParseInt(headersOf(record)["escalier-offset"], 10, 64)
		seen[origin{partition, offset}]++
	}
	for _, record := range input {
		o := origin{int64(record.Partition), record.Offset}
		if seen[o] == 0 {
			findings.add("records lost")
		} else if seen[o] > 1 {
			findings.add("records repeated")
		}
		delete(seen, o)
	}
	for range seen {
		findings.add("aborted records read")
	}
	events := r.events()
	if counted(events) != len(input) {
		findings.add("windows that do not add up to the input")
	}
	auditEvents(events, &findings)
	return findings.counts
}

// auditEvents checks that each model tells one story: windows in a row, and transitions that add up
// to the clusters that each window lists.
func auditEvents(events []schemas.Event, findings *tally) {
	ids, windows, live := map[string]bool{}, map[string]int64{}, map[string][]int64{}
	for _, e := range events {
		if ids[e.ID] || e.Summary != nil && e.Window <= windows[e.Model] {
			findings.add("events repeated")
		}
		ids[e.ID] = true
		gone, come := e.Parents, e.Children
		switch e.Type {
		case schemas.ClusterAppeared, schemas.ClusterReturned:
			come = []int64{e.ClusterID}
		case schemas.ClusterDisappeared:
			gone = []int64{e.ClusterID}
		}
		live[e.Model] = append(slices.DeleteFunc(live[e.Model], func(id int64) bool { return slices.Contains(gone, id) }), come...)
		if e.Summary == nil {
			continue
		}
		slices.Sort(live[e.Model])
		if e.Window > windows[e.Model]+1 || !slices.EqualFunc(live[e.Model], e.Clusters, func(id int64, c schemas.Cluster) bool { return id == c.ClusterID }) {
			findings.add("events lost")
		}
		windows[e.Model] = e.Window
	}
}
