package wire

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/addoffsetstotxn"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/txnoffsetcommit"
)

// operationNotAttempted marks the partitions of a request that failed because of another.
const operationNotAttempted kafka.Error = 55

var errAborted = errors.New("the transaction was aborted")

// A Transactor writes records and offsets in transactions. After its first error it only returns
// that error, and the fate of its transaction is unknown until the next Fence settles it.
//
// It never repeats a request that may have had an effect. In the protocol version that kafka-go
// speaks, a late duplicate of EndTxn would commit part of the next transaction.
type Transactor struct {
	Producer
	// enlisted holds the partitions of the open transaction.
	enlisted map[destination]bool
	open     bool
}

// Fence takes a transactional id: it ends the last owner's open transaction, and the brokers refuse
// that owner from now on. They abort any transaction of ours that stays open for timeout.
func (c *Client) Fence(ctx context.Context, transactionalID string, timeout time.Duration) (*Transactor, error) {
	t := &Transactor{enlisted: map[destination]bool{}, Producer: Producer{
		client: c, identity: identity{transactionalID: transactionalID},
		resend: notYet, limit: patience, outboxes: map[destination]*outbox{},
	}}
	if err := c.withCoordinator(ctx, t.acl(), Transient, func(broker int32) error { return t.register(ctx, broker, timeout) }); err != nil {
		return nil, while(err, "taking transactional id %s", transactionalID)
	}
	return t, nil
}

// Flush sends what was added as part of the open transaction, which it begins if need be.
func (t *Transactor) Flush(ctx context.Context) error {
	if t.err == nil {
		t.err = while(t.enlist(ctx), "adding partitions to transaction %s", t.transactionalID)
	}
	return t.Producer.Flush(ctx)
}

// Commit makes visible, all at once, what was added since the last commit and the group's
// progress. A Progress without offsets is left out.
func (t *Transactor) Commit(ctx context.Context, progress Progress) error {
	if t.Flush(ctx) == nil && len(progress.Next) > 0 {
		t.err = while(t.addProgress(ctx, progress), "committing the offsets of group %s", progress.Group)
	}
	if t.err == nil {
		t.err = while(t.end(ctx, true), "committing transaction %s", t.transactionalID)
	}
	return t.err
}

// Abort discards the open transaction, so that readers need not wait for its timeout. The
// Transactor is of no use afterwards.
func (t *Transactor) Abort(ctx context.Context) error {
	t.err = cmp.Or(t.err, errAborted)
	return while(t.end(ctx, false), "aborting transaction %s", t.transactionalID)
}

func (t *Transactor) enlist(ctx context.Context) error {
	partitions := map[string][]int32{}
	for to, box := range t.outboxes {
		if len(box.drafts) > 0 && !t.enlisted[to] {
			partitions[to.topic] = append(partitions[to.topic], to.partition)
			t.enlisted[to] = true
		}
	}
	if len(partitions) == 0 {
		return nil
	}
	request := &addpartitionstotxn.Request{TransactionalID: t.transactionalID, ProducerID: t.id, ProducerEpoch: t.epoch}
	for topic, numbers := range partitions {
		request.Topics = append(request.Topics, addpartitionstotxn.RequestTopic{Name: topic, Partitions: numbers})
	}
	t.open = true
	return t.client.withCoordinator(ctx, t.acl(), notYet, func(broker int32) error {
		response, err := send[*addpartitionstotxn.Response](ctx, t.client, broker, request)
		if err != nil {
			return err
		}
		for _, topic := range response.Results {
			for _, partition := range topic.Results {
				if err == nil || errors.Is(err, operationNotAttempted) && partition.ErrorCode != 0 {
					err = verdict(partition.ErrorCode, "", t.acl(), ACL{"Write", ResourceTopic, topic.Name})
				}
			}
		}
		return err
	})
}

func (t *Transactor) addProgress(ctx context.Context, progress Progress) error {
	t.open = true
	err := t.client.withCoordinator(ctx, t.acl(), notYet, func(broker int32) error {
		response, err := send[*addoffsetstotxn.Response](ctx, t.client, broker, &addoffsetstotxn.Request{
			TransactionalID: t.transactionalID, ProducerID: t.id, ProducerEpoch: t.epoch, GroupID: progress.Group,
		})
		if err != nil {
			return err
		}
		return verdict(response.ErrorCode, "", t.acl(), progress.groupACL())
	})
	if err != nil {
		return err
	}
	request := t.offsetsRequest(progress)
	return t.client.withCoordinator(ctx, progress.groupACL(), notYet, func(broker int32) error {
		response, err := send[*txnoffsetcommit.Response](ctx, t.client, broker, request)
		if err != nil {
			return err
		}
		for _, topic := range response.Topics {
			for _, partition := range topic.Partitions {
				err = cmp.Or(err, verdict(partition.ErrorCode, "", t.acl(), progress.groupACL(), progress.topicACL()))
			}
		}
		return err
	})
}

func (t *Transactor) offsetsRequest(progress Progress) *txnoffsetcommit.Request {
	topic := txnoffsetcommit.RequestTopic{Name: progress.Topic}
	for partition, offset := range progress.Next {
		// A leader epoch of 0, which kafka-go's client would send, can make a Java consumer rewind.
		topic.Partitions = append(topic.Partitions, txnoffsetcommit.RequestPartition{Partition: partition, CommittedOffset: offset, CommittedLeaderEpoch: -1})
	}
	return &txnoffsetcommit.Request{
		TransactionalID: t.transactionalID, ProducerID: t.id, ProducerEpoch: t.epoch,
		GroupID: progress.Group, GenerationID: noGeneration, Topics: []txnoffsetcommit.RequestTopic{topic},
	}
}

func (t *Transactor) end(ctx context.Context, commit bool) error {
	if !t.open {
		return nil
	}
	t.open = false
	clear(t.enlisted)
	return t.client.withCoordinator(ctx, t.acl(), notYet, func(broker int32) error {
		response, err := send[*endtxn.Response](ctx, t.client, broker, &endtxn.Request{
			TransactionalID: t.transactionalID, ProducerID: t.id, ProducerEpoch: t.epoch, Committed: commit,
		})
		if err != nil {
			return err
		}
		return verdict(response.ErrorCode, "", t.acl())
	})
}
