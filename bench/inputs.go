//go:build integration

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/record"
	"escalier/internal/replay"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A topic holds so many readings.
type topic struct {
	name    string
	records int
}

// rate is in records per CPU-second.
func (t topic) rate(used usage) float64 { return float64(t.records) / used.cpu }

// topic makes a topic the first time that it is asked for. fill returns its number of records.
func (b *bench) topic(name string, fill func(name string) int) topic {
	b.once(name, func() { b.topics[name] = topic{name, fill(name)} })
	return b.topics[name]
}

// unpacked returns the path of an uncompressed copy of a data file.
func (b *bench) unpacked(file string) string {
	path := filepath.Join(b.scratch, strings.TrimSuffix(filepath.Base(file), ".gz"))
	b.once(path, func() { b.run("sh", "-c", `gzip -dc "$0" > "$1"`, filepath.Join(b.data, file), path) })
	return path
}

func (b *bench) intelLog() string { return b.unpacked("intel/data.txt.gz") }

func (b *bench) openIntel() *files.Reader {
	defaults := must(config.New(nil))
	return must(files.Open(b.intelLog(), defaults.Input, defaults.File, nil))
}

func (b *bench) publish(name string, source replay.Source, partitions int) int {
	return int(must(replay.Publish(b.ctx, b.kafka().Client, name, source, config.Replay{Partitions: partitions})).Readings)
}

// intel is the Intel log as replay publishes it.
func (b *bench) intel(partitions int) topic {
	return b.topic(fmt.Sprint("intel-", partitions), func(name string) int {
		reader := b.openIntel()
		defer reader.Close()
		return b.publish(name, reader, partitions)
	})
}

// intelJSON is the Intel log as flat JSON objects.
func (b *bench) intelJSON() topic {
	return b.topic("intel-json", func(name string) (records int) {
		reader := b.openIntel()
		defer reader.Close()
		must(b.kafka().Ensure(b.ctx, wire.TopicSpec{Name: name, Partitions: 1}))
		producer := must(b.kafka().NewProducer(b.ctx))
		var batch schemas.Batch
		var object []byte
		for err := reader.Next(&batch); !errors.Is(err, io.EOF); err = reader.Next(&batch) {
			check(err)
			for i, sensor := range batch.Sensors {
				object = appendJSON(object[:0], reader.Features(), &batch, i)
				producer.Add(name, &record.Message{Key: sensor, Value: object})
			}
			records += len(batch.Sensors)
			check(producer.Flush(b.ctx))
		}
		return records
	})
}

func appendJSON(dst []byte, features []string, batch *schemas.Batch, reading int) []byte {
	dst = fmt.Appendf(dst, `{"sensor":"%s","time":%d`, batch.Sensors[reading], batch.Times[reading]/1000)
	for f, name := range features {
		if value := batch.Values[reading*len(features)+f]; !math.IsNaN(value) {
			dst = fmt.Appendf(dst, `,"%s":%g`, name, value)
		}
	}
	return append(dst, '}')
}

// blobs describes a synthetic stream: Gaussian clusters of deviation 1 with centres anywhere in a
// cube of side 100, from sensors that report in turn, once a second each.
type blobs struct{ records, features, clusters, sensors int }

func (b *bench) blobs(shape blobs) topic {
	name := fmt.Sprintf("blobs-%d-%d-%d-%d", shape.records, shape.features, shape.clusters, shape.sensors)
	return b.topic(name, func(name string) int { return b.publish(name, shape.source(), 1) })
}

// A blobSource is a replay.Source.
type blobSource struct {
	blobs
	random  *rand.Rand
	centers []float64
	sent    int
}

// blobBatch is the number of readings that Next yields.
const blobBatch = 100

func (shape blobs) source() *blobSource {
	s := &blobSource{blobs: shape, random: rand.New(rand.NewPCG(1, 1))}
	for range shape.clusters * shape.features {
		s.centers = append(s.centers, 100*s.random.Float64())
	}
	return s
}

func (s *blobSource) Features() (names []string) {
	for f := range s.features {
		names = append(names, fmt.Sprintf("x%03d", f))
	}
	return names
}

func (*blobSource) Text(int) []byte { return nil }

func (s *blobSource) Next(batch *schemas.Batch) error {
	batch.Reset()
	if s.sent == s.records {
		return io.EOF
	}
	for end := min(s.sent+blobBatch, s.records); s.sent < end; s.sent++ {
		const start, second = 1_700_000_000_000_000, 1_000_000
		sensor := s.sent % s.sensors
		batch.Records = append(batch.Records, schemas.Record{Readings: 1})
		batch.Sensors = append(batch.Sensors, []byte(strconv.Itoa(sensor)))
		batch.Times = append(batch.Times, int64(start+s.sent*second/s.sensors))
		for _, center := range s.centers[sensor%s.clusters*s.features:][:s.features] {
			batch.Values = append(batch.Values, center+s.random.NormFloat64())
		}
	}
	return nil
}
