package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"escalier/internal/checkpoint"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
	"escalier/internal/wire"
	"escalier/schemas"
)

// tickInterval is how often an idle worker looks at the clock.
const tickInterval = 50 * time.Millisecond

// A worker is one attempt at a task, from a restore to the first failure. It runs on one goroutine.
type worker struct {
	*task
	// topic is the input as it was when the attempt began, at restored.
	topic      wire.Topic
	restored   time.Time
	transactor *wire.Transactor
	writer     *checkpoint.Writer
	outbox     *outbox
	output     *output
	schedule   schedule

	// at is where the pipeline stands, and saved holds the offsets of the last commit.
	at       schemas.Manifest
	saved    map[int32]int64
	caughtUp bool
	// tally accounts for the open transaction.
	tally Commit
	// learningSince is when the pipeline last got the processor, to time its windows.
	learningSince time.Time

	// firstSeen is when a new task saw its first record, until that has reached the pipeline.
	firstSeen time.Time

	lastRejection schemas.Rejection
	loggedReasons []string
	// excused is the streak allowed since the topic's latest records were last found readable.
	excused int64
}

func newWorker(commitCtx context.Context, t *task, topics topics, transactor *wire.Transactor, writer *checkpoint.Writer) *worker {
	w := &worker{task: t, topic: topics.input, restored: time.Now(), transactor: transactor, writer: writer}
	w.outbox = newOutbox(t.taskCount(), func(p *parcel, s *seal) error { return w.deliver(commitCtx, p, s) })
	w.output = &output{topics: topics, framing: t.framing, json: t.settings.OutputFormat == "json", emit: w.outbox.add}
	w.schedule = schedule{interval: t.settings.CommitInterval, last: time.Now()}
	return w
}

func (w *worker) moveTo(at schemas.Manifest) {
	w.at = at
	w.position.Store(&at)
}

// begin builds the pipeline from the checkpoint's units, or for a new task from the first records.
func (w *worker) begin(ctx context.Context, units checkpoint.Units) (err error) {
	w.saved = w.at.Next
	if len(w.at.Features) == 0 {
		w.working()
		if w.at.Features, err = w.chooseFeatures(ctx); err != nil {
			return err
		}
		w.at.NamedFeatures = w.settings.Features
		if w.scope == scopeKey {
			w.at.Partitions = w.topic.Partitions
		}
	} else {
		w.log.Info("resuming from the checkpoint", "records", w.at.Records, "features", w.at.Features)
	}
	p, err := w.newPipeline(w.id, &w.at, units, w.publish)
	if err != nil {
		return err
	}
	w.setPipeline(p)
	w.working()
	return nil
}

// newPipeline returns a task's pipeline as its checkpoint left it.
func (d *deployment) newPipeline(task int32, at *schemas.Manifest, units checkpoint.Units, sink pipeline.Sink) (*pipeline.Pipeline, error) {
	options, err := setup.Pipeline(d.settings, at.Features, d.scope.modelName(d.settings.InputTopic, task))
	if err != nil {
		return nil, err
	}
	options.FirstClusterID = at.FirstClusterID
	p, err := pipeline.New(options, sink)
	if err != nil {
		return nil, err
	}
	if err := p.Restore(units); err != nil {
		return nil, fmt.Errorf("task %d of group %s: the checkpoint does not fit the settings (%w): go back to the old ones, or %s", task, d.settings.Group, err, resetAdvice)
	}
	return p, nil
}

// work clusters the input and commits as it goes.
func (w *worker) work(ctx context.Context) error {
	if err := w.checkStreak(ctx); err != nil {
		return err
	}
	ctx, stopReading := context.WithCancel(ctx)
	defer stopReading()
	r := w.startReader(ctx, w.at.Features, w.at.Next)
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		var err error
		select {
		case c, open := <-r.chunks:
			if !open {
				return w.finish(r.err)
			}
			err = w.add(ctx, c)
			r.recycle(c)
		case <-ticker.C:
			if w.inputChanged() {
				return w.finish(errInputChanged)
			}
			if w.caughtUp && len(r.chunks) == 0 {
				err = w.learn(func(p *pipeline.Pipeline) error { return p.Tick(time.Now()) })
			}
		case err = <-w.outbox.sending:
			w.outbox.delivered(err)
		}
		if err == nil {
			err = w.commitIfDue()
		}
		if err != nil {
			return err
		}
	}
}

func (w *worker) add(ctx context.Context, c *chunk) error {
	arrived := cmp.Or(w.firstSeen, time.Now())
	if err := w.learn(func(p *pipeline.Pipeline) error { return p.Add(&c.batch, arrived) }); err != nil {
		return err
	}
	if len(c.messages) > 0 {
		w.firstSeen = time.Time{}
	}
	at := w.at
	w.account(c, &at)
	at.Gaps, at.Skipped = at.Gaps+c.gaps, at.Skipped+c.skipped
	at.Next, w.caughtUp = c.next, c.caughtUp
	w.moveTo(at)
	return w.checkStreak(ctx)
}

// learn runs a step of the pipeline that may close windows.
func (w *worker) learn(step func(*pipeline.Pipeline) error) error {
	w.learningSince = time.Now()
	return w.withPipeline(step)
}

// publish is the pipeline's sink.
func (w *worker) publish(window *pipeline.Closed) error {
	if observe := w.options.Observer.Window; observe != nil {
		observe(w.id, window, time.Since(w.learningSince))
	}
	for _, warning := range window.Warnings {
		w.log.Warn(warning, "model", window.Model)
	}
	w.tally.Events += len(window.Events)
	err := w.output.window(window)
	w.learningSince = time.Now()
	return errors.Join(err, w.outbox.err)
}

// inputChanged reports whether the input is no longer the topic that the task was restored for.
func (w *worker) inputChanged() bool {
	now := w.input.Load()
	return now.seen.After(w.restored) && (recreated(w.topic.ID, now.ID) || w.scope != scopePartition && now.Partitions > w.topic.Partitions)
}

// finish commits what was read before the input stopped, and returns the reason why it did.
func (w *worker) finish(reason error) error {
	if errors.Is(reason, errFinished) {
		if err := w.learn((*pipeline.Pipeline).Flush); err != nil {
			return err
		}
	}
	if err := w.commitAndWait(); err != nil {
		if errors.Is(reason, context.Canceled) && !wire.Fenced(err) {
			w.log.Warn("stopped without a last commit; the next owner will read those records again", "error", err)
		}
		return err
	}
	return reason
}

// moved reports whether the task has read anything since its last commit.
func (w *worker) moved() bool { return !maps.Equal(w.saved, w.at.Next) }
