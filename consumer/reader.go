package consumer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sort"
	"time"

	"golang.org/x/sync/errgroup"

	"escalier/internal/decode"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	// fetchWait is how long a broker may hold a fetch while it has nothing to return.
	fetchWait = 500 * time.Millisecond
	// chunkValues keeps a chunk within the processor's cache, and its hand-over a small cost. Many
	// tasks, or many features, make for fewer records in each.
	chunkValues, fewestInChunk = 32 << 10, 128
	// The reader gets ahead while the worker learns a window. A member's tasks share sharedChunks for
	// that, down to leastChunks each.
	sharedChunks, leastChunks = 10, 4
)

// A chunk is a run of merged and decoded input, on its way from the reader to the worker.
type chunk struct {
	// messages holds the message of each of the batch's records.
	messages []*record.Message
	batch    schemas.Batch
	// next holds the offsets to read after the chunk.
	next map[int32]int64
	// caughtUp says that no partition was known to hold more.
	caughtUp bool
	// gaps counts the unreadable batches that were stepped over, and skipped their offsets.
	gaps, skipped int64
	// releases frees the pages whose last messages are in this chunk.
	releases []func()
}

// A reader fetches, merges and decodes a task's input, beside the worker that clusters it.
type reader struct {
	*task
	// chunks is closed when the reader stops. err then says why: errFinished at an until-end's end.
	chunks chan *chunk
	err    error
	free   chan *chunk
}

// startReader reads from the offsets until ctx ends or a partition cannot be read.
func (t *task) startReader(ctx context.Context, features []string, next map[int32]int64) *reader {
	chunksInFlight := max(sharedChunks/max(len(t.ownTasks()), 1), leastChunks)
	r := &reader{task: t, chunks: make(chan *chunk, chunksInFlight), free: make(chan *chunk, chunksInFlight)}
	for range chunksInFlight {
		r.free <- &chunk{}
	}
	group, ctx := errgroup.WithContext(ctx)
	m := newMerger(next, t.ends != nil)
	for _, l := range m.lanes {
		group.Go(func() error { return r.feed(ctx, m, l, next[l.partition]) })
	}
	limit := max(chunkValues/(4+len(features))/t.taskCount(), fewestInChunk)
	group.Go(func() error { return r.pump(ctx, m, t.format.Decoder(features), limit) })
	go func() {
		r.err = group.Wait()
		close(r.chunks)
	}()
	return r
}

// feed fetches one partition, a page ahead of the merge. Each partition has its own feed, so that one
// whose leader is away holds up no other.
func (r *reader) feed(ctx context.Context, m *merger, l *lane, offset int64) error {
	for wait := time.Duration(0); ; wait = fetchWait { // an idle partition is to say so at once
		p, err := r.fetch(ctx, l.partition, offset, wait)
		if err != nil {
			return err
		}
		if !m.deliver(ctx, l, p) || p.last {
			return nil
		}
		offset = p.next
	}
}

func (r *reader) fetch(ctx context.Context, partition int32, offset int64, wait time.Duration) (page, error) {
	var fetched []*wire.Records
	err := r.persist(ctx, "cannot read the input", wire.Transient, func() (err error) {
		fetched, err = r.client.Fetch(ctx, r.settings.InputTopic, map[int32]int64{partition: offset}, wait)
		return err
	})
	var p page
	if err == nil {
		records := fetched[0]
		p = page{messages: records.Messages, next: records.Next, atEnd: records.AtEnd(), release: records.Release}
	} else if next, refusal := r.stepOver(err); refusal == nil {
		r.log.Warn("going on although input was lost", "loss", err, "skipped", next-offset)
		p = page{next: next, skipped: next - offset, release: func() {}}
	} else {
		return p, refusal
	}
	if r.ends != nil {
		end := max(r.ends[partition], offset)
		p.messages = p.messages[:sort.Search(len(p.messages), func(i int) bool { return p.messages[i].Offset >= end })]
		p.next, p.last, p.atEnd = min(p.next, end), p.next >= end, p.next >= end
	}
	return p, nil
}

// stepOver returns the offset after a damaged or oversized batch, if that is what failed a fetch and
// the settings say to skip it.
func (t *task) stepOver(err error) (next int64, refusal error) {
	bad, isBad := errors.AsType[*wire.BadBatchError](err)
	if !isBad {
		return 0, err
	}
	if t.settings.LostInput != "skip" {
		return 0, fmt.Errorf("%w: run once with --lost-input skip to step over that batch", err)
	}
	return bad.Next, nil
}

// pump turns the merged pages into chunks of up to limit records.
func (r *reader) pump(ctx context.Context, m *merger, decoder *decode.Decoder, limit int) error {
	for {
		var c *chunk
		select {
		case c = <-r.free:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := m.fill(ctx, c, limit); errors.Is(err, io.EOF) {
			return errFinished
		} else if err != nil {
			return err
		}
		if err := r.decode(ctx, decoder, &c.batch, c.messages); err != nil {
			return err
		}
		r.chunks <- c
	}
}

// recycle takes back a chunk that the worker is done with.
func (r *reader) recycle(c *chunk) {
	for _, release := range c.releases {
		release()
	}
	clear(c.messages) // or a slow stream's short chunks would pin the pages of a backlog
	clear(c.releases)
	c.messages, c.releases, c.gaps, c.skipped = c.messages[:0], c.releases[:0], 0, 0
	c.batch.Reset()
	r.free <- c
}

// decode appends the messages to an empty batch.
func (t *task) decode(ctx context.Context, decoder *decode.Decoder, batch *schemas.Batch, messages []*record.Message) error {
	return t.withRegistry(ctx, func() error {
		for _, m := range messages[len(batch.Records):] {
			if err := decoder.Append(ctx, batch, m); err != nil {
				return err
			}
		}
		return nil
	})
}

// withRegistry calls try until it is no longer the schema registry's absence that fails it.
func (t *task) withRegistry(ctx context.Context, try func() error) error {
	return t.persist(ctx, "paused until the schema registry answers", registryAway, try)
}

func registryAway(err error) bool { return errors.Is(err, decode.ErrUnavailable) }

// persist calls try for as long as its error is temporary, and shows that as the task's problem.
func (t *task) persist(ctx context.Context, what string, temporary func(error) bool, try func() error) error {
	err := try()
	if err == nil || !temporary(err) {
		return err
	}
	defer t.problem.clear()
	for pause := newBackoff(); err != nil && temporary(err); err = try() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.problem.report(t.log, what, err)
		sleep(ctx, pause.NextBackOff())
	}
	return err
}
