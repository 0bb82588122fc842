package broker

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestATopicIsCreatedOnFirstUse(t *testing.T) {
	running, err := Start("127.0.0.1:0")
	require.NoError(t, err)
	defer running.Close()
	client, err := kgo.NewClient(kgo.SeedBrokers(running.Address()), kgo.AllowAutoTopicCreation())
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "new"}).FirstErr())
	assert.Len(t, running.cluster.PartitionInfos("new"), 1)

	_, err = Start(running.Address())
	assert.ErrorContains(t, err, running.Address(), "the port is taken")
}
