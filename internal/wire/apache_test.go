//go:build integration

package wire

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/kafkatest"
	"escalier/internal/record"
)

func TestIntegrationApacheKafka(t *testing.T) {
	embedded, apache := brokers, kafkatest.Shared(t)
	brokers = func(*testing.T) []string { return apache }
	defer func() { brokers = embedded }()

	t.Run("topics", TestTopics)
	t.Run("offsets", TestOffsets)
	t.Run("transactions", TestOnlyCommittedWorkShows)
	t.Run("open transaction", TestReadToEndWaitsForAnOpenTransaction)
	t.Run("fetch", TestFetchReadsWhatFranzGoCommitted)
	t.Run("produce", TestFranzGoReadsWhatWeWrite)
	t.Run("lost acknowledgement", TestALostAcknowledgementStoresNothingTwice)
	t.Run("commit in doubt", TestACommitInDoubtIsNotRepeated)
	t.Run("log append time", testLogAppendTime)
}

// testLogAppendTime needs what the embedded broker lacks.
func testLogAppendTime(t *testing.T) {
	c := dial(t, brokers(t))
	topic := newTopic(t, c, 1, map[string]string{"message.timestamp.type": "LogAppendTime"})
	before := time.Now().Add(-time.Minute).UnixMilli()
	writer := fence(t, c, topic)
	writer.Add(topic, &record.Message{Timestamp: before - 1000})
	require.NoError(t, writer.Commit(t.Context(), Progress{}))
	assert.Greater(t, readAll(t, c, topic)[0].Timestamp, before)
}
