// Package eval runs labelled readings through the pipeline and scores the clusters against the labels.
package eval

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"escalier/schemas"
)

// A Source yields labelled records, as a files.Reader does.
type Source interface {
	Features() []string
	Next(*schemas.Batch) error
	Label(record int) []byte
}

// A Dataset is a labelled stream, held in memory so that it can be shuffled and run again.
type Dataset struct {
	Features []string
	Rows     []Row
}

// A Row is one record.
type Row struct {
	// Label is empty if the class is not known.
	Label    string
	Readings []Reading
	// Rejection says why the row could not be read, or is nil.
	Rejection *schemas.Rejection
}

// A Reading is as in schemas.Batch.
type Reading struct {
	Sensor []byte
	Time   int64
	Values []float64
}

// Load reads a source to its end.
func Load(ctx context.Context, source Source) (*Dataset, error) {
	data := &Dataset{Features: source.Features()}
	labels, sensors := map[string]string{}, map[string][]byte{}
	var batch schemas.Batch
	for ctx.Err() == nil {
		if err := source.Next(&batch); errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
		readings := make([]Reading, 0, len(batch.Times))
		for values := range slices.Chunk(slices.Clone(batch.Values), len(data.Features)) {
			i := len(readings)
			readings = append(readings, Reading{intern(sensors, batch.Sensors[i]), batch.Times[i], values})
		}
		for i, record := range batch.Records {
			row := Row{Readings: readings[:record.Readings], Rejection: record.Rejection}
			if record.Rejection == nil {
				row.Label = intern(labels, source.Label(i))
			}
			data.Rows, readings = append(data.Rows, row), readings[record.Readings:]
		}
	}
	return nil, context.Cause(ctx)
}

// intern returns a lasting copy of text, the same one every time.
func intern[T string | []byte](known map[string]T, text []byte) T {
	kept, ok := known[string(text)]
	if !ok {
		kept = T(slices.Clone(text))
		known[string(text)] = kept
	}
	return kept
}

// Shuffled returns the rows in an order that the seed decides. Their times, which would then run
// back and forth, are dropped.
func (d *Dataset) Shuffled(seed uint64) *Dataset {
	rows := slices.Clone(d.Rows)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for i := range rows {
		rows[i].Readings = slices.Clone(rows[i].Readings)
		for r := range rows[i].Readings {
			rows[i].Readings[r].Time = schemas.NoTime
		}
	}
	return &Dataset{d.Features, rows}
}

// fill replaces the batch with the rows from one index to another. Each one's index is its offset.
func (d *Dataset) fill(batch *schemas.Batch, from, to int) {
	batch.Reset()
	for i, row := range d.Rows[from:to] {
		batch.Records = append(batch.Records, schemas.Record{Offset: int64(from + i), Readings: int32(len(row.Readings)), Rejection: row.Rejection})
		for _, reading := range row.Readings {
			batch.Sensors, batch.Times = append(batch.Sensors, reading.Sensor), append(batch.Times, reading.Time)
			batch.Values = append(batch.Values, reading.Values...)
		}
	}
}
