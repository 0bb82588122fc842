package consumer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"escalier/internal/pipeline"
	"escalier/internal/record"
	"escalier/schemas"
)

const (
	// A stream may have as long a streak of rejections as it has had good records, within these bounds.
	shortestStreak, longestStreak = 100, 10_000
	// burstPatience is how long a stream that was healthy gets to recover before the service stops.
	burstPatience = 30 * time.Second
)

// account counts a chunk's records into at, and writes a dead letter for each that was rejected. The
// streak grows only while the share of rejections is above max-rejected.
func (w *worker) account(c *chunk, at *schemas.Manifest) {
	share := w.settings.MaxRejected
	forgiven := int64(min(math.Round(share/(1-share)), longestStreak))
	for i := range c.batch.Records {
		switch r := &c.batch.Records[i]; {
		case r.Rejection != nil:
			w.output.deadLetter(c.messages[i], r.Rejection)
			w.noteRejection(r)
			at.Rejected++
			if !isTombstone(c.messages[i]) {
				at.Streak++
			}
		case at.Streak > 0 && r.Readings > 0:
			at.Streak = max(0, at.Streak-forgiven)
		}
	}
	at.Records += int64(len(c.batch.Records))
	w.tally.Records += len(c.batch.Records)
}

// isTombstone tells a deletion, which may come by the thousand and is no sign of a wrong setting.
func isTombstone(m *record.Message) bool { return len(m.Value) == 0 }

// noteRejection logs the first rejection for each reason. The dead letters tell of the others.
func (w *worker) noteRejection(r *schemas.Record) {
	reason := r.Rejection.Reason
	if w.tally.Rejected == nil {
		w.tally.Rejected = map[string]int{}
	}
	w.tally.Rejected[reason]++
	w.lastRejection = *r.Rejection
	if !slices.Contains(w.loggedReasons, reason) {
		w.loggedReasons = append(w.loggedReasons, reason)
		w.log.Warn("rejected a record; others like it will not be logged", "reason", reason, "detail", r.Rejection.Detail,
			"partition", r.Partition, "offset", r.Offset, "dead_letters", w.settings.DeadLetterTopic)
	}
}

// checkStreak keeps a wrong setting or a change of format from draining the topic into dead letters.
// After too long a streak it looks at the topic's latest records. If those can be read the streak is
// a burst, and the task goes through it; so a stop lasts only as long as its cause.
func (w *worker) checkStreak(ctx context.Context) error {
	accepted := w.at.Records - w.at.Rejected
	if w.settings.MaxRejected == 1 || w.at.Streak < min(max(accepted, shortestStreak, w.excused), longestStreak) {
		return nil
	}
	deadline := time.Now()
	if accepted >= shortestStreak {
		if err := w.commitAndWait(); err != nil { // the good records before the streak
			return err
		}
		if w.ends == nil {
			deadline = deadline.Add(burstPatience)
		}
	}
	for ; ; sleep(ctx, time.Second) {
		cause, err := w.rejectionAtEnd(ctx)
		if err != nil {
			return err
		}
		if cause == nil {
			w.at.Streak, w.excused = 0, longestStreak
			w.problem.clear()
			return nil
		}
		err = fmt.Errorf("nearly every record of topic %s is rejected, and so are its latest: %w. Correct the settings or the producers, or set --max-rejected 1 to write them all to %s",
			w.settings.InputTopic, cause, w.settings.DeadLetterTopic)
		if time.Now().After(deadline) {
			return err
		}
		w.problem.report(w.log, "paused", err)
	}
}

// rejectionAtEnd returns a reason if too many of the task's latest records would be rejected.
func (w *worker) rejectionAtEnd(ctx context.Context) (cause *schemas.Rejection, err error) {
	if w.lastRejection.Reason == pipeline.ReasonMaxKeys { // which decoding does not foretell
		return &w.lastRejection, nil
	}
	ends, err := w.inputEnds(ctx)
	if err != nil {
		return nil, err
	}
	latest, err := w.latest(ctx, slices.Collect(maps.Keys(w.at.Next)), ends)
	if err != nil {
		return nil, err
	}
	var batch schemas.Batch
	var messages []*record.Message
	for i := range latest {
		if !isTombstone(&latest[i]) {
			messages = append(messages, &latest[i])
		}
	}
	if err := w.decode(ctx, w.format.Decoder(w.at.Features), &batch, messages); err != nil {
		return nil, err
	}
	var rejected, readable float64
	for _, r := range batch.Records {
		if w.scope == scopeKey && len(r.Key) == 0 {
			r.Rejection = cmp.Or(r.Rejection, &schemas.Rejection{Detail: "it has no key, which --scope key needs"})
		}
		if r.Rejection != nil {
			rejected, cause = rejected+1, r.Rejection
		} else if r.Readings > 0 {
			readable++
		}
	}
	if rejected <= w.settings.MaxRejected*(rejected+readable) {
		return nil, nil
	}
	return cause, nil
}
