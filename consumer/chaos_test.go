//go:build integration && unix

package consumer

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/internal/kafkatest"
)

var (
	chaosFaults = flag.Int("chaos.faults", 24, "faults to inject into the members, over the three scopes")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "seed of the order of the faults")
)

const chaosSession = 3 * time.Second

var (
	chaosSettings = []string{"window=50", "session-timeout=" + chaosSession.String(), "output-format=json"}
	commitSteps   = []kmsg.Key{kmsg.AddPartitionsToTxn, kmsg.Produce, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn}
	// eagerBrokers notice a death and compact a topic within seconds.
	eagerBrokers = map[string]string{
		"group.min.session.timeout.ms": "1000", "broker.session.timeout.ms": "4000", "log.cleaner.backoff.ms": "500",
		"replica.lag.time.max.ms": "5000", "auto.leader.rebalance.enable": "false",
	}
	// Tombstones and markers must outlast a broker's absence, or its replica keeps what they cancel.
	eagerCompaction = []string{"cleanup.policy=compact", "segment.ms=1000", "min.cleanable.dirty.ratio=0.01", "delete.retention.ms=300000"}
)

// TestIntegrationChaos runs a group in each scope on three brokers, breaks members and brokers while
// the input flows, and audits what was committed.
func TestIntegrationChaos(t *testing.T) {
	t.Parallel()
	cluster := kafkatest.Start(t, kafkatest.Options{Brokers: 3, Properties: eagerBrokers})
	source := newRig(t, cluster.Addrs(), 4, chaosSettings...)
	var groups []*rig
	for _, scope := range scopes {
		r := source.with("scope="+scope, "group="+scope, "assignments-topic="+scope+"-assignments")
		r.createTopic(r.settings().CheckpointTopic, 4, eagerCompaction...)
		groups = append(groups, r)
	}

	var done tally
	stopFlow := source.flow(&done)
	var members, brokers sync.WaitGroup
	for i, r := range groups {
		members.Go(func() { newCrew(r, 2, false).torment(rand.New(rand.NewPCG(*chaosSeed, uint64(i))), &done) })
	}
	ctx, calm := context.WithCancel(t.Context())
	brokers.Go(func() { source.shake(ctx, cluster, groups, &done) })
	members.Wait()
	calm()
	brokers.Wait()
	stopFlow()
	require.False(t, t.Failed())

	input := source.read(source.input())
	t.Logf("%d input records; %v", len(input), &done)
	for _, r := range groups {
		require.NoError(t, r.runToEnd())
		assert.Empty(t, r.audit(input), "scope %s", r.values["scope"])
		assert.Greater(t, r.compactedAway(), 0.5, "the checkpoint topic was hardly compacted")
		t.Logf("scope %s: %d events; %.1f%% of the checkpoint topic compacted away", r.values["scope"], len(r.events()), 100*r.compactedAway())
		if r.values["scope"] != "topic" { // the live merge of partitions is not repeatable
			want := r.with("assignments-topic=").undisturbed()
			assert.True(t, maps.EqualFunc(want, byModel(t, r.events()), slices.Equal), "scope %s differs from an undisturbed run", r.values["scope"])
		}
	}
}

// TestIntegrationChaosControl shows that the audit can fail: without fencing a zombie repeats events.
func TestIntegrationChaosControl(t *testing.T) {
	r := newRig(t, kafkatest.Shared(t), 4, append(chaosSettings, "session-timeout=6s", "assignments-topic="+kafkatest.Name("assignments"))...)
	stopFlow := r.flow(&tally{})
	c := newCrew(r, 2, true)
	zombie := c.busy(nil)
	for !zombie.set(trap{Action: freezeBefore, Request: kmsg.AddPartitionsToTxn}) {
		require.NoError(t, zombie.traps.Encode(trap{Request: -1}))
		zombie = c.busy(nil)
	}
	c.freezeFor(zombie, 0)
	zombie.terminate()
	stopFlow()
	for _, p := range c.members {
		if p != zombie {
			p.terminate()
		}
	}
	findings := r.audit(r.read(r.input()))
	t.Log(findings)
	assert.Positive(t, findings["events repeated"])
	assert.Positive(t, findings["records repeated"])
}

// TestIntegrationChaosOutage takes the whole bus away from a member at work, for a second per fault.
func TestIntegrationChaosOutage(t *testing.T) {
	t.Parallel()
	cluster := kafkatest.Start(t, kafkatest.Options{})
	r := newRig(t, cluster.Addrs(), 2, "scope=partition")
	r.produce(1050)
	service := r.start()
	r.awaitRecords(1050, service)

	require.NoError(t, cluster.Kill(0))
	time.Sleep(time.Duration(*chaosFaults) * time.Second)
	assert.False(t, service.Status().Ready())
	require.NoError(t, cluster.Restart(t.Context(), 0))

	r.produce(950)
	r.awaitRecords(2000, service)
	service.awaitTasks(2)
	service.stop()
	require.NoError(t, r.runToEnd())
	assert.Equal(t, r.undisturbed(), byModel(t, r.events()))
	t.Logf("the service logged %d lines", strings.Count(r.logs.String(), "\n"))
}

// flow writes readings in transactions, one in five aborted and one record in 97 unreadable, until
// stop is called. A transaction's fate may stay unknown here: the audit reads what the input holds.
func (r *rig) flow(done *tally) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var flowing sync.WaitGroup
	flowing.Go(func() {
		for n := 0; ctx.Err() == nil; {
			producer, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.TransactionalID(r.input()), kgo.RecordPartitioner(kgo.ManualPartitioner()),
				kgo.MetadataMinAge(100*time.Millisecond))
			require.NoError(r, err)
			for ; err == nil && ctx.Err() == nil; n++ {
				if err = r.transact(producer, n); err == nil && n%5 == 4 {
					done.add("(aborted input transactions)")
				}
				time.Sleep(150 * time.Millisecond)
			}
			producer.Close()
			if ctx.Err() != nil && err != nil {
				assert.NoError(r, err, "the last input transaction")
			}
		}
	})
	return func() { cancel(); flowing.Wait() }
}

func (r *rig) transact(producer *kgo.Client, n int) error {
	records := make([]*kgo.Record, 200)
	for i := range records {
		if records[i] = r.reading(n*len(records) + i); (n*len(records)+i)%97 == 0 {
			garble(records[i])
		}
	}
	if err := producer.BeginTransaction(); err != nil {
		return err
	}
	if err := producer.ProduceSync(r.Context(), records...).FirstErr(); err != nil {
		return err
	}
	return producer.EndTransaction(r.Context(), n%5 != 4)
}

// compactedAway returns the share of the checkpoint topic's offsets that hold no committed record.
func (r *rig) compactedAway() float64 {
	topic, offsets := r.settings().CheckpointTopic, int64(0)
	for _, end := range r.ends(topic) {
		offsets += end
	}
	return 1 - float64(len(r.read(topic)))/float64(offsets)
}
