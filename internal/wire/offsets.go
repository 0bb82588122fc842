package wire

import (
	"cmp"
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/segmentio/kafka-go/protocol/offsetcommit"
	"github.com/segmentio/kafka-go/protocol/offsetfetch"

	"escalier/config"
)

// Places in a partition, for Offsets.
const (
	// HighWatermark follows the last replicated record, committed or not.
	HighWatermark int64 = kafka.LastOffset
	// Earliest is the first offset that retention has left.
	Earliest int64 = kafka.FirstOffset
	// LastStable is where the first open transaction begins, or the high watermark if there is none.
	LastStable int64 = -100
)

// Place returns the argument of Offsets that stands for a start.
func Place(start config.Start) int64 {
	switch {
	case start.Latest:
		return LastStable
	case start.Time.UnixMilli() <= 0:
		return Earliest
	}
	return start.Time.UnixMilli()
}

// Offsets returns an offset for each of a topic's partitions: a named place, or the first record
// at or after a time in milliseconds since the epoch. Without such a record, it is LastStable.
func (c *Client) Offsets(ctx context.Context, name string, at int64) (map[int32]int64, error) {
	topic, err := c.Describe(ctx, name)
	if err != nil {
		return nil, err
	}
	partitions := make([]int32, topic.Partitions)
	for i := range partitions {
		partitions[i] = int32(i)
	}
	if at < 0 {
		return c.listOffsets(ctx, name, partitions, at)
	}
	// The ends are taken first, so that a record that arrives meanwhile is not skipped.
	ends, err := c.listOffsets(ctx, name, partitions, LastStable)
	if err != nil {
		return nil, err
	}
	offsets, err := c.listOffsets(ctx, name, partitions, at)
	for partition, offset := range offsets {
		if offset < 0 {
			offsets[partition] = ends[partition]
		}
	}
	return offsets, err
}

func (c *Client) listOffsets(ctx context.Context, name string, partitions []int32, at int64) (map[int32]int64, error) {
	isolation := kafka.ReadCommitted
	switch at {
	case HighWatermark:
		isolation = kafka.ReadUncommitted
	case LastStable:
		at = kafka.LastOffset
	}
	offsets := map[int32]int64{}
	err := c.withLeaders(ctx, name, patience, Transient, func(topic Topic) error {
		byBroker, err := splitByLeader(topic, partitions, func(partition, epoch int32) listoffsets.RequestPartition {
			return listoffsets.RequestPartition{Partition: partition, CurrentLeaderEpoch: epoch, Timestamp: at}
		})
		for broker, asked := range byBroker {
			response, failure := send[*listoffsets.Response](ctx, c, broker, &listoffsets.Request{
				ReplicaID: -1, IsolationLevel: int8(isolation), Topics: []listoffsets.RequestTopic{{Topic: name, Partitions: asked}},
			})
			if failure != nil {
				return failure
			}
			for _, answer := range response.Topics {
				for _, partition := range answer.Partitions {
					offsets[partition.Partition] = partition.Offset
					err = cmp.Or(err, verdict(partition.ErrorCode, "", ACL{"Describe", ResourceTopic, name}))
				}
			}
		}
		if err == nil && len(offsets) != len(partitions) {
			return errBadReply
		}
		return err
	})
	return offsets, while(err, "listing the offsets of topic %s", name)
}

// splitByLeader makes an item for each partition, and sorts the items by the broker to send them to.
func splitByLeader[Item any](topic Topic, partitions []int32, item func(partition, leaderEpoch int32) Item) (map[int32][]Item, error) {
	items := map[int32][]Item{}
	for _, partition := range partitions {
		leader, err := topic.leader(partition)
		if err != nil {
			return nil, err
		}
		items[leader.broker] = append(items[leader.broker], item(partition, leader.epoch))
	}
	return items, nil
}

// noGeneration commits offsets without claiming to be a member of the group.
const noGeneration = -1

// Progress is how far a group has read a topic.
type Progress struct {
	Group, Topic string
	// Next holds the next offset to read in each partition.
	Next map[int32]int64
}

func (p Progress) groupACL() ACL { return ACL{"Read", ResourceGroup, p.Group} }
func (p Progress) topicACL() ACL { return ACL{"Read", ResourceTopic, p.Topic} }

// GroupOffsets returns what a group has committed, for the partitions where it has.
func (c *Client) GroupOffsets(ctx context.Context, group, topic string) (map[int32]int64, error) {
	need := ACL{"Read", ResourceGroup, group}
	offsets := map[int32]int64{}
	err := c.withCoordinator(ctx, need, Transient, func(broker int32) error {
		response, err := send[*offsetfetch.Response](ctx, c, broker, &offsetfetch.Request{GroupID: group})
		if err != nil || kafka.Error(response.ErrorCode) == kafka.GroupIdNotFound {
			return err
		}
		err = verdict(response.ErrorCode, "", need)
		for _, answer := range response.Topics {
			for _, partition := range answer.Partitions {
				err = cmp.Or(err, verdict(partition.ErrorCode, "", need))
				if answer.Name == topic && partition.CommittedOffset >= 0 {
					offsets[partition.PartitionIndex] = partition.CommittedOffset
				}
			}
		}
		return err
	})
	return offsets, while(err, "reading the offsets of group %s", group)
}

// CommitOffsets stores a group's progress outside any transaction. The broker refuses that while
// the group has members.
func (c *Client) CommitOffsets(ctx context.Context, progress Progress) error {
	topic := offsetcommit.RequestTopic{Name: progress.Topic}
	for partition, offset := range progress.Next {
		topic.Partitions = append(topic.Partitions, offsetcommit.RequestPartition{PartitionIndex: partition, CommittedOffset: offset, CommittedLeaderEpoch: -1})
	}
	request := &offsetcommit.Request{GroupID: progress.Group, GenerationID: noGeneration, Topics: []offsetcommit.RequestTopic{topic}}
	err := c.withCoordinator(ctx, progress.groupACL(), Transient, func(broker int32) error {
		response, err := send[*offsetcommit.Response](ctx, c, broker, request)
		if err != nil {
			return err
		}
		for _, answer := range response.Topics {
			for _, partition := range answer.Partitions {
				err = cmp.Or(err, verdict(partition.ErrorCode, "", progress.groupACL(), progress.topicACL()))
			}
		}
		return err
	})
	return while(err, "committing the offsets of group %s", progress.Group)
}
