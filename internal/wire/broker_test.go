package wire

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/internal/kafkatest"
	"escalier/internal/record"
)

func TestTopics(t *testing.T) {
	ctx, c, name := t.Context(), dial(t, brokers(t)), kafkatest.Name("topics")
	_, err := c.Describe(ctx, name)
	require.ErrorIs(t, err, ErrNoTopic)

	created, err := c.Ensure(ctx, TopicSpec{name, 2, map[string]string{"cleanup.policy": "compact"}})
	require.NoError(t, err)
	assert.Equal(t, 2, created.Partitions)
	assert.Len(t, created.ID, 22)
	settings, err := c.TopicConfig(ctx, name)
	require.NoError(t, err)
	assert.Equal(t, "compact", settings["cleanup.policy"])

	require.NoError(t, c.AddPartitions(ctx, name, 3))
	again, err := c.Ensure(ctx, TopicSpec{Name: name, Partitions: 7})
	require.NoError(t, err)
	assert.Equal(t, 3, again.Partitions)
	assert.Equal(t, created.ID, again.ID)
}

func TestOffsets(t *testing.T) {
	ctx, c := t.Context(), dial(t, brokers(t))
	topic, now := newTopic(t, c, 2, nil), time.Now().UnixMilli()
	writer := fence(t, c, topic)
	for i := range int64(3) {
		writer.Add(topic, &record.Message{Timestamp: now + 10*i})
	}
	require.NoError(t, writer.Commit(ctx, Progress{}))
	writer.Add(topic, &record.Message{Timestamp: now})
	require.NoError(t, writer.Flush(ctx))

	for at, want := range map[int64]int64{Earliest: 0, LastStable: 4, HighWatermark: 5, now + 5: 1, now + time.Hour.Milliseconds(): 4} {
		offsets, err := c.Offsets(ctx, topic, at)
		require.NoError(t, err)
		assert.Equal(t, map[int32]int64{0: want, 1: 0}, offsets, "at %d", at)
	}

	_, err := c.Fetch(ctx, topic, map[int32]int64{0: 0, 1: 9}, 0)
	var outOfRange *OutOfRangeError
	require.ErrorAs(t, err, &outOfRange)
	assert.Equal(t, OutOfRangeError{topic, 1, 9}, *outOfRange)
}

func TestOnlyCommittedWorkShows(t *testing.T) {
	ctx, c := t.Context(), dial(t, brokers(t))
	topic, group := newTopic(t, c, 1, nil), kafkatest.Name("group")
	progress := func(next int64) Progress { return Progress{Group: group, Topic: topic, Next: map[int32]int64{0: next}} }

	aborter := fence(t, c, topic)
	aborter.Add(topic, value("aborted"))
	require.NoError(t, aborter.Flush(ctx))
	require.NoError(t, aborter.Abort(ctx))

	zombie := fence(t, c, topic)
	zombie.Add(topic, value("first"))
	require.NoError(t, zombie.Commit(ctx, progress(1)))
	zombie.Add(topic, value("left open"))
	require.NoError(t, zombie.Flush(ctx))

	owner := fence(t, c, topic)
	owner.Add(topic, value("second"))
	require.NoError(t, owner.Commit(ctx, progress(2)))
	zombie.Add(topic, value("too late"))
	err := zombie.Commit(ctx, progress(3))
	assert.True(t, Fenced(err), "%v", err)
	assert.Equal(t, err, zombie.Commit(ctx, Progress{}), "an error sticks")

	assert.Equal(t, []string{"first", "second"}, values(readAll(t, c, topic)))
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		offsets, err := c.GroupOffsets(ctx, group, topic)
		require.NoError(t, err)
		assert.Equal(t, map[int32]int64{0: 2}, offsets)
	}, time.Minute, 10*time.Millisecond)
}

func TestReadToEndWaitsForAnOpenTransaction(t *testing.T) {
	ctx, c := t.Context(), dial(t, brokers(t))
	topic := newTopic(t, c, 1, nil)
	slow, quick := fence(t, c, topic+"-slow"), fence(t, c, topic+"-quick")
	slow.Add(topic, value("in the way"))
	require.NoError(t, slow.Flush(ctx))
	quick.Add(topic, value("behind it"))
	require.NoError(t, quick.Commit(ctx, Progress{}))

	aborted := make(chan error)
	time.AfterFunc(200*time.Millisecond, func() { aborted <- slow.Abort(ctx) })
	assert.Equal(t, []string{"behind it"}, values(readAll(t, c, topic)))
	require.NoError(t, <-aborted)
}

func randomRecord(random *rand.Rand, topic string) *kgo.Record {
	field := func() []byte {
		return [][]byte{nil, {}, bytes.Repeat([]byte{byte(random.Int())}, random.IntN(300))}[min(random.IntN(6), 2)]
	}
	r := &kgo.Record{Topic: topic, Key: field(), Value: field(), Timestamp: time.Now().Add(-time.Duration(random.IntN(1e12)))}
	for range random.IntN(3) {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: fmt.Sprint(random.IntN(9)), Value: field()})
	}
	return r
}

func TestFetchReadsWhatFranzGoCommitted(t *testing.T) {
	ctx, c, random := t.Context(), dial(t, brokers(t)), rand.New(rand.NewPCG(1, 2))
	topic := newTopic(t, c, 1, nil)
	var writers []*kgo.Client
	for i, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		writers = append(writers, newOracle(t, c, kgo.ProducerBatchCompression(codec), kgo.TransactionalID(fmt.Sprint(topic, i))))
	}
	var want []record.Message
	for round := range 4 {
		commits := func(writer int) bool { return (round+writer)%2 == 0 }
		for i, writer := range writers { // All five transactions are open at once.
			require.NoError(t, writer.BeginTransaction())
			records := make([]*kgo.Record, 1+random.IntN(200))
			for j := range records {
				records[j] = randomRecord(random, topic)
			}
			require.NoError(t, writer.ProduceSync(ctx, records...).FirstErr())
			for _, r := range records {
				if commits(i) {
					want = append(want, fromOracle(r))
				}
			}
		}
		for i, writer := range writers {
			require.NoError(t, writer.EndTransaction(ctx, kgo.TransactionEndTry(commits(i))))
		}
	}
	require.Equal(t, want, readAll(t, c, topic))

	middle := len(want) / 2
	fetched, err := c.Fetch(ctx, topic, map[int32]int64{0: want[middle].Offset}, 0)
	require.NoError(t, err)
	assert.Equal(t, want[middle:], fetched[0].Messages)
	assert.True(t, fetched[0].AtEnd())
}

func TestFranzGoReadsWhatWeWrite(t *testing.T) {
	c, random := dial(t, brokers(t)), rand.New(rand.NewPCG(3, 4))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// The small limit makes the producer halve its batches, and compress the large record.
	topic := newTopic(t, c, 1, map[string]string{"max.message.bytes": "20000"})
	producer, err := c.NewProducer(ctx)
	require.NoError(t, err)
	want := make([]record.Message, 3000)
	for i := range want {
		want[i] = fromOracle(randomRecord(random, topic))
		if want[i].Offset = int64(i); i == 100 {
			want[i].Value = bytes.Repeat([]byte("large"), 400_000)
		}
		if producer.Add(topic, &want[i]); i%1500 == 1499 {
			require.NoError(t, producer.Flush(ctx))
		}
	}

	var got []record.Message
	for reader := newOracle(t, c, kgo.ConsumeTopics(topic)); len(got) < len(want); {
		fetches := reader.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) { got = append(got, fromOracle(r)) })
	}
	require.Equal(t, want, got)

	noise := make([]byte, 30_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	producer.Add(topic, &record.Message{Value: noise})
	assert.ErrorContains(t, producer.Flush(ctx), "exceeds the topic's max.message.bytes")
}

func TestACompressedTopicIsNeitherHeldWholeNorFetchedTwice(t *testing.T) {
	ctx, c := t.Context(), dial(t, brokers(t))
	topic, random := newTopic(t, c, 1, nil), rand.New(rand.NewPCG(5, 6))
	records := make([]*kgo.Record, 60_000)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Value: fmt.Appendf(nil, "%200d", random.Int64())}
	}
	writer := newOracle(t, c, kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(64<<10))
	require.NoError(t, writer.ProduceSync(ctx, records...).FirstErr())

	for next := int64(0); next < int64(len(records)); {
		fetched, err := c.Fetch(ctx, topic, map[int32]int64{0: next}, 0)
		require.NoError(t, err)
		r := fetched[0]
		assert.Less(t, r.unpackedBytes(), (unpackedShares+1)*maxPartitionBytes)
		if next > 0 {
			assert.Greater(t, r.consumed, len(r.raw)/2)
		}
		next = r.Next
	}
}

func TestPartitionAgreesWithJava(t *testing.T) {
	java := kgo.StickyKeyPartitioner(nil).ForTopic("")
	for i := range 2000 {
		key, partitions := fmt.Append(nil, i*i*i), 1+i%50
		require.EqualValues(t, java.Partition(&kgo.Record{Key: key}, partitions), Partition(key, partitions))
	}
}
