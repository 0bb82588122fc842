package consumer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"escalier/internal/pipeline"
)

// An Observer hears of the service's work. Its functions may be nil. They are called from several
// goroutines at once, and must be quick and must not call Inspect.
type Observer struct {
	// Window is called as each window closes, before it is committed, with the time that it took to
	// cluster. The window is valid during the call. After a failed commit it will be closed again.
	Window func(task int32, window *pipeline.Closed, took time.Duration)
	// Commit is called after each transaction that commits.
	Commit func(Commit)
}

// A Commit accounts for one transaction.
type Commit struct {
	Task int32
	// Records counts the input records, rejected or not. Rejected counts the dead letters by reason.
	Records  int
	Rejected map[string]int
	Events   int
	// CheckpointBytes is what the transaction wrote to the checkpoint topic, before compression.
	CheckpointBytes int
	Took            time.Duration
}

// Status is what a member is doing.
type Status struct {
	// Joined is false until the group has first given this member its share. A member that has joined
	// and has no task stands by.
	Joined bool
	// Problem is the trouble with the bus or the group that the member is waiting out, if any.
	Problem string
	Tasks   []TaskStatus
}

// TaskStatus is what a task is doing.
type TaskStatus struct {
	Task      int32
	Restoring bool
	// Problem is the trouble that the task is waiting out, if any.
	Problem string
	// Lag counts the offsets that the task has yet to read, as of the last few seconds.
	Lag int64
	// CheckpointSize is the bytes of the task's models as last restored or saved.
	CheckpointSize int64
	// Gaps counts the times that the task went on although input was lost, and Skipped the offsets
	// known to be lost. Both are kept in the checkpoint.
	Gaps, Skipped int64
}

// Ready reports whether the member is working or standing by.
func (s Status) Ready() bool {
	return s.Joined && s.Problem == "" &&
		!slices.ContainsFunc(s.Tasks, func(t TaskStatus) bool { return t.Restoring || t.Problem != "" })
}

// Status may be called at any time, from any goroutine. It never waits for the clustering.
func (s *Service) Status() Status {
	s.mu.Lock()
	status := Status{Joined: s.joined, Problem: s.problem.String()}
	s.mu.Unlock()
	for _, t := range s.ownTasks() {
		status.Tasks = append(status.Tasks, t.status())
	}
	return status
}

// Inspect calls look with the pipeline of each task that has one, in the order of the tasks. The task
// waits meanwhile, so look must be quick. It must not change the pipeline or keep it.
func (s *Service) Inspect(look func(task int32, p *pipeline.Pipeline)) {
	for _, t := range s.ownTasks() {
		t.inspect(look)
	}
}

func (s *Service) ownTasks() []*task {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.tasks), func(a, b *task) int { return cmp.Compare(a.id, b.id) })
}

func (t *task) inspect(look func(int32, *pipeline.Pipeline)) {
	t.pipelineMu.Lock()
	defer t.pipelineMu.Unlock()
	if t.pipeline != nil {
		look(t.id, t.pipeline)
	}
}

func (t *task) status() TaskStatus {
	status := TaskStatus{Task: t.id, Restoring: t.restoring.Load(), Problem: t.problem.String(), CheckpointSize: t.checkpointSize.Load()}
	if at := t.position.Load(); at != nil {
		status.Gaps, status.Skipped = at.Gaps, at.Skipped
		ends := t.input.Load().ends
		for partition, next := range at.Next {
			status.Lag += max(0, ends[partition]-next)
		}
	}
	return status
}
