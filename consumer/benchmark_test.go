//go:build integration && unix

package consumer

import (
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/internal/kafkatest"
	"escalier/internal/pipeline"
	"escalier/internal/wire"
	"escalier/schemas"
)

// atDefaults undoes the settings that make the tests quick.
var atDefaults = []string{"window=1000", "max-wait=30s", "session-timeout=10s"}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkBacklog takes the Intel log from Kafka to Kafka. The CPU time leaves out the broker's.
func BenchmarkBacklog(b *testing.B) {
	source := newRig(b, kafkatest.Shared(b), 4, atDefaults...)
	source.replayIntel()
	defer source.deleteTopic(source.input())
	for _, settings := range [][]string{
		{"window=10000"}, {"window=1000"}, {"window=10000", "scope=partition"}, {"scope=key"},
		{"window=10000", "assignments-topic=" + source.input() + "-assignments"},
	} {
		b.Run(fmt.Sprintf("%.30s", fmt.Sprint(settings)), func(b *testing.B) {
			var records atomic.Int64
			options := source.options()
			options.Observer.Commit = func(c Commit) { records.Add(int64(c.Records)) }
			began := cpuTime(b)
			for b.Loop() {
				r := source.with(settings...).with("until-end=true", "group="+kafkatest.Name("backlog"))
				require.NoError(b, Run(b.Context(), r.settings(), options))
			}
			b.ReportMetric(float64(records.Load())/(cpuTime(b)-began).Seconds(), "records/cpu-s")
		})
	}
}

// BenchmarkLatency sends 10,000 records a second, and times each window from the sending of its last
// reading to its event's arrival at a read-committed consumer.
func BenchmarkLatency(b *testing.B) {
	const window, burst, warmUp = 1000, 100, 50
	r := newRig(b, kafkatest.Shared(b), 1, atDefaults...)
	r.start().awaitTasks(1)
	consumer, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.ConsumeTopics(r.settings().OutputTopic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	require.NoError(b, err)
	defer consumer.Close()
	producer, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.ManualFlushing())
	require.NoError(b, err)
	defer producer.Close()

	sent := make(chan time.Time, warmUp+b.N)
	go func() {
		defer close(sent)
		for n, ticks := 0, time.Tick(10*time.Millisecond); n < (warmUp+b.N)*window; <-ticks {
			for end := n + burst; n < end; n++ {
				producer.Produce(b.Context(), r.reading(n), nil)
			}
			if n%window == 0 {
				sent <- time.Now()
			}
			if producer.Flush(b.Context()) != nil {
				return
			}
		}
	}()
	var delays []time.Duration
	for len(delays) < warmUp+b.N {
		for _, record := range consumer.PollFetches(b.Context()).Records() {
			if headersOf(record)["ce_type"] == schemas.WindowClosed {
				delays = append(delays, time.Since(<-sent))
			}
		}
	}
	delays = slices.Sorted(slices.Values(delays[warmUp:]))
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkHandover times how long after a signal to a task's owner the standby first commits.
func BenchmarkHandover(b *testing.B) {
	brokers := kafkatest.Shared(b)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		b.Run(signal.String(), func(b *testing.B) {
			r := newRig(b, brokers, 4, atDefaults...).with("window=100")
			defer r.flow(&tally{})()
			c := newCrew(r, 2, false)
			for b.Loop() {
				b.StopTimer()
				time.Sleep(3 * time.Second) // for the standby to join
				owner := c.busy(nil)
				b.StartTimer()
				owner.signal(signal)
				c.busy(owner)
				c.replace(owner)
			}
		})
	}
}

// BenchmarkRestore times a task's fence and restore after 100,000 commits that the broker has not
// compacted, and reports what a commit writes.
func BenchmarkRestore(b *testing.B) {
	const commits, window, perTransaction = 100_000, 20, 500
	r := newRig(b, kafkatest.Shared(b), 1, fmt.Sprint("window=", window))
	r.createTopic(r.settings().CheckpointTopic, 1, "cleanup.policy=compact", "min.compaction.lag.ms=86400000")
	defer r.deleteTopic(r.settings().CheckpointTopic)
	d := &r.state().deployment
	transactor, stored, err := d.seize(b.Context(), 0)
	require.NoError(b, err)
	units, writer := stored.Open()
	at := schemas.Manifest{Scope: "topic", Algorithm: "escalier", Features: []string{"humidity", "temperature"}}
	p, err := d.newPipeline(0, &at, units, func(*pipeline.Closed) error { return nil })
	require.NoError(b, err)
	written := 0
	for commit := range commits {
		require.NoError(b, p.Add(batchOf(commit*window, window), time.Now()))
		size, err := writer.Save(at, p.Changes(), transactor.Add)
		require.NoError(b, err)
		if written += size; commit%perTransaction == perTransaction-1 {
			require.NoError(b, transactor.Commit(b.Context(), wire.Progress{}))
		}
	}
	for b.Loop() {
		_, stored, err := d.seize(b.Context(), 0)
		require.NoError(b, err)
		manifest, err := stored.Verify()
		require.NoError(b, err)
		units, _ := stored.Open()
		_, err = d.newPipeline(0, manifest, units, nil)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(written)/commits, "B/commit")
}

// batchOf returns readings as they would be decoded.
func batchOf(first, count int) *schemas.Batch {
	var batch schemas.Batch
	for n := first; n < first+count; n++ {
		sensor, at, values := measurement(n)
		batch.Records = append(batch.Records, schemas.Record{Offset: int64(n), Readings: 1})
		batch.Sensors, batch.Times = append(batch.Sensors, sensor), append(batch.Times, at.UnixMicro())
		batch.Values = append(batch.Values, values...)
	}
	return &batch
}
