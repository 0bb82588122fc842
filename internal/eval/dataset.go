package eval

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"

	"escalier/schemas"
)

// batchRows is the number of rows that a Dataset yields at once.
const batchRows = 512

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

// Plane returns a dataset of labelled points, given as x, y, x, y and so on.
func Plane(values []float64, labels []string) *Dataset {
	data := &Dataset{Features: []string{"x", "y"}}
	for i, label := range labels {
		data.Rows = append(data.Rows, Row{Label: label, Readings: []Reading{{Time: schemas.NoTime, Values: values[2*i:][:2]}}})
	}
	return data
}

// Load reads a source to its end.
func Load(ctx context.Context, source Source) (*Dataset, error) {
	data := &Dataset{Features: source.Features()}
	labels, sensors := map[string]string{}, map[string][]byte{}
	err := read(ctx, source, func(batch *schemas.Batch) error {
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
		return nil
	})
	return data, err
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

// Source returns a reader of the rows.
func (d *Dataset) Source() Source { return &cursor{data: d} }

// A cursor's last batch held the rows from one index to another.
type cursor struct {
	data     *Dataset
	from, to int
}

func (c *cursor) Features() []string      { return c.data.Features }
func (c *cursor) Label(record int) []byte { return []byte(c.data.Rows[c.from+record].Label) }

func (c *cursor) Next(batch *schemas.Batch) error {
	batch.Reset()
	if c.from, c.to = c.to, min(c.to+batchRows, len(c.data.Rows)); c.from == c.to {
		return io.EOF
	}
	for _, row := range c.data.Rows[c.from:c.to] {
		batch.Records = append(batch.Records, schemas.Record{Readings: int32(len(row.Readings)), Rejection: row.Rejection})
		for _, reading := range row.Readings {
			batch.Sensors, batch.Times = append(batch.Sensors, reading.Sensor), append(batch.Times, reading.Time)
			batch.Values = append(batch.Values, reading.Values...)
		}
	}
	return nil
}
