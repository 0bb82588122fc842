package wire

import (
	"context"
	"errors"
	"math"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/heartbeat"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// unknownRights is what a broker reports if it does not tell.
const unknownRights = math.MinInt32

// Verify returns a DeniedError if we lack an ACL, and changes nothing. It knows every operation on
// a topic, whether that exists or not, Read on a group, and Write on a transactional id.
func (c *Client) Verify(ctx context.Context, acl ACL) error {
	switch {
	case acl.Resource != ResourceTopic:
		return c.withCoordinator(ctx, acl, Transient, func(broker int32) error { return c.knock(ctx, broker, acl) })
	case acl.Operation == "Create": // The right may be on the cluster, so only trying can tell.
		return retry(ctx, patience, Transient, func() error { return c.create(ctx, TopicSpec{Name: acl.Name, Partitions: 1}, true) })
	}
	operation, err := kmsg.ParseACLOperation(acl.Operation)
	if err != nil {
		return err
	}
	return retry(ctx, patience, Transient, func() error {
		response, err := c.metadata(ctx, acl.Name)
		if err != nil {
			return err
		}
		topic := response.Topics[0]
		if rights := topic.AuthorizedOperations; rights != unknownRights && rights&(1<<operation) == 0 {
			return &DeniedError{acl}
		}
		if kafka.Error(topic.ErrorCode) == kafka.UnknownTopicOrPartition {
			return nil
		}
		return verdict(topic.ErrorCode, "", acl)
	})
}

// knock speaks to a coordinator as a member or a producer that does not exist. It checks our rights
// before it finds that out.
func (c *Client) knock(ctx context.Context, broker int32, acl ACL) error {
	var code int16
	if acl.Resource == ResourceGroup {
		response, err := send[*heartbeat.Response](ctx, c, broker, &heartbeat.Request{GroupID: acl.Name, MemberID: "escalier-check"})
		if err != nil {
			return err
		}
		code = response.ErrorCode
	} else {
		response, err := send[*endtxn.Response](ctx, c, broker, &endtxn.Request{TransactionalID: acl.Name, ProducerID: math.MaxInt64})
		if err != nil {
			return err
		}
		code = response.ErrorCode
	}
	err := verdict(code, "", acl)
	if _, denied := errors.AsType[*DeniedError](err); denied || Transient(err) {
		return err
	}
	return nil
}
