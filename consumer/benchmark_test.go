//go:build integration && unix

package consumer

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/internal/kafkatest"
	"escalier/internal/pipeline"
	"escalier/internal/wire"
	"escalier/schemas"
)

// BenchmarkHandover times how long after a signal to a task's owner the standby first commits.
func BenchmarkHandover(b *testing.B) {
	brokers := kafkatest.Shared(b)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		b.Run(signal.String(), func(b *testing.B) {
			r := newRig(b, brokers, 4, "session-timeout=10s") // the default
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
