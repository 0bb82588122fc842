//go:build integration

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"escalier/consumer/events"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	recordsPerSecond = 10_000
	defaultWindow    = 1000
	// The first windows pass while the service joins its group, and are not timed.
	untimedWindows, timedWindows = 30, 300
)

// latency times each window from when its last reading was due to be sent, so that a stalled
// producer hides nothing, until a read-committed subscriber has its window.closed.
func (b *bench) latency() string {
	const windows = untimedWindows + timedWindows
	d := deploy(topic{"paced", windows * defaultWindow})
	for _, name := range []string{d.name, d.events()} {
		must(b.kafka().Ensure(b.ctx, wire.TopicSpec{Name: name, Partitions: 1}))
	}
	subscription := must(events.Subscribe(b.ctx, b.kafka().bus, d.events(), events.Options{}))
	defer subscription.Close()
	service := b.start(b.serve(d)...)

	const period = time.Second * defaultWindow / recordsPerSecond
	ctx, cancel := context.WithTimeoutCause(b.ctx, 2*windows*period, errors.New("the service did not keep up"))
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	group.Go(func() error { return attempt(func() { b.pace(ctx, d.topic, began) }) })
	var delays []time.Duration
	group.Go(func() error {
		for len(delays) < windows {
			deliveries, err := subscription.Poll(ctx)
			if err != nil {
				return errors.Join(err, context.Cause(ctx))
			}
			for _, event := range deliveries {
				if event.Type == schemas.WindowClosed {
					delays = append(delays, time.Since(began.Add(time.Duration(event.Window)*period)))
				}
			}
		}
		return nil
	})
	err := group.Wait()
	used := service.stop()
	check(err)

	delays = slices.Sorted(slices.Values(delays[untimedWindows:]))
	percentile := func(p int) string { return figure(delays[(p*len(delays)+99)/100-1].Seconds()*1000) + " ms" }
	t := newTable(0, "Median", "p99", "Worst", "Share of a core", "Peak memory")
	t.row(percentile(50), percentile(99), percentile(100), fmt.Sprintf("%.1f%%", 100*used.cpu/used.wall), mebibytes(used.memory))
	return t.String()
}

// pace sends each batch of a topic's readings when its last one is due.
func (b *bench) pace(ctx context.Context, t topic, began time.Time) {
	source := blobs{records: t.records, features: 4, clusters: 5, sensors: 50}.source()
	encoder, producer := schemas.NewReadingEncoder(source.Features()), must(b.kafka().NewProducer(ctx))
	var batch schemas.Batch
	for source.Next(&batch) == nil {
		time.Sleep(time.Until(began.Add(time.Second * time.Duration(source.sent) / recordsPerSecond)))
		for i, sensor := range batch.Sensors {
			value := encoder.Append(nil, sensor, batch.Times[i], batch.Values[i*source.features:][:source.features])
			producer.Add(t.name, &record.Message{Key: sensor, Value: value})
		}
		check(producer.Flush(ctx))
	}
}
