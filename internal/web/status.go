package web

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"escalier/consumer"
)

// maxBeats is how many seconds of rate and lag the page shows.
const maxBeats = 300

// A status is a member's state in a word.
type status struct {
	Ready bool   `json:"ready"`
	State string `json:"state"`
	// Problem is what the member is waiting out.
	Problem string `json:"problem,omitempty"`
	Tasks   int    `json:"tasks"`
	Lag     int64  `json:"lag"`
}

func describeStatus(member consumer.Status) status {
	s := status{Ready: member.Ready(), Problem: member.Problem, Tasks: len(member.Tasks)}
	for _, task := range member.Tasks {
		s.Problem = cmp.Or(s.Problem, task.Problem)
		s.Lag += task.Lag
	}
	switch {
	case s.Problem != "":
		s.State = "waiting"
	case !member.Joined:
		s.State = "joining"
	case !s.Ready:
		s.State = "restoring"
	case s.Tasks == 0:
		s.State = "standby"
	default:
		s.State = "working"
	}
	return s
}

// A beat holds the records committed so far and the lag, at a time in Unix milliseconds.
type beat struct {
	Time    int64 `json:"time"`
	Records int64 `json:"records"`
	Lag     int64 `json:"lag"`
}

// A pulse keeps the latest beats.
type pulse struct {
	records atomic.Int64

	mu    sync.Mutex
	beats []beat
}

// take adds a beat every second until ctx ends.
func (p *pulse) take(ctx context.Context, member func() consumer.Status) {
	for ticks := time.Tick(time.Second); ctx.Err() == nil; {
		next := beat{time.Now().UnixMilli(), p.records.Load(), describeStatus(member()).Lag}
		p.mu.Lock()
		p.beats = append(p.beats[max(0, len(p.beats)+1-maxBeats):], next)
		p.mu.Unlock()
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func (p *pulse) copy() []beat {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.beats)
}
