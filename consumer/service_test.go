package consumer

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/internal/kafkatest"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

var scopes = []string{"topic", "partition", "key"}

// undisturbed returns what a new group makes of the rig's input in one run.
func (r *rig) undisturbed() map[string][]string {
	fresh := r.with("group=" + kafkatest.Name("undisturbed"))
	require.NoError(r, fresh.runToEnd())
	return byModel(r, fresh.events())
}

func TestEachRecordIsCountedOnceAndARestartChangesNothing(t *testing.T) {
	for scope, models := range map[string]int{"topic": 1, "partition": 3, "key": 12} {
		t.Run(scope, func(t *testing.T) {
			r := onBus(t, 3, "scope="+scope)
			r.produce(3333)
			first := r.start()
			r.awaitRecords(3333, first)
			first.stop()
			r.produce(3400)
			require.NoError(t, r.runToEnd())
			require.NoError(t, r.runToEnd())

			events := r.events()
			assert.Equal(t, 6733, counted(events))
			assert.True(t, slices.ContainsFunc(events, func(e schemas.Event) bool { return e.Type == schemas.ClusterAppeared }))
			assert.Len(t, byModel(t, events), models)
			assert.Equal(t, r.undisturbed(), byModel(t, events))
			assert.NotContains(t, r.logs.String(), "level=WARN")
		})
	}
}

func TestAFailureAtEachStepOfACommitChangesNothing(t *testing.T) {
	for _, step := range []kmsg.Key{kmsg.AddPartitionsToTxn, kmsg.Produce, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn} {
		t.Run(step.Name(), func(t *testing.T) {
			t.Parallel()
			cluster := embedded(t)
			r := newRig(t, cluster.ListenAddrs(), 2, "commit-interval=1ms")
			r.produce(9000)
			want := r.undisturbed()
			var failures atomic.Int32
			cluster.ControlKey(step.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				failures.Add(1)
				return nil, kerr.NetworkException, true // hangs up, once
			})
			require.NoError(t, r.runToEnd())
			assert.EqualValues(t, 1, failures.Load())
			assert.Equal(t, want, byModel(t, r.events()))
		})
	}
}

func TestMaxWaitClosesAWindowThatAnIdlePartitionDoesNotHoldUp(t *testing.T) {
	r := onBus(t, 3, "max-wait=100ms", "output-format=json")
	service := r.start()
	r.await("readiness", func() bool { return service.Status().Ready() })
	r.produce(7, func(record *kgo.Record) { record.Partition = 1 })
	r.await("the window", func() bool { return counted(r.events()) == 7 })

	service.Inspect(func(_ int32, p *pipeline.Pipeline) { assert.Equal(t, []string{r.input()}, p.Models()) })
	service.stop()
}

func TestEventsAreKeyedCloudEventsAndAssignmentsCoverEachReading(t *testing.T) {
	r := onBus(t, 2, "output-format=json", "assignments-topic=assignments")
	r.produce(250)
	require.NoError(t, r.runToEnd())

	events := r.events()
	for i, record := range r.read(r.settings().OutputTopic) {
		assert.Equal(t, r.input(), string(record.Key))
		assert.Subset(t, headersOf(record), map[string]string{
			"ce_specversion": "1.0", "ce_id": events[i].ID, "ce_type": events[i].Type, "content-type": "application/json",
		})
	}
	assignments := r.read("assignments")
	require.Len(t, assignments, 250)
	for _, record := range assignments {
		assert.Contains(t, string(record.Value), fmt.Sprintf(`"partition":%d,`, record.Partition))
		assert.Contains(t, string(record.Value), fmt.Sprintf(`"sensor":%q`, record.Key))
	}
}

func TestTheObserverHearsOfEveryWindowAndCommit(t *testing.T) {
	r := onBus(t, 1)
	r.produce(3, garble)
	r.produce(247)
	var windows, records, rejected atomic.Int64
	options := r.options()
	options.Observer = Observer{
		Window: func(int32, *pipeline.Closed, time.Duration) { windows.Add(1) },
		Commit: func(c Commit) {
			records.Add(int64(c.Records))
			for _, count := range c.Rejected {
				rejected.Add(int64(count))
			}
		},
	}
	require.NoError(t, Run(t.Context(), r.with("until-end=true").settings(), options))
	assert.Equal(t, []int64{3, 250, 3}, []int64{windows.Load(), records.Load(), rejected.Load()})
}

func TestAbortedInputIsNotRead(t *testing.T) {
	r := onBus(t, 1)
	producer, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.TransactionalID("sensors"))
	require.NoError(t, err)
	defer producer.Close()
	for n, outcome := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		require.NoError(t, producer.BeginTransaction())
		require.NoError(t, producer.ProduceSync(t.Context(), r.reading(n)).FirstErr())
		require.NoError(t, producer.EndTransaction(t.Context(), outcome))
	}
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 2, counted(r.events()))
	assert.Equal(t, r.ends(r.input()), r.stored()[0].Manifest.Next)
}

func TestAnEmptyTopicEndsAnUntilEndRunAndAMissingOneFailsIt(t *testing.T) {
	r := onBus(t, 2)
	require.NoError(t, r.runToEnd())
	assert.Empty(t, r.events())
	assert.ErrorContains(t, r.with("input-topic=redings").runToEnd(), "redings: no such topic")
}

func TestTheServiceWaitsForItsInputTopic(t *testing.T) {
	r := onBus(t, 1).with("input-topic=later")
	service := r.start()
	r.await("the warning", func() bool { return strings.Contains(service.Status().Problem, "no such topic") })
	r.createTopic("later", 1)
	r.produce(100)
	r.awaitRecords(100, service)
}

func TestTopicsThatWouldLoseDataAreRefused(t *testing.T) {
	r := onBus(t, 1)
	r.createTopic("deleting", 1, "cleanup.policy=compact,delete")
	assert.ErrorContains(t, r.with("checkpoint-topic=deleting").runToEnd(), "set cleanup.policy=compact")
	assert.ErrorContains(t, r.with("output-topic=deleting").runToEnd(), "set cleanup.policy=delete")
	assert.ErrorContains(t, r.with("assignments-topic="+r.input()).runToEnd(), "assignments-topic")
}

func TestFromLatestIsPinnedAtTheFirstStart(t *testing.T) {
	r := onBus(t, 2, "from=latest")
	r.produce(50)
	require.NoError(t, r.runToEnd())
	r.produce(30)
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 30, counted(r.events()))
}

func TestDeploymentsThatShareTopicsDoNotCorruptEachOther(t *testing.T) {
	a := onBus(t, 2, "checkpoint-topic=checkpoints", "output-topic=events")
	sameInput := a.with("group=other", "granularity=1", "output-topic=other-events")
	sameGroup := a.with("input-topic=plant")
	sameGroup.createTopic("plant", 2)
	for round := 1; round <= 2; round++ {
		a.produce(1050)
		sameGroup.produce(550)
		members := []*running{a.start(), sameInput.start(), sameGroup.start()}
		for i, records := range []int{1050, 1050, 550} {
			a.awaitRecords(round*records, members[i])
		}
		for _, member := range members {
			member.stop()
		}
	}
	for _, r := range []*rig{a, sameInput, sameGroup} {
		got := byModel(t, r.events())[r.input()]
		assert.Equal(t, r.with("output-topic=" + kafkatest.Name("events")).undisturbed()[r.input()], got)
	}
}
