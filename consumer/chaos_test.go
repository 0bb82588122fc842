//go:build integration && unix

package consumer

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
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

// A fault harms a member that is at work, and reports whether it took effect.
type fault struct {
	name   string
	inject func(c *crew, victim *process) bool
}

// memberFaults returns each fault once, in an order that takes the kinds in turn.
func memberFaults(rng *rand.Rand) (deck []fault) {
	actions := []string{killBefore, freezeBefore, dropReply, killAfter, deliverLate, delayReply}
	shift := rng.IntN(len(commitSteps))
	for round := range commitSteps {
		for i, action := range actions {
			t := trap{action, commitSteps[(round+i+shift)%len(commitSteps)], time.Duration(200+rng.IntN(3000)) * time.Millisecond}
			if action == delayReply && round == len(commitSteps)-1 {
				t.Delay = 11 * time.Second // past the client's timeout
			}
			deck = append(deck, fault{action + " " + t.Request.Name(), func(c *crew, victim *process) bool { return c.ambush(victim, t) }})
		}
		deck = append(deck, signalFaults[(round+shift)%len(signalFaults)], fault{"leave and join", func(c *crew, victim *process) bool {
			victim.terminate()
			c.replace(victim)
			return true
		}})
	}
	return deck
}

var signalFaults = []fault{
	{"kill anywhere", func(c *crew, victim *process) bool {
		time.Sleep(rand.N(200 * time.Millisecond))
		victim.signal(syscall.SIGKILL)
		c.replace(victim)
		return true
	}},
	{"freeze anywhere", func(c *crew, victim *process) bool {
		time.Sleep(rand.N(200 * time.Millisecond))
		victim.signal(syscall.SIGSTOP)
		c.freezeFor(victim, chaosSession+time.Second)
		return true
	}},
}

func (c *crew) ambush(victim *process, t trap) bool {
	sprung := victim.set(t)
	switch {
	case !sprung: // nobody would wake it if it froze later
		_ = victim.cmd.Process.Kill()
		c.replace(victim)
	case t.Action == killBefore || t.Action == killAfter:
		c.replace(victim)
	case t.Action == freezeBefore:
		c.freezeFor(victim, chaosSession+time.Second)
	case t.Action == deliverLate || t.Action == delayReply:
		time.Sleep(t.Delay)
	}
	return sprung
}

// torment injects the crew's share of the faults, requiring work between them, and then stops it.
func (c *crew) torment(rng *rand.Rand, done *tally) {
	var deck []fault
	for injected := 0; injected*len(scopes) < *chaosFaults && !c.Failed(); deck = deck[1:] {
		if len(deck) == 0 {
			deck = memberFaults(rng)
		}
		if deck[0].inject(c, c.busy(nil)) {
			done.add(deck[0].name)
			injected++
		}
	}
	c.busy(nil)
	time.Sleep(time.Second) // a new process needs a moment to begin handling SIGTERM
	for _, p := range c.members {
		p.terminate()
	}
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

// shake moves leaders and kills brokers, one at a time, until ctx ends.
func (r *rig) shake(ctx context.Context, cluster *kafkatest.Cluster, groups []*rig, done *tally) {
	topics := []string{r.input(), "__consumer_offsets", "__transaction_state"}
	for _, group := range groups {
		topics = append(topics, group.settings().CheckpointTopic, group.settings().OutputTopic)
	}
	for turn := int(*chaosSeed); sleep(ctx, 8*time.Second); turn++ {
		if r.moveLeaders(topics) {
			done.add("move every leader")
		}
		if !sleep(ctx, 4*time.Second) {
			return
		}
		require.NoError(r, cluster.Kill(turn%3))
		done.add("kill a broker")
		time.Sleep(5 * time.Second)
		require.NoError(r, cluster.Restart(r.Context(), turn%3))
		r.await("the replicas", func() bool { return r.replicated(topics) })
	}
}

func (r *rig) describe(topics []string) []kmsg.MetadataResponseTopic {
	var request kmsg.MetadataRequest
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(r.Context(), r.client)
	if err != nil {
		return nil
	}
	return response.Topics
}

func (r *rig) replicated(topics []string) bool {
	described := r.describe(topics)
	return described != nil && !slices.ContainsFunc(described, func(topic kmsg.MetadataResponseTopic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < 3 })
	})
}

// moveLeaders makes each partition prefer the broker after its leader, and reports whether any moved.
func (r *rig) moveLeaders(topics []string) bool {
	reassign := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	for _, topic := range r.describe(topics) {
		moves := kmsg.AlterPartitionAssignmentsRequestTopic{Topic: *topic.Topic}
		for _, p := range topic.Partitions {
			moves.Partitions = append(moves.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{
				Partition: p.Partition, Replicas: []int32{(p.Leader + 1) % 3, (p.Leader + 2) % 3, (p.Leader + 3) % 3},
			})
		}
		reassign.Topics = append(reassign.Topics, moves)
	}
	if _, err := reassign.RequestWith(r.Context(), r.client); err != nil {
		return false
	}
	elected, err := kmsg.NewPtrElectLeadersRequest().RequestWith(r.Context(), r.client)
	return err == nil && slices.ContainsFunc(elected.Topics, func(topic kmsg.ElectLeadersResponseTopic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p kmsg.ElectLeadersResponseTopicPartition) bool { return p.ErrorCode == 0 })
	})
}

// compactedAway returns the share of the checkpoint topic's offsets that hold no committed record.
func (r *rig) compactedAway() float64 {
	topic, offsets := r.settings().CheckpointTopic, int64(0)
	for _, end := range r.ends(topic) {
		offsets += end
	}
	return 1 - float64(len(r.read(topic)))/float64(offsets)
}
