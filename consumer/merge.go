package consumer

import (
	"context"
	"io"
	"math"
	"time"

	"escalier/internal/record"
)

// patience is how long the merge waits for a partition that is known to have records, and how long
// a record stamped in the future may be passed over.
const patience = 10 * time.Second

// A page is a run of one partition's records.
type page struct {
	messages []record.Message
	// next is the offset after the page, past any markers and aborted records.
	next int64
	// skipped counts the offsets of an unreadable batch that the page stands for.
	skipped int64
	// atEnd says that the partition held no more, and last that no more is wanted of it.
	atEnd, last bool
	release     func()
}

// A lane is one partition's place in the merge.
type lane struct {
	partition int32
	// arrived holds the page that comes next. Taking it lets the partition's feed fetch another.
	arrived chan page
	taken   chan struct{}

	page           // whose messages are those not yet merged
	position int64 // the offset to read next
	// since is when the lane was first seen at the offset stuckAt, or ran out.
	since   time.Time
	stuckAt int64
	// key is the first message's timestamp, but at most ceiling.
	key, ceiling int64
}

// A merger puts several partitions in the order of (timestamp, partition, offset). It does not wait
// for a partition that is read to its end.
type merger struct {
	lanes []*lane
	heap  []*lane
	// wake is signalled when a page arrives in any lane.
	wake chan struct{}
	// bounded says that the input has a fixed end, so that every partition is worth waiting for.
	bounded bool
}

func newMerger(next map[int32]int64, bounded bool) *merger {
	m := &merger{wake: make(chan struct{}, 1), bounded: bounded}
	for partition, offset := range next {
		m.lanes = append(m.lanes, &lane{
			partition: partition, position: offset, since: time.Now(),
			arrived: make(chan page, 1), taken: make(chan struct{}, 1),
		})
	}
	return m
}

// deliver hands a lane its next page, and reports whether that was taken before ctx ended.
func (m *merger) deliver(ctx context.Context, l *lane, p page) bool {
	l.arrived <- p
	select {
	case m.wake <- struct{}{}:
	default:
	}
	select {
	case <-l.taken:
		return true
	case <-ctx.Done():
		return false
	}
}

// fill waits for news and puts up to limit messages in c, which may get none if only the positions
// have moved. It returns io.EOF once every lane has had its last page.
func (m *merger) fill(ctx context.Context, c *chunk, limit int) error {
	for news := false; ; {
		now := time.Now()
		arrived, awaited := m.refill(c, now)
		news = news || arrived
		switch {
		case len(m.heap) > 0 && !awaited && len(c.messages) < limit:
			m.merge(c, limit, now)
		case news || len(c.messages) > 0:
			m.describe(c, awaited)
			return nil
		case m.finished():
			return io.EOF
		default:
			select {
			case <-m.wake:
			case <-time.After(time.Second): // patience may have run out
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// refill gives empty lanes the pages that have arrived, and gathers the lanes that hold messages. It
// reports whether any page arrived, and whether a lane's next page must be awaited.
func (m *merger) refill(c *chunk, now time.Time) (arrived, awaited bool) {
	m.heap = m.heap[:0]
	for _, l := range m.lanes {
		if len(l.messages) == 0 && len(l.arrived) > 0 {
			l.page, l.ceiling, l.stuckAt, arrived = <-l.arrived, math.MaxInt64, -1, true
			l.taken <- struct{}{}
			l.settle(c, now)
		}
		if len(l.messages) > 0 {
			m.heap = append(m.heap, l)
		} else if !l.atEnd && (m.bounded || now.Sub(l.since) < patience) {
			awaited = true
		}
	}
	return arrived, awaited
}

// settle moves the lane's position to its first message or, if it has none, past its page, which
// then goes to the chunk that holds the last of it.
func (l *lane) settle(c *chunk, now time.Time) {
	if len(l.messages) > 0 {
		l.position = l.messages[0].Offset
		return
	}
	l.position, l.since = l.next, now
	c.releases = append(c.releases, l.release)
	if l.skipped > 0 {
		c.gaps, c.skipped = c.gaps+1, c.skipped+l.skipped
	}
}

// merge moves messages to c until it is full or a lane runs out.
func (m *merger) merge(c *chunk, limit int, now time.Time) {
	for _, l := range m.heap {
		// A clock that is far ahead must not starve its partition for as long as the others are busy.
		if l.position != l.stuckAt {
			l.stuckAt, l.since = l.position, now
		} else if !m.bounded && now.Sub(l.since) > patience {
			l.ceiling = l.since.UnixMilli()
		}
		l.key = min(l.messages[0].Timestamp, l.ceiling)
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	for len(c.messages) < limit {
		l := m.heap[0]
		c.messages = append(c.messages, &l.messages[0])
		if l.messages = l.messages[1:]; len(l.messages) == 0 {
			l.settle(c, now)
			return
		}
		l.position, l.key = l.messages[0].Offset, min(l.messages[0].Timestamp, l.ceiling)
		m.sink(0)
	}
}

// sink restores the heap's order below i. It runs once a record, too often for container/heap.
func (m *merger) sink(i int) {
	for h := m.heap; ; {
		child := 2*i + 1
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if child >= len(h) || !h[child].before(h[i]) {
			return
		}
		h[i], h[child], i = h[child], h[i], child
	}
}

func (l *lane) before(other *lane) bool {
	return l.key < other.key || l.key == other.key && l.partition < other.partition
}

// describe tells c where the lanes stand after it.
func (m *merger) describe(c *chunk, awaited bool) {
	c.caughtUp = !m.bounded && !awaited && len(m.heap) == 0
	c.next = make(map[int32]int64, len(m.lanes))
	for _, l := range m.lanes {
		c.next[l.partition] = l.position
	}
}

func (m *merger) finished() bool {
	for _, l := range m.lanes {
		if !l.last || len(l.messages) > 0 {
			return false
		}
	}
	return true
}
