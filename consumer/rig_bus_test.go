package consumer

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func (r *rig) createTopic(name string, partitions int, settings ...string) {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: int32(partitions), ReplicationFactor: -1}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	response, err := (&kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: 30_000}).RequestWith(r.Context(), r.client)
	require.NoError(r, err)
	require.NoError(r, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	r.await("topic "+name, func() bool { return len(r.ends(name)) == partitions })
}

func (r *rig) deleteTopic(name string) {
	request := &kmsg.DeleteTopicsRequest{TopicNames: []string{name}, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &name}}, TimeoutMillis: 30_000}
	_, err := request.RequestWith(r.Context(), r.client)
	require.NoError(r, err)
	r.client.PurgeTopicsFromClient(name)
	r.await("the deletion of "+name, func() bool { return len(r.ends(name)) == 0 })
}

func (r *rig) addPartitions(total int) {
	request := &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: r.input(), Count: int32(total)}}, TimeoutMillis: 30_000}
	_, err := request.RequestWith(r.Context(), r.client)
	require.NoError(r, err)
	r.await("the new partitions", func() bool { return len(r.ends(r.input())) == total })
	r.client.PurgeTopicsFromClient(r.input())
	r.partitions = total
}

// ends returns a topic's high watermarks, or nil if it cannot tell them all.
func (r *rig) ends(topic string) map[int32]int64 {
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).RequestWith(r.Context(), r.client)
	if err != nil || len(metadata.Topics[0].Partitions) == 0 {
		return nil
	}
	asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
	for _, p := range metadata.Topics[0].Partitions {
		asked.Partitions = append(asked.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p.Partition, CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	response, err := (&kmsg.ListOffsetsRequest{ReplicaID: -1, Topics: []kmsg.ListOffsetsRequestTopic{asked}}).RequestWith(r.Context(), r.client)
	if err != nil {
		return nil
	}
	ends := map[int32]int64{}
	for _, answer := range response.Topics {
		for _, p := range answer.Partitions {
			if ends[p.Partition] = p.Offset; p.ErrorCode != 0 {
				return nil
			}
		}
	}
	return ends
}

// read returns a topic's committed records, partition by partition, once no transaction is open in it.
func (r *rig) read(topic string) []*kgo.Record {
	var ends map[int32]int64
	r.await("the ends of "+topic, func() bool { ends = r.ends(topic); return ends != nil })
	maps.DeleteFunc(ends, func(_ int32, end int64) bool { return end == 0 })
	client, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), kgo.FetchMaxWait(50*time.Millisecond), kgo.MetadataMinAge(50*time.Millisecond))
	require.NoError(r, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(r.Context(), longest)
	defer cancel()
	var records []*kgo.Record
	for len(ends) > 0 {
		for _, record := range client.PollFetches(ctx).Records() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
		require.NoError(r, ctx.Err(), "reading %s up to %v", topic, ends)
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return int(a.Partition - b.Partition) })
	return records
}
