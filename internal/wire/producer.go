package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
	"github.com/segmentio/kafka-go/protocol/produce"
	"github.com/segmentio/kafka-go/protocol/rawproduce"
	"golang.org/x/sync/errgroup"

	"escalier/internal/record"
)

// parallelWrites bounds the partitions written at once, each of which takes a connection.
const parallelWrites = 8

// Partition returns the partition that Kafka's Java client picks for a key.
func Partition(key []byte, partitions int) int32 { return Partitioner(partitions)(key) }

// Partitioner is Partition for many keys.
func Partitioner(partitions int) func(key []byte) int32 {
	numbers := make([]int, partitions)
	for i := range numbers {
		numbers[i] = i
	}
	return func(key []byte) int32 {
		return int32(kafka.Murmur2Balancer{Consistent: true}.Balance(kafka.Message{Key: key}, numbers...))
	}
}

// An identity is what the brokers know a producer by.
type identity struct {
	id              int64
	epoch           int16
	transactionalID string
}

func (i identity) acl() ACL { return ACL{"Write", ResourceTransactionalID, i.transactionalID} }

type destination struct {
	topic     string
	partition int32
}

// An outbox holds what is waiting for one partition.
type outbox struct {
	destination
	drafts   []*draft
	sequence int32
	// draftBytes shrinks when the topic refuses a batch for its size.
	draftBytes atomic.Int64
}

// A Producer writes each record once and in order, and waits for all replicas in sync. After its
// first error it only returns that error. It is not safe for concurrent use.
type Producer struct {
	client *Client
	identity
	// resend tells after which errors a batch is sent again, for as long as limit.
	resend func(error) bool
	limit  time.Duration

	outboxes map[destination]*outbox
	// last spares a run of records for one partition the look-up.
	last     *outbox
	buffered int
	now      int64
	// sending yields the outcome of the Send under way, and is nil if there is none.
	sending chan error
	err     error
}

// NewProducer returns an idempotent producer.
func (c *Client) NewProducer(ctx context.Context) (*Producer, error) {
	p := &Producer{client: c, resend: Transient, limit: deliveryPatience, outboxes: map[destination]*outbox{}}
	if err := retry(ctx, patience, Transient, func() error { return p.register(ctx, anyBroker, 0) }); err != nil {
		return nil, while(err, "starting a producer")
	}
	return p, nil
}

func (p *Producer) register(ctx context.Context, broker int32, timeout time.Duration) error {
	response, err := send[*initproducerid.Response](ctx, p.client, broker, &initproducerid.Request{
		TransactionalID: p.transactionalID, TransactionTimeoutMs: int32(timeout.Milliseconds()), ProducerID: -1, ProducerEpoch: -1,
	})
	if err != nil {
		return err
	}
	p.id, p.epoch = response.ProducerID, response.ProducerEpoch
	return verdict(response.ErrorCode, "", p.acl(), ACL{"IdempotentWrite", ResourceCluster, "kafka-cluster"})
}

// Add copies a message into the batch for its Partition, without I/O. A zero Timestamp stands for
// the time at which the first of the buffered messages was added.
func (p *Producer) Add(topic string, m *record.Message) {
	if to := (destination{topic, m.Partition}); p.last == nil || p.last.destination != to {
		if p.last = p.outboxes[to]; p.last == nil {
			p.last = &outbox{destination: to}
			p.last.draftBytes.Store(draftBytes)
			p.outboxes[to] = p.last
		}
	}
	box := p.last
	if len(box.drafts) == 0 || !box.drafts[len(box.drafts)-1].hasRoom(m, int(box.draftBytes.Load())) {
		box.drafts = append(box.drafts, newDraft())
	}
	if p.buffered == 0 {
		p.now = time.Now().UnixMilli()
	}
	timestamp := m.Timestamp
	if timestamp == 0 {
		timestamp = p.now
	}
	p.buffered += box.drafts[len(box.drafts)-1].add(m, timestamp)
}

// Buffered returns the bytes added since the last flush.
func (p *Producer) Buffered() int { return p.buffered }

// Flush sends what was added and waits until the brokers have it.
func (p *Producer) Flush(ctx context.Context) error {
	if err := p.Send(ctx); err != nil {
		return err
	}
	return p.wait()
}

// Send is Flush without the wait, so that more can be added meanwhile. It waits only for the Send
// before it, and returns that one's error. A Flush must follow the last.
func (p *Producer) Send(ctx context.Context) error {
	if err := p.wait(); err != nil {
		return err
	}
	loads := map[*outbox][]*draft{}
	for _, box := range p.outboxes {
		if len(box.drafts) > 0 {
			loads[box], box.drafts = box.drafts, nil
		}
	}
	outcome := make(chan error, 1)
	p.sending, p.buffered = outcome, 0
	go func() {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(parallelWrites)
		for box, drafts := range loads {
			group.Go(func() error { return p.deliverAll(ctx, box, drafts) })
		}
		outcome <- group.Wait()
	}()
	return nil
}

func (p *Producer) wait() error {
	if p.sending != nil {
		p.err, p.sending = <-p.sending, nil
	}
	return p.err
}

func (p *Producer) deliverAll(ctx context.Context, box *outbox, drafts []*draft) error {
	for _, d := range drafts {
		if err := p.deliver(ctx, box, d); err != nil {
			return while(err, "writing to partition %d of topic %s", box.partition, box.topic)
		}
	}
	return nil
}

func (p *Producer) deliver(ctx context.Context, box *outbox, d *draft) error {
	b, attempts := d.seal(p.identity, box.sequence), 0
	err := p.client.withLeaders(ctx, box.topic, p.limit, p.resend, func(topic Topic) error {
		attempts++
		return p.write(ctx, topic, box.partition, b)
	})
	if hasCode(err, kafka.MessageSizeTooLarge, kafka.RecordListTooLarge) {
		return p.deliverSmaller(ctx, box, d)
	}
	box.sequence = (box.sequence + d.count) & math.MaxInt32
	if err == nil && attempts == 1 { // An attempt that timed out may still be reading the bytes.
		draftPool.Put(d)
	}
	return err
}

// deliverSmaller halves a batch that was refused for its size. A lone record is compressed instead:
// a dead letter may have fitted its own topic only because it was. Nothing else is, so that readers
// need no codec.
func (p *Producer) deliverSmaller(ctx context.Context, box *outbox, d *draft) error {
	switch {
	case d.compressed:
		return fmt.Errorf("a record of %d bytes exceeds the topic's max.message.bytes: %w", len(d.bytes), kafka.MessageSizeTooLarge)
	case d.count == 1:
		d.compressed = true
		return p.deliver(ctx, box, d)
	}
	box.draftBytes.Store(min(box.draftBytes.Load(), int64(len(d.bytes)/2)))
	for _, half := range d.halves() {
		if err := p.deliver(ctx, box, half); err != nil {
			return err
		}
	}
	return nil
}

func (p *Producer) write(ctx context.Context, topic Topic, partition int32, b batch) error {
	leader, err := topic.leader(partition)
	if err != nil {
		return err
	}
	records := io.MultiReader(bytes.NewReader(binary.BigEndian.AppendUint32(nil, uint32(len(b)))), bytes.NewReader(b))
	response, err := send[*produce.Response](ctx, p.client, leader.broker, &rawproduce.Request{
		TransactionalID: p.transactionalID, Acks: int16(kafka.RequireAll), Timeout: int32(brokerTimeout.Milliseconds()),
		Topics: []rawproduce.RequestTopic{{
			Topic:      topic.Name,
			Partitions: []rawproduce.RequestPartition{{Partition: partition, RecordSet: protocol.RawRecordSet{Reader: records}}},
		}},
	})
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return errBadReply
	}
	answer := response.Topics[0].Partitions[0]
	if kafka.Error(answer.ErrorCode) == kafka.DuplicateSequenceNumber {
		return nil
	}
	return verdict(answer.ErrorCode, answer.ErrorMessage, ACL{"Write", ResourceTopic, topic.Name}, p.acl())
}
