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

func brokers(t *testing.T) []string { return kafkatest.Shared(t) }

func TestLogAppendTime(t *testing.T) {
	c := dial(t, brokers(t))
	topic := newTopic(t, c, 1, map[string]string{"message.timestamp.type": "LogAppendTime"})
	before := time.Now().Add(-time.Minute).UnixMilli()
	writer := fence(t, c, topic)
	writer.Add(topic, &record.Message{Timestamp: before - 1000})
	require.NoError(t, writer.Commit(t.Context(), Progress{}))
	assert.Greater(t, readAll(t, c, topic, 0)[0].Timestamp, before)
}
