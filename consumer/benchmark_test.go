//go:build integration && unix

package consumer

import (
	"fmt"
	"iter"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/checkpoint"
	"escalier/internal/files"
	"escalier/internal/kafkatest"
	"escalier/internal/pipeline"
	"escalier/internal/record"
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
// compacted.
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
	for commit := range commits {
		require.NoError(b, p.Add(batchOf(commit*window, window), time.Now()))
		_, err := writer.Save(at, p.Changes(), transactor.Add)
		require.NoError(b, err)
		if commit%perTransaction == perTransaction-1 {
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
}

// BenchmarkCheckpointBytes reports what a commit after each window writes, over the second day of the
// Intel log. At the log's own pace, max-wait cuts windows of about 60 readings, or of one per key.
func BenchmarkCheckpointBytes(b *testing.B) {
	const day = 90_000
	for _, c := range [][2]string{{"topic", "1000"}, {"topic", "60"}, {"key", "1"}} {
		b.Run("scope="+c[0]+"/window="+c[1], func(b *testing.B) {
			settings, err := config.New(map[string]string{"scope": c[0], "window": c[1]})
			require.NoError(b, err)
			log, d := openIntel(b, settings), newDeployment(settings, nil)
			at, closed := schemas.Manifest{Features: log.Features()}, false
			units, writer := checkpoint.New(d.location(0)).Open()
			p, err := d.newPipeline(0, &at, units, func(*pipeline.Closed) error { closed = true; return nil })
			require.NoError(b, err)
			var commits, written float64
			for one := range firstRecords(b, log, 2*day) {
				require.NoError(b, p.Add(one, time.Time{}))
				if at.Records++; closed {
					size, err := writer.Save(at, p.Changes(), func(string, *record.Message) {})
					require.NoError(b, err)
					if closed = false; at.Records > day {
						commits, written = commits+1, written+float64(size)
					}
				}
			}
			b.ReportMetric(written/commits/1024, "KiB/commit")
			b.ReportMetric(written/(1<<20), "MiB/day")
			b.ReportMetric(float64(writer.Size())/1024, "KiB")
		})
	}
}

// firstRecords yields a file's first records, each as a batch of its own.
func firstRecords(b *testing.B, file *files.Reader, count int) iter.Seq[*schemas.Batch] {
	return func(yield func(*schemas.Batch) bool) {
		var batch schemas.Batch
		for width := len(file.Features()); ; {
			require.NoError(b, file.Next(&batch))
			for i, from := 0, 0; i < len(batch.Records); i++ {
				to := from + int(batch.Records[i].Readings)
				one := schemas.Batch{Records: batch.Records[i : i+1], Sensors: batch.Sensors[from:to], Times: batch.Times[from:to], Values: batch.Values[from*width : to*width]}
				if from, count = to, count-1; !yield(&one) || count == 0 {
					return
				}
			}
		}
	}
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
