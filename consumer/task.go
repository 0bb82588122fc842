package consumer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"escalier/internal/pipeline"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	// stopGrace is how long a task that was told to stop may take over its last commit.
	stopGrace = 8 * time.Second
	// settledAfter is how long an attempt must last for its failure to count as a new one.
	settledAfter = 10 * time.Second
)

// errInputChanged makes a task begin again, so that its restore deals with the change.
var errInputChanged = passing{errors.New("the input topic has changed")}

// A task is the work on some partitions, for as long as this member owns them.
type task struct {
	*Service
	id     int32
	log    *slog.Logger
	cancel context.CancelFunc
	// finished says that an until-end task has committed its end. The service's mu guards it.
	finished bool

	restoring atomic.Bool
	problem   problem
	// position is what the task's next checkpoint would say.
	position       atomic.Pointer[schemas.Manifest]
	checkpointSize atomic.Int64

	pipelineMu sync.Mutex
	pipeline   *pipeline.Pipeline
}

// run makes one attempt after another, until ctx ends or an error is past recovery.
func (t *task) run(ctx context.Context) error {
	for pause := newBackoff(); ctx.Err() == nil; sleep(ctx, pause.NextBackOff()) {
		t.awaitMembership(ctx)
		began := time.Now()
		err := t.attempt(ctx)
		if ctx.Err() != nil || !recoverable(err) {
			return unlessStopped(ctx, err)
		}
		t.restoring.Store(true)
		t.setPipeline(nil)
		if time.Since(began) > settledAfter {
			pause.Reset()
		}
		if wire.Fenced(err) || errors.Is(err, errInputChanged) {
			t.log.Info("going back to the checkpoint", "reason", err)
		} else {
			t.problem.report(t.log, "waiting to go back to the checkpoint", err)
		}
	}
	return nil
}

// attempt fences, restores and works, until it is stopped or anything fails.
func (t *task) attempt(ctx context.Context) error {
	commitCtx, cancel := outlast(ctx, stopGrace)
	defer cancel()
	w, units, err := t.restore(ctx, commitCtx)
	if err != nil {
		return err
	}
	defer w.abandon(commitCtx)
	if err := w.begin(ctx, units); err != nil {
		return err
	}
	return w.work(ctx)
}

// outlast returns a context that ends a grace period after ctx.
func outlast(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { unhook(); cancel() }
}

// taskCount returns how many tasks may come to share this process's memory.
func (t *task) taskCount() int { return t.scope.tasks(t.input.Load().Partitions) }

// working marks the end of a restore, and of whatever trouble came before.
func (t *task) working() {
	t.problem.clear()
	t.restoring.Store(false)
}

func (t *task) setPipeline(p *pipeline.Pipeline) {
	t.pipelineMu.Lock()
	defer t.pipelineMu.Unlock()
	t.pipeline = p
}

// withPipeline keeps Inspect out while use runs.
func (t *task) withPipeline(use func(*pipeline.Pipeline) error) error {
	t.pipelineMu.Lock()
	defer t.pipelineMu.Unlock()
	return use(t.pipeline)
}
