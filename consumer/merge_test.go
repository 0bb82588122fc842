package consumer

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/record"
)

func pageOf(messages []record.Message) page {
	return page{messages: messages, next: messages[len(messages)-1].Offset + 1, release: func() {}}
}

func TestMergeOrderDoesNotDependOnPagesOrChunks(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for partitions := int32(1); partitions < 12; partitions++ {
		next := map[int32]int64{}
		for p := range partitions {
			next[p] = 0
		}
		var want, got []record.Message
		m := newMerger(next, true)
		for _, l := range m.lanes {
			messages := make([]record.Message, 1+rng.IntN(200))
			for i, at := 0, int64(0); i < len(messages); i, at = i+1, at+rng.Int64N(3) {
				messages[i] = record.Message{Partition: l.partition, Offset: int64(2 * i), Timestamp: at}
			}
			want = append(want, messages...)
			pages := slices.Collect(slices.Chunk(messages, 1+rng.IntN(50)))
			go func() {
				for i, messages := range pages {
					p := pageOf(messages)
					p.last, p.atEnd = i == len(pages)-1, i == len(pages)-1
					m.deliver(t.Context(), l, p)
				}
			}()
		}
		for {
			var c chunk
			if err := m.fill(t.Context(), &c, 1+rng.IntN(40)); errors.Is(err, io.EOF) {
				break
			}
			for _, message := range c.messages {
				require.GreaterOrEqual(t, message.Offset, next[message.Partition])
				require.Less(t, message.Offset, c.next[message.Partition])
				got = append(got, *message)
			}
			next = c.next
		}
		slices.SortFunc(want, func(a, b record.Message) int {
			return cmp.Or(cmp.Compare(a.Timestamp, b.Timestamp), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
		})
		require.True(t, slices.EqualFunc(want, got, func(a, b record.Message) bool { return a.Partition == b.Partition && a.Offset == b.Offset }))
	}
}

func TestMergeWaitsForALaggingPartitionOnlySoLong(t *testing.T) {
	m := newMerger(map[int32]int64{0: 0, 1: 0}, false)
	m.lanes[0].arrived <- pageOf([]record.Message{{Timestamp: 1}})
	var c chunk
	require.NoError(t, m.fill(t.Context(), &c, 10))
	assert.Empty(t, c.messages)

	m.lanes[1].since = time.Now().Add(-patience)
	require.NoError(t, m.fill(t.Context(), &c, 10))
	assert.Len(t, c.messages, 1)
}

func TestMergeDoesNotStarveAPartitionWhoseClockIsAhead(t *testing.T) {
	m := newMerger(map[int32]int64{0: 0, 1: 0}, false)
	now := time.Now().UnixMilli()
	m.lanes[0].arrived <- pageOf([]record.Message{{Value: []byte("ahead"), Timestamp: now * 2}})
	m.lanes[1].arrived <- pageOf([]record.Message{{Value: []byte("busy"), Timestamp: now}, {Offset: 1, Timestamp: now}})
	var c chunk
	require.NoError(t, m.fill(t.Context(), &c, 1))
	m.lanes[0].since = time.Now().Add(-2 * patience)
	require.NoError(t, m.fill(t.Context(), &c, 2))
	assert.Equal(t, []string{"busy", "ahead"}, []string{string(c.messages[0].Value), string(c.messages[1].Value)})
}
