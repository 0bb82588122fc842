package consumer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"escalier/internal/decode"
	"escalier/internal/record"
	"escalier/internal/wire"
)

const (
	// sampleBytes bounds a sample of large messages.
	sampleBytes = 32 << 20
	// sampleInterval is how often a task that waits for records looks for more.
	sampleInterval = 250 * time.Millisecond
	// samplePatience is the longest that a slow stream is watched before its features are taken.
	samplePatience = 30 * time.Second
)

// errNoRecords says that a task has nothing to choose features from.
var errNoRecords = errors.New("no records")

// chooseFeatures checks the settings' features against the first records, or finds features in them.
// It waits for enough records to tell.
func (w *worker) chooseFeatures(ctx context.Context) ([]string, error) {
	var choice decode.Choice
	var sampled map[int32]int64
	size, failure := 0, errNoRecords
	for ; ctx.Err() == nil; sleep(ctx, sampleInterval) {
		ends, err := w.inputEnds(ctx)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(ends, sampled) {
			choice, size, failure = w.choose(ctx, w.at.Next, ends)
			sampled = ends
		}
		if size > 0 && w.firstSeen.IsZero() {
			w.firstSeen = time.Now()
		}
		switch {
		case w.inputChanged():
			return nil, errInputChanged
		case failure == nil && w.sampledEnough(size):
			choice.Log()
			return choice.Features, nil
		case errors.Is(failure, errNoRecords) && w.ends != nil:
			return nil, errFinished
		case failure == nil, errors.Is(failure, errNoRecords):
		case size == 0 || size >= decode.SampleSize || w.ends != nil, size >= shortestStreak && w.watchedEnough():
			return nil, failure
		default:
			w.problem.report(w.log, "waiting for more records to be sure", failure)
		}
	}
	return nil, ctx.Err()
}

// sampledEnough holds back a choice among the fields of a live stream, whose first records may lack
// some, for as long as no window would have closed anyway.
func (w *worker) sampledEnough(size int) bool {
	s := w.settings
	records := min(decode.SampleSize, cmp.Or(s.Slide.Count, s.Window.Count, decode.SampleSize))
	return len(s.Features) > 0 || w.ends != nil || size >= records || w.watchedEnough()
}

func (w *worker) watchedEnough() bool {
	return time.Since(w.firstSeen) >= min(samplePatience, cmp.Or(w.settings.MaxWait, samplePatience))
}

// choose also returns the size of its sample, which is zero if it could not take one. If the task's
// first records do not settle the matter it adds the whole topic's latest: the task may begin in a
// burst of bad records, or hold only sensors that lack a feature.
func (t *task) choose(ctx context.Context, next, ends map[int32]int64) (choice decode.Choice, size int, err error) {
	sample, err := t.sample(ctx, next, ends)
	if err != nil || len(sample) == 0 {
		return choice, 0, cmp.Or(err, errNoRecords)
	}
	try := func() (err error) {
		choice, err = t.format.Choose(ctx, sample)
		return err
	}
	if t.withRegistry(ctx, try) == nil {
		return choice, len(sample), nil
	}
	latest, err := t.latest(ctx, slices.Collect(maps.Keys(ends)), ends)
	if err != nil {
		return choice, 0, err
	}
	unseen := maps.Clone(next)
	for _, m := range sample {
		unseen[m.Partition] = m.Offset + 1
	}
	sample = append(sample, slices.DeleteFunc(latest, func(m record.Message) bool { return m.Offset < unseen[m.Partition] })...)
	if err = t.withRegistry(ctx, try); err != nil {
		err = fmt.Errorf("topic %s: %w", t.settings.InputTopic, err)
	}
	return choice, len(sample), err
}

// inputEnds returns where the input ends for this run.
func (t *task) inputEnds(ctx context.Context) (map[int32]int64, error) {
	if t.ends != nil {
		return t.ends, nil
	}
	return t.client.Offsets(ctx, t.settings.InputTopic, wire.LastStable)
}

// latest samples the records just before the partitions' ends.
func (t *task) latest(ctx context.Context, partitions []int32, ends map[int32]int64) ([]record.Message, error) {
	starts, err := t.client.Offsets(ctx, t.settings.InputTopic, wire.Earliest)
	if err != nil {
		return nil, err
	}
	from := map[int32]int64{}
	for _, p := range partitions {
		from[p] = max(starts[p], ends[p]-decode.SampleSize)
	}
	return t.sample(ctx, from, ends)
}

// sample copies the first records that each partition in from holds before its end.
func (t *task) sample(ctx context.Context, from, ends map[int32]int64) (sample []record.Message, err error) {
	for _, p := range slices.Sorted(maps.Keys(from)) {
		count, size := 0, 0
		keep := func(m *record.Message) bool {
			kept := *m
			kept.Key, kept.Value, kept.Headers = bytes.Clone(m.Key), bytes.Clone(m.Value), bytes.Clone(m.Headers)
			sample = append(sample, kept)
			count, size = count+1, size+len(m.Key)+len(m.Value)+len(m.Headers)
			return count < decode.SampleSize && size < sampleBytes/len(from)
		}
		for offset := from[p]; ; {
			err := t.client.Read(ctx, t.settings.InputTopic, p, offset, ends[p], keep)
			if err == nil {
				break
			}
			if offset, err = t.stepOver(err); err != nil {
				return nil, err
			}
		}
	}
	return sample, nil
}
