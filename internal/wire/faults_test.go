package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/config"
	"escalier/internal/kafkatest"
	"escalier/internal/record"
)

func TestLeadersAndCoordinatorsMayMove(t *testing.T) {
	ctx, cluster := t.Context(), kafkatest.Embedded(t, kfake.NumBrokers(3))
	c := dial(t, cluster.ListenAddrs()[:1])
	assert.ElementsMatch(t, cluster.ListenAddrs(), c.Brokers())
	topic, from := newTopic(t, c, 6, nil), map[int32]int64{}
	writer := fence(t, c, topic)
	for round := range 5 {
		for partition := range int32(6) {
			writer.Add(topic, &record.Message{Partition: partition, Value: fmt.Append(nil, round)})
			from[partition] = int64(2 * round)
		}
		require.NoError(t, writer.Commit(ctx, Progress{Group: "group", Topic: topic, Next: from}))
		cluster.ShufflePartitionLeaders()
		cluster.RehashCoordinators()

		fetched, err := c.Fetch(ctx, topic, from, time.Minute)
		require.NoError(t, err)
		require.Len(t, fetched, 6)
		for partition, records := range fetched {
			assert.EqualValues(t, partition, records.Partition)
			assert.Equal(t, []string{fmt.Sprint(round)}, values(records.Messages))
		}
		cluster.ShufflePartitionLeaders()
	}
}

// A lossyConn counts the requests of one kind, and swallows the reply to the first.
type lossyConn struct {
	net.Conn
	kind     kmsg.Key
	requests *atomic.Int32
	losing   bool
}

func (c *lossyConn) Write(b []byte) (int, error) {
	c.losing = kmsg.Key(b[5]) == c.kind && c.requests.Add(1) == 1
	return c.Conn.Write(b)
}

func (c *lossyConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if c.losing {
		return 0, errors.Join(io.EOF, c.Close())
	}
	return n, err
}

func dialLossy(t *testing.T, kind kmsg.Key) (*Client, *atomic.Int32) {
	requests := new(atomic.Int32)
	c, err := DialWith(t.Context(), config.Bus{Brokers: brokers(t)}, func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return &lossyConn{Conn: conn, kind: kind, requests: requests}, err
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c, requests
}

func TestALostAcknowledgementStoresNothingTwice(t *testing.T) {
	c, requests := dialLossy(t, kmsg.Produce)
	topic := newTopic(t, c, 1, nil)
	producer, err := c.NewProducer(t.Context())
	require.NoError(t, err)
	producer.Add(topic, value("once"))
	require.NoError(t, producer.Flush(t.Context()))
	assert.GreaterOrEqual(t, requests.Load(), int32(2))
	assert.Equal(t, []string{"once"}, values(readAll(t, c, topic)))
}

func TestACommitInDoubtIsNotRepeated(t *testing.T) {
	c, requests := dialLossy(t, kmsg.EndTxn)
	topic := newTopic(t, c, 1, nil)
	writer := fence(t, c, topic)
	writer.Add(topic, value("in doubt"))
	assert.True(t, Transient(writer.Commit(t.Context(), Progress{})))
	assert.EqualValues(t, 1, requests.Load())
}

func TestRefusedOffsetsPreventTheCommit(t *testing.T) {
	cluster := kafkatest.Embedded(t)
	cluster.ControlKey(kmsg.AddOffsetsToTxn.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		return &kmsg.AddOffsetsToTxnResponse{Version: request.GetVersion(), ErrorCode: kerr.GroupAuthorizationFailed.Code}, nil, true
	})
	c := dial(t, cluster.ListenAddrs())
	topic := newTopic(t, c, 1, nil)
	writer := fence(t, c, topic)
	writer.Add(topic, value("lost with its offsets"))
	err := writer.Commit(t.Context(), Progress{Group: "g", Topic: topic, Next: map[int32]int64{0: 1}})
	assert.ErrorContains(t, err, `missing ACL Read on Group "g"`)
	fence(t, c, topic)
	assert.Empty(t, readAll(t, c, topic))
}

func TestRetryOutlastsOnlyTransientErrors(t *testing.T) {
	final := errors.New("final")
	failures := []error{io.EOF, final, nil}
	var seen []error
	err := Retry(t.Context(), func(err error) { seen = append(seen, err) }, func() error { return failures[len(seen)] })
	assert.Equal(t, final, err)
	assert.Equal(t, failures[:1], seen)
}
