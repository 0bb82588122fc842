package wire

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/findcoordinator"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// newestMetadata has topic ids, which came with version 10. kafka-go's codec ends at 8, so this
	// one message goes through kmsg.
	newestMetadata   = 12
	maxMetadataBytes = 16 << 20
)

// A Topic is what the cluster said of a topic at one moment.
type Topic struct {
	Name string
	// ID changes when the topic is recreated. It is empty before Kafka 2.8.
	ID         string
	Partitions int

	leaders []leader
}

type leader struct{ broker, epoch int32 }

func (t Topic) leader(partition int32) (leader, error) {
	switch {
	case partition < 0 || int(partition) >= t.Partitions:
		return leader{}, fmt.Errorf("partition %d: %w", partition, kafka.UnknownTopicOrPartition)
	case t.leaders[partition].broker < 0:
		return leader{}, fmt.Errorf("partition %d: %w", partition, kafka.LeaderNotAvailable)
	}
	return t.leaders[partition], nil
}

// metadata asks about the brokers and the named topics.
func (c *Client) metadata(ctx context.Context, topics ...string) (*kmsg.MetadataResponse, error) {
	request := &kmsg.MetadataRequest{Version: c.metadataVersion, Topics: []kmsg.MetadataRequestTopic{}, IncludeTopicAuthorizedOperations: true}
	for _, name := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := converse(ctx, c, anyBroker, func(conn *protocol.Conn) (*kmsg.MetadataResponse, error) {
		if _, err := conn.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID)).AppendRequest(nil, request, 0)); err != nil {
			return nil, err
		}
		return readMetadata(conn, request.Version)
	})
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != len(topics) {
		return nil, errBadReply
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.brokers = c.brokers[:0]
	for _, broker := range response.Brokers {
		c.brokers = append(c.brokers, hostPort(broker.Host, broker.Port))
	}
	return response, nil
}

func readMetadata(conn io.Reader, version int16) (*kmsg.MetadataResponse, error) {
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxMetadataBytes {
		return nil, errBadReply
	}
	reply := kbin.Reader{Src: make([]byte, size)}
	if _, err := io.ReadFull(conn, reply.Src); err != nil {
		return nil, err
	}
	response := &kmsg.MetadataResponse{Version: version}
	reply.Int32() // The correlation id.
	if response.IsFlexible() {
		kmsg.SkipTags(&reply)
	}
	return response, response.ReadFrom(reply.Src)
}

// lookUp describes a topic afresh, and remembers its leaders.
func (c *Client) lookUp(ctx context.Context, name string) (Topic, error) {
	response, err := c.metadata(ctx, name)
	if err != nil {
		return Topic{}, err
	}
	found := response.Topics[0]
	if kafka.Error(found.ErrorCode) == kafka.UnknownTopicOrPartition {
		return Topic{}, ErrNoTopic
	}
	if err := verdict(found.ErrorCode, "", ACL{"Describe", ResourceTopic, name}); err != nil {
		return Topic{}, err
	}
	topic := Topic{Name: name, Partitions: len(found.Partitions), leaders: make([]leader, len(found.Partitions))}
	if found.TopicID != [16]byte{} {
		topic.ID = base64.RawURLEncoding.EncodeToString(found.TopicID[:])
	}
	for _, partition := range found.Partitions {
		if partition.Partition < 0 || int(partition.Partition) >= topic.Partitions {
			return Topic{}, errBadReply
		}
		topic.leaders[partition.Partition] = leader{partition.Leader, partition.LeaderEpoch}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.topics[name] = topic
	return topic, nil
}

// withLeaders retries try on the errors that again accepts. The first attempt goes to the leaders
// that we remember, and every failure makes us look them up anew.
func (c *Client) withLeaders(ctx context.Context, name string, limit time.Duration, again func(error) bool, try func(Topic) error) error {
	return withRoute(ctx, c, c.topics, name, limit, again, func() (Topic, error) { return c.lookUp(ctx, name) }, try)
}

// withCoordinator is like withLeaders, for the coordinator of the group or transactional id that need names.
func (c *Client) withCoordinator(ctx context.Context, need ACL, again func(error) bool, try func(broker int32) error) error {
	return withRoute(ctx, c, c.coordinators, need, patience, again, func() (int32, error) { return c.findCoordinator(ctx, need) }, try)
}

func withRoute[Key comparable, Route any](ctx context.Context, c *Client, routes map[Key]Route, key Key,
	limit time.Duration, again func(error) bool, find func() (Route, error), try func(Route) error,
) error {
	sent := false
	return retry(ctx, limit, func(err error) bool { return again(err) || !sent && Transient(err) }, func() (err error) {
		c.mutex.Lock()
		route, known := routes[key]
		c.mutex.Unlock()
		if sent = false; !known {
			if route, err = find(); err != nil {
				return err
			}
		}
		sent = true
		if err = try(route); err != nil {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			delete(routes, key)
		}
		return err
	})
}

func (c *Client) findCoordinator(ctx context.Context, need ACL) (int32, error) {
	request := &findcoordinator.Request{Key: need.Name}
	if need.Resource == ResourceTransactionalID {
		request.KeyType = int8(kafka.CoordinatorKeyTypeTransaction)
	}
	response, err := send[*findcoordinator.Response](ctx, c, anyBroker, request)
	if err != nil {
		return 0, err
	}
	if err := verdict(response.ErrorCode, "", need); err != nil {
		return 0, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.coordinators[need] = response.NodeID
	return response.NodeID, nil
}
