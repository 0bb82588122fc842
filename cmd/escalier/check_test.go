package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/internal/kafkatest"
)

// busWith starts a broker whose topic of readings holds the messages, and points the commands at it.
func busWith(t *testing.T, messages ...string) *kfake.Cluster {
	cluster := kafkatest.Embedded(t, kfake.SeedTopics(1, "readings"))
	t.Setenv("ESCALIER_BROKERS", cluster.ListenAddrs()[0])
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("readings"))
	require.NoError(t, err)
	defer client.Close()
	for _, message := range messages {
		require.NoError(t, client.ProduceSync(t.Context(), kgo.StringRecord(message)).FirstErr())
	}
	return cluster
}

var probes = []string{
	`{"device":"a\u001b[2J","ts":1700000000,"temperature":21.5,"humidity":40}`,
	`{"device":"b","ts":1700000001,"temperature":22}`,
	`{"device":`,
}

func TestCheckShowsReadingsAndWritesNothing(t *testing.T) {
	cluster := busWith(t, probes...)
	for _, kind := range []kmsg.Key{kmsg.Produce, kmsg.InitProducerID, kmsg.JoinGroup, kmsg.OffsetCommit, kmsg.CreatePartitions} {
		cluster.ControlKey(kind.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			t.Error("check sent", kind.Name())
			return nil, nil, false
		})
	}
	out := succeed(t, "check", "--id", "device", "--time", "ts")
	assert.Regexp(t, `ok +topic escalier-checkpoints +missing, and will be created`, out)
	assert.Contains(t, out, "the first 3 give 2 readings, and 1 are rejected")
	assert.Regexp(t, `humidity +temperature\n0 +0 +"a\\x1b\[2J" +2023-11-14T22:13:20Z +40 +21.5\n0 +1 +b +\S+ +- +22\n`, out)
	assert.Regexp(t, `rejected because\n0 +2 +\S`, out)
	assert.Nil(t, cluster.TopicInfo("escalier-checkpoints"))
}

func TestCheckFindsWhatWouldStopTheService(t *testing.T) {
	cluster := busWith(t, probes...)
	require.NoError(t, cluster.CreateTopic("expiring", 1, nil))
	succeed(t, "run", "--until-end", "--group", "used")
	assert.Contains(t, succeed(t, "check", "--group", "used"), "they fit the settings, after 3 records")

	for cause, args := range map[string][]string{
		"no such topic":                  {"--input-topic", "raedings"},
		"humidity":                       {"--features", "temprature"},
		"cleanup.policy=delete":          {"--checkpoint-topic", "expiring"},
		"made with --algorithm escalier": {"--group", "used", "--algorithm", "denstream"},
		"holds no checkpoint":            {"--group", "used", "--checkpoint-topic", "elsewhere"},
		"more than max-rejected":         {"--max-rejected", "0.1"},
		"setting scale":                  {"--scale", "pressure=3"},
	} {
		out, err := execute(t, append([]string{"check"}, args...)...)
		assert.ErrorContains(t, err, cause)
		assert.Regexp(t, "FAIL.*"+cause, out)
	}
}
