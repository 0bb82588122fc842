package consumer

import (
	"context"
	"time"

	"escalier/internal/pipeline"
	"escalier/internal/wire"
)

const (
	// shortestGap parts the commits of a task that has caught up, however small its windows.
	shortestGap = 40 * time.Millisecond
	// quietIntervals is how many commit intervals pass before readings that have closed no window are
	// committed. Nobody waits for those, and a slow fleet should not pay a checkpoint for each.
	quietIntervals = 10
	// workPerSave is the least ratio of working time to the time taken to encode checkpoints, which
	// matters with thousands of models.
	workPerSave = 4
	// longestOpen is how long a transaction that has begun may hold up the readers, whatever the interval.
	longestOpen = 10 * time.Second
	// abortTimeout bounds the courtesy of aborting a transaction rather than letting it time out.
	abortTimeout = 2 * time.Second
)

// A schedule says when to commit: rarely in a backlog, where that buys speed, and at once otherwise.
type schedule struct {
	interval time.Duration
	// last is when the last checkpoint was encoded, and cost how long that took.
	last time.Time
	cost time.Duration
}

func (s *schedule) due(now time.Time, hasOutput, caughtUp bool) bool {
	wait := s.interval
	if !hasOutput {
		wait *= quietIntervals
	} else if caughtUp {
		wait = min(wait, shortestGap)
	}
	return now.Sub(s.last) >= max(wait, workPerSave*s.cost)
}

// A seal is what it takes to commit a transaction, once its records are added.
type seal struct {
	progress wire.Progress
	tally    Commit
}

// commitIfDue starts a commit unless something is under way.
func (w *worker) commitIfDue() error {
	if w.outbox.err != nil || w.outbox.sending != nil || !w.outbox.pending() && !w.moved() {
		return w.outbox.err
	}
	now := time.Now()
	if w.schedule.due(now, w.outbox.pending(), w.caughtUp) || w.outbox.openFor(now) > longestOpen {
		return w.commit()
	}
	return nil
}

// commitAndWait commits whatever there is to commit.
func (w *worker) commitAndWait() error {
	if w.outbox.pending() || w.moved() {
		if err := w.commit(); err != nil {
			return err
		}
	}
	return w.outbox.wait()
}

// commit adds the checkpoint to the transaction and starts to commit it. The worker goes on at once:
// if the commit fails, all that came after it is dropped too.
func (w *worker) commit() error {
	began := time.Now()
	err := w.withPipeline(func(p *pipeline.Pipeline) (err error) {
		changes := func(func(string, pipeline.Parts) bool) {}
		if p != nil {
			changes, w.at.NextClusterID = p.Changes(), max(w.at.NextClusterID, p.NextClusterID())
		}
		w.at.Saved = began.UTC()
		w.tally.CheckpointBytes, err = w.writer.Save(w.at, changes, w.outbox.add)
		return err
	})
	if err != nil {
		return err
	}
	w.schedule.cost = time.Since(began)
	w.checkpointSize.Store(int64(w.writer.Size()))
	w.tally.Task = w.id
	w.outbox.send(&seal{w.progress(w.at.Next), w.tally})
	w.schedule.last, w.saved, w.tally = time.Now(), w.at.Next, Commit{}
	return w.outbox.err
}

// deliver runs beside the worker, and is alone in using the transactor meanwhile.
func (w *worker) deliver(ctx context.Context, p *parcel, s *seal) error {
	began := time.Now()
	if err := w.confirmInput(ctx); err != nil {
		return err
	}
	if err := p.deliver(ctx, w.transactor, s); err != nil {
		return err
	}
	if observe := w.options.Observer.Commit; s != nil && observe != nil {
		s.tally.Took = time.Since(began)
		observe(s.tally)
	}
	return nil
}

// confirmInput keeps the records of a recreated topic, which a fetch does not tell from the old
// one's, out of the transaction.
func (w *worker) confirmInput(ctx context.Context) error {
	topic, err := w.client.Describe(ctx, w.topic.Name)
	if err == nil && recreated(w.topic.ID, topic.ID) {
		return errInputChanged
	}
	return err
}

// abandon ends the attempt. It aborts an open transaction, so that readers need not wait for that.
func (w *worker) abandon(ctx context.Context) {
	_ = w.outbox.wait() // the attempt already has its outcome
	ctx, cancel := context.WithTimeout(ctx, abortTimeout)
	defer cancel()
	if err := w.transactor.Abort(ctx); err != nil {
		w.log.Debug("left a transaction to the next fence", "error", err)
	}
}
