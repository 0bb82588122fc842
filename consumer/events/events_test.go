package events_test

import (
	"context"
	"errors"
	"log"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/internal/broker"
	"escalier/internal/kafkatest"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

const topic = "escalier-events"

func strayed(sensor string) *schemas.Event {
	return &schemas.Event{Type: schemas.SensorStrayed, Model: "lab", Finding: &schemas.Finding{
		Sensor: sensor, Reading: schemas.Values{"temperature": 122.153}, Features: []string{"temperature"},
	}}
}

func avro(sensor string) []byte {
	message, _ := strayed(sensor).AppendAvro(nil, schemas.EventFraming)
	return message
}

// write puts the messages in the topic's last partition, in one transaction.
func write(brokers []string, commit bool, messages ...[]byte) error {
	ctx := context.Background()
	client, err := wire.Dial(ctx, config.Bus{Brokers: brokers})
	if err != nil {
		return err
	}
	defer client.Close()
	created, err := client.Ensure(ctx, wire.TopicSpec{Name: topic, Partitions: 1})
	if err != nil {
		return err
	}
	writer, err := client.Fence(ctx, "writer", time.Minute)
	if err != nil {
		return err
	}
	for _, message := range messages {
		writer.Add(topic, &record.Message{Partition: int32(created.Partitions - 1), Value: message})
	}
	if commit {
		return writer.Commit(ctx, wire.Progress{})
	}
	return errors.Join(writer.Flush(ctx), writer.Abort(ctx))
}

func busWithEvents() (brokers []string, stop func()) {
	embedded, err := broker.Start("127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	brokers = []string{embedded.Address()}
	if err := write(brokers, true, avro("15")); err != nil {
		log.Panic(err)
	}
	return brokers, embedded.Close
}

type reading struct {
	sensors, warnings []string
	position          events.Position
}

func readToEnd(t *testing.T, brokers []string, options events.Options) (r reading) {
	t.Helper()
	options.UntilEnd, options.Warn = true, func(err error) { r.warnings = append(r.warnings, err.Error()) }
	subscription, err := events.Subscribe(t.Context(), config.Bus{Brokers: brokers}, topic, options)
	require.NoError(t, err)
	defer subscription.Close()
	for {
		deliveries, err := subscription.Poll(t.Context())
		if errors.Is(err, events.ErrEnd) {
			r.position = subscription.Position()
			return r
		}
		require.NoError(t, err)
		for _, delivery := range deliveries {
			r.sensors = append(r.sensors, delivery.Sensor)
		}
	}
}

func TestOnlyCommittedEventsAreDelivered(t *testing.T) {
	brokers := kafkatest.Embedded(t, kfake.SeedTopics(3, topic)).ListenAddrs()
	inJSON, err := strayed("json").AppendJSON(nil)
	require.NoError(t, err)
	require.NoError(t, write(brokers, true, avro("avro"), []byte("hello"), inJSON))
	require.NoError(t, write(brokers, false, avro("aborted")))

	read := readToEnd(t, brokers, events.Options{})
	assert.Equal(t, []string{"avro", "json"}, read.sensors)
	require.Len(t, read.warnings, 1)
	assert.Contains(t, read.warnings[0], "skipping offset 1 in partition 2")
	assert.Empty(t, readToEnd(t, brokers, events.Options{Range: config.Range{From: config.Start{Latest: true}}}).sensors)
}

func TestABombIsSkippedAloud(t *testing.T) {
	brokers := kafkatest.Embedded(t).ListenAddrs()
	require.NoError(t, write(brokers, true, avro("before")))
	bomber, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ProducerBatchMaxBytes(64<<20), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	require.NoError(t, err)
	defer bomber.Close()
	require.NoError(t, bomber.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: make([]byte, wire.MaxBatchBytes)}).FirstErr())
	require.NoError(t, write(brokers, true, avro("after")))

	read := readToEnd(t, brokers, events.Options{})
	assert.Equal(t, []string{"before", "after"}, read.sensors)
	require.Len(t, read.warnings, 1)
	assert.Contains(t, read.warnings[0], "more than the limit of 32 MiB")
}

func TestResuming(t *testing.T) {
	cluster := kafkatest.Embedded(t)
	brokers := cluster.ListenAddrs()
	require.NoError(t, write(brokers, true, avro("1")))
	saved := events.Options{Resume: readToEnd(t, brokers, events.Options{}).position}
	require.NoError(t, write(brokers, true, avro("2")))
	require.NoError(t, write(brokers, true, avro("3")))
	assert.Equal(t, []string{"2", "3"}, readToEnd(t, brokers, saved).sensors)

	require.NoError(t, cluster.DeleteRecords(topic, 0, 4))
	read := readToEnd(t, brokers, saved)
	assert.Equal(t, []string{"3"}, read.sensors)
	assert.Contains(t, read.warnings[0], "events were lost")

	require.NoError(t, cluster.DeleteTopic(topic))
	require.NoError(t, write(brokers, true, avro("a"), avro("b"), avro("c")))
	read = readToEnd(t, brokers, saved)
	assert.Equal(t, []string{"a", "b", "c"}, read.sensors)
	assert.Contains(t, read.warnings[0], "recreated")
}

func TestAFollowerWaitsForTheTopic(t *testing.T) {
	bus := config.Bus{Brokers: kafkatest.Embedded(t).ListenAddrs()}
	_, err := events.Subscribe(t.Context(), bus, topic, events.Options{Range: config.Range{UntilEnd: true}})
	require.EqualError(t, err, "topic escalier-events: no such topic")

	subscription, err := events.Subscribe(t.Context(), bus, topic, events.Options{
		Range: config.Range{From: config.Start{Latest: true}},
		Warn:  func(error) { require.NoError(t, write(bus.Brokers, true, avro("first"))) },
	})
	require.NoError(t, err)
	defer subscription.Close()
	deliveries, err := subscription.Poll(t.Context())
	require.NoError(t, err)
	require.Len(t, deliveries, 1)
	assert.WithinDuration(t, time.Now(), deliveries[0].Written, time.Minute)
}
