// Package replay publishes readings to a topic, in our Avro schema and keyed by sensor.
package replay

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"escalier/config"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	// A flush takes a request per partition, so it waits for partitionBytes of each, within bounds.
	// The upper one keeps batches small on many partitions, where a consumer holds a few of each.
	partitionBytes, minFlushBytes, maxFlushBytes = 128 << 10, 1 << 20, 4 << 20
	// linger is how long readings may wait in the producer for a slow source.
	linger = 100 * time.Millisecond
)

// A Source gives readings a batch at a time, as a file's reader does.
type Source interface {
	Features() []string
	// Next replaces the batch's content. It returns io.EOF at the end.
	Next(*schemas.Batch) error
	// Text is the original of a rejected record in the last batch.
	Text(record int) []byte
}

// Totals counts what was published.
type Totals struct {
	Readings int64
	// Unreadable rows are published as they stand, so that the service counts and keeps them.
	Unreadable int64
}

type publisher struct {
	producer   *wire.Producer
	topic      string
	partitions int
	partition  func(key []byte) int32
	encoder    *schemas.ReadingEncoder
	features   int
	pacer      pacer
	stamper    stamper
	value      []byte
	totals     Totals
}

// Publish sends all of a source to a topic, which it creates if need be. Each reading is stored once.
func Publish(ctx context.Context, client *wire.Client, name string, source Source, settings config.Replay) (Totals, error) {
	topic, err := client.Ensure(ctx, wire.TopicSpec{Name: name, Partitions: settings.Partitions})
	if err != nil {
		return Totals{}, err
	}
	if settings.Partitions > 1 && topic.Partitions != settings.Partitions {
		slog.Warn("the topic exists, and keeps its partitions", "topic", name, "partitions", topic.Partitions)
	}
	producer, err := client.NewProducer(ctx)
	if err != nil {
		return Totals{}, err
	}
	p := &publisher{
		producer: producer, topic: name, partitions: topic.Partitions, partition: wire.Partitioner(topic.Partitions),
		encoder: schemas.NewReadingEncoder(source.Features()), features: len(source.Features()),
		pacer: pacer{speed: float64(settings.Speed)}, stamper: stamper{ordered: topic.Partitions > 1},
	}
	var batch schemas.Batch
	for err == nil {
		if err = p.read(ctx, source, &batch); err == nil {
			err = p.publish(ctx, source, &batch)
		}
	}
	if flushed := producer.Flush(ctx); errors.Is(err, io.EOF) {
		err = flushed
	}
	return p.totals, err
}

// read flushes meanwhile if the source, standard input perhaps, keeps us waiting.
func (p *publisher) read(ctx context.Context, source Source, batch *schemas.Batch) error {
	flushed := make(chan error, 1)
	timer := time.AfterFunc(linger, func() { flushed <- p.producer.Flush(ctx) })
	err := source.Next(batch)
	if !timer.Stop() {
		if err := <-flushed; err != nil {
			return err
		}
		p.stamper.resume()
	}
	return err
}

func (p *publisher) publish(ctx context.Context, source Source, batch *schemas.Batch) error {
	reading := 0
	for i, row := range batch.Records {
		if row.Rejection != nil {
			p.add(row.Key, source.Text(i))
			if p.totals.Unreadable++; p.totals.Unreadable == 1 {
				slog.Warn("publishing unreadable rows as they are, for the dead-letter topic", "first", row.Offset, "cause", row.Rejection.Detail)
			}
		}
		for range row.Readings {
			if err := p.awaitTurn(ctx, batch.Times[reading]); err != nil {
				return err
			}
			values := batch.Values[reading*p.features:][:p.features]
			p.value = p.encoder.Append(p.value[:0], batch.Sensors[reading], batch.Times[reading], values)
			p.add(batch.Sensors[reading], p.value)
			p.totals.Readings++
			reading++
		}
	}
	if p.producer.Buffered() < min(max(p.partitions*partitionBytes, minFlushBytes), maxFlushBytes) && p.stamper.age() < linger {
		return ctx.Err()
	}
	defer p.stamper.resume()
	return p.producer.Send(ctx)
}

func (p *publisher) add(key, value []byte) {
	m := record.Message{Timestamp: p.stamper.next(), Value: value}
	if len(key) > 0 {
		m.Key = key
	}
	switch {
	case p.partitions == 1:
	case m.Key != nil:
		m.Partition = p.partition(key)
	default:
		m.Partition = int32(p.stamper.count / runLength % int64(p.partitions))
	}
	p.producer.Add(p.topic, &m)
}

// awaitTurn sleeps until a reading is due, after sending those before it.
func (p *publisher) awaitTurn(ctx context.Context, micros int64) error {
	if p.pacer.speed == 0 {
		return nil
	}
	due, err := p.pacer.due(micros, time.Now())
	if err != nil || time.Until(due) < minPause {
		return err
	}
	if err := p.producer.Flush(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(due)):
		p.stamper.resume()
		return nil
	}
}
