package wire

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/config"
	"escalier/internal/kafkatest"
	"escalier/internal/record"
)

// brokers is where a test runs. The integration tests swap in Apache Kafka.
var brokers = func(t *testing.T) []string { return kafkatest.Embedded(t).ListenAddrs() }

func dial(t testing.TB, addresses []string) *Client {
	t.Helper()
	client, err := Dial(t.Context(), config.Bus{Brokers: addresses})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func newTopic(t testing.TB, c *Client, partitions int, settings map[string]string) string {
	t.Helper()
	topic, err := c.Ensure(t.Context(), TopicSpec{kafkatest.Name("wire"), partitions, settings})
	require.NoError(t, err)
	return topic.Name
}

func fence(t *testing.T, c *Client, id string) *Transactor {
	t.Helper()
	transactor, err := c.Fence(t.Context(), id, time.Minute)
	require.NoError(t, err)
	return transactor
}

func value(text string) *record.Message { return &record.Message{Value: []byte(text)} }

func readAll(t *testing.T, c *Client, topic string) (messages []record.Message) {
	t.Helper()
	require.NoError(t, c.ReadToEnd(t.Context(), topic, 0, func(m *record.Message) {
		kept := *m
		kept.Key, kept.Value, kept.Headers = bytes.Clone(m.Key), bytes.Clone(m.Value), bytes.Clone(m.Headers)
		messages = append(messages, kept)
	}))
	return messages
}

func values(messages []record.Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, string(m.Value))
	}
	return texts
}

// newOracle returns franz-go's client, which shares no code with our batches.
func newOracle(t *testing.T, c *Client, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	oracle, err := kgo.NewClient(append(options, kgo.SeedBrokers(c.Brokers()...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.FetchIsolationLevel(kgo.ReadCommitted()))...)
	require.NoError(t, err)
	t.Cleanup(oracle.Close)
	return oracle
}

func fromOracle(r *kgo.Record) record.Message {
	m := record.Message{Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value}
	for _, header := range r.Headers {
		m.Headers = m.Headers.Add(header.Key, header.Value)
	}
	return m
}
