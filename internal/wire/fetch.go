package wire

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"golang.org/x/sync/errgroup"

	"escalier/internal/record"
)

const (
	// fetchVersion is the newest that names topics. Brokers have it since Kafka 2.3.
	fetchVersion = 11
	// fetchBytes is shared among a topic's partitions, within bounds, so that memory grows slowly with their number.
	fetchBytes                           = 4 << 20
	minPartitionBytes, maxPartitionBytes = 64 << 10, 1 << 20
	// unpackedShares is how many times its share a partition's messages and decompressed bytes may
	// take. The batch that crosses that line is the last of the fetch.
	unpackedShares = 2
	// maxPooledBytes keeps what one large batch has grown from being held for good.
	maxPooledBytes = 8 << 20
)

// Records is what one fetch found in one partition.
type Records struct {
	Partition int32
	// Messages holds committed records only. It may be empty before the end.
	Messages []record.Message
	// Next is the offset to fetch next. It lies past markers, aborted records and compacted gaps.
	Next                      int64
	HighWatermark, LastStable int64

	// raw holds the batches as they came, and plain those that had to be decompressed.
	raw, plain []byte
	// consumed counts the raw bytes that were unpacked, and inflated what decompression made of them.
	consumed, inflated int
	aborted            []abortedTransaction
	code               int16
}

var recordsPool = sync.Pool{New: func() any { return new(Records) }}

// AtEnd reports whether the partition held nothing more that was committed.
func (r *Records) AtEnd() bool { return r.Next >= r.LastStable }

// Release recycles the memory of r and its messages. Calling it is optional.
func (r *Records) Release() {
	if cap(r.raw)+cap(r.plain)+cap(r.Messages)*messageBytes <= maxPooledBytes {
		*r = Records{Messages: r.Messages[:0], raw: r.raw[:0], plain: r.plain[:0]}
		recordsPool.Put(r)
	}
}

// Fetch reads committed records from some partitions of a topic, each from its own offset. It
// waits up to wait if there are none, and returns an entry for every partition, in their order.
func (c *Client) Fetch(ctx context.Context, name string, from map[int32]int64, wait time.Duration) (fetched []*Records, err error) {
	wait = min(wait, brokerTimeout)
	partitions := slices.Collect(maps.Keys(from))
	// Brokers fill a reply in the order asked, so no partition may always come last.
	rand.Shuffle(len(partitions), func(i, j int) { partitions[i], partitions[j] = partitions[j], partitions[i] })
	err = c.withLeaders(ctx, name, patience, Transient, func(topic Topic) error {
		share := min(max(fetchBytes/max(topic.Partitions, 1), minPartitionBytes), maxPartitionBytes)
		ask := c.bytesToAsk(name, share)
		byBroker, err := splitByLeader(topic, partitions, func(partition, epoch int32) fetch.RequestPartition {
			return fetch.RequestPartition{
				Partition: partition, CurrentLeaderEpoch: epoch, FetchOffset: from[partition], LogStartOffset: -1, PartitionMaxBytes: ask,
			}
		})
		if err != nil {
			return err
		}
		if fetched, err = c.fetchPromptly(ctx, name, byBroker, wait); err != nil {
			return err
		}
		return unpackAll(name, fetched, share)
	})
	if err != nil {
		return nil, while(err, "reading topic %s", name)
	}
	c.noteExpansion(name, fetched)
	slices.SortFunc(fetched, func(a, b *Records) int { return cmp.Compare(a.Partition, b.Partition) })
	return fetched, nil
}

// bytesToAsk is less than the share for a topic that expands so much that we would leave the rest
// packed, and fetch it again.
func (c *Client) bytesToAsk(topic string, share int) int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return int32(float64(share)*unpackedShares/max(c.expansions[topic], unpackedShares)) + 1
}

func (c *Client) noteExpansion(topic string, fetched []*Records) {
	packed, unpacked := 0, 0
	for _, records := range fetched {
		packed, unpacked = packed+records.consumed, unpacked+records.unpackedBytes()
	}
	if packed > 0 {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.expansions[topic] = float64(unpacked) / float64(packed)
	}
}

// fetchPromptly lets several brokers wait only if none has records, so that an idle one does not slow the others.
func (c *Client) fetchPromptly(ctx context.Context, topic string, byBroker map[int32][]fetch.RequestPartition, wait time.Duration) ([]*Records, error) {
	if len(byBroker) > 1 && wait > 0 {
		fetched, err := c.fetchFromAll(ctx, topic, byBroker, 0)
		if err != nil || slices.ContainsFunc(fetched, func(r *Records) bool { return len(r.raw) > 0 || r.code != 0 }) {
			return fetched, err
		}
		for _, records := range fetched {
			records.Release()
		}
	}
	return c.fetchFromAll(ctx, topic, byBroker, wait)
}

func (c *Client) fetchFromAll(ctx context.Context, topic string, byBroker map[int32][]fetch.RequestPartition, wait time.Duration) ([]*Records, error) {
	var group errgroup.Group
	replies := make([][]*Records, len(byBroker))
	for i, broker := range slices.Collect(maps.Keys(byBroker)) {
		request := &fetch.Request{
			ReplicaID: -1, MaxWaitTime: int32(wait.Milliseconds()), MinBytes: 1, MaxBytes: fetchBytes,
			IsolationLevel: int8(kafka.ReadCommitted), SessionEpoch: -1,
			Topics: []fetch.RequestTopic{{Topic: topic, Partitions: byBroker[broker]}},
		}
		group.Go(func() (err error) {
			replies[i], err = converse(ctx, c, broker, func(conn *protocol.Conn) ([]*Records, error) {
				if err := protocol.WriteRequest(conn, fetchVersion, 0, clientID, request); err != nil {
					return nil, err
				}
				return readFetchReply(conn, request.Topics[0].Partitions)
			})
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(replies...), err
}

// unpackAll parses the fetched batches, within a budget of memory for each partition and for all.
func unpackAll(topic string, fetched []*Records, share int) error {
	budget := 2 * unpackedShares * fetchBytes
	for _, records := range fetched {
		if kafka.Error(records.code) == kafka.OffsetOutOfRange {
			return &OutOfRangeError{topic, records.Partition, records.Next}
		}
		if err := verdict(records.code, "", ACL{"Read", ResourceTopic, topic}); err != nil {
			return err
		}
		start := records.Next
		err := records.unpack(min(budget, unpackedShares*share))
		// What precedes a bad batch is delivered. The next fetch begins with that batch, and fails.
		if err != nil && records.Next == start {
			return while(err, "partition %d, offset %d", records.Partition, records.Next)
		}
		budget -= records.unpackedBytes()
	}
	return nil
}

// Read visits a partition's committed records from one offset up to another, until visit returns
// false. It waits for open transactions in that range to end. A message is valid only during its visit.
func (c *Client) Read(ctx context.Context, topic string, partition int32, from, to int64, visit func(*record.Message) bool) error {
	for from < to {
		fetched, err := c.Fetch(ctx, topic, map[int32]int64{partition: from}, time.Second)
		if err != nil {
			return err
		}
		records := fetched[0]
		for i := range records.Messages {
			if m := &records.Messages[i]; m.Offset >= to || !visit(m) {
				return nil
			}
		}
		from = records.Next
		records.Release()
	}
	return nil
}

// ReadToEnd is Read from the partition's start to its present high watermark. The last stable
// offset would not do, since committed records may lie behind an open transaction.
func (c *Client) ReadToEnd(ctx context.Context, topic string, partition int32, visit func(*record.Message)) error {
	ends, err := c.listOffsets(ctx, topic, []int32{partition}, HighWatermark)
	if err != nil {
		return err
	}
	starts, err := c.listOffsets(ctx, topic, []int32{partition}, Earliest)
	if err != nil {
		return err
	}
	return c.Read(ctx, topic, partition, starts[partition], ends[partition], func(m *record.Message) bool { visit(m); return true })
}
