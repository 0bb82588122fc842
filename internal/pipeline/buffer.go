package pipeline

import (
	"cmp"
	"slices"

	"escalier/schemas"
)

// A row is what is known of a reading beside its values.
type row struct {
	time, offset int64
	partition    int32
	sensor       int32
	// records counts the input records that this reading accounts for: several if it was joined,
	// none if an earlier reading came from the same record.
	records int32
}

// A buffer holds readings in the order of their arrival.
type buffer struct {
	rows   []row
	values []float64
}

func (b *buffer) len() int { return len(b.rows) }

// push adds a reading. Memory does not grow past the expected number of rows until they are there.
func (b *buffer) push(r row, values []float64, expected int) {
	if n := len(b.rows); n == cap(b.rows) && n < expected {
		size := min(2*n+4, expected)
		b.rows = append(make([]row, 0, size), b.rows...)
		b.values = append(make([]float64, 0, size*len(values)), b.values...)
	}
	b.rows = append(b.rows, r)
	b.values = append(b.values, values...)
}

// moveAll appends every reading to another buffer.
func (b *buffer) moveAll(to *buffer) {
	if to.len() == 0 {
		*b, *to = *to, *b
		return
	}
	to.rows, to.values = append(to.rows, b.rows...), append(to.values, b.values...)
	b.keepLast(0)
}

// move removes the readings whose time is chosen, and appends them to another buffer unless it is nil.
func (b *buffer) move(to *buffer, chosen func(time int64) bool) {
	rows, values := b.rows, b.values
	width := len(values) / max(len(rows), 1)
	b.keepLast(0)
	for i, r := range rows {
		if reading := values[i*width : (i+1)*width]; !chosen(r.time) {
			b.push(r, reading, 0)
		} else if to != nil {
			to.push(r, reading, 0)
		}
	}
}

// keepLast drops all but the newest n readings.
func (b *buffer) keepLast(n int) {
	if drop := b.len() - n; drop > 0 {
		width := len(b.values) / b.len()
		b.rows = b.rows[:copy(b.rows, b.rows[drop:])]
		b.values = b.values[:copy(b.values, b.values[drop*width:])]
	}
}

// A tally counts input records and bounds their offsets.
type tally struct {
	records, rejected int64
	offsets           []schemas.OffsetRange
}

func (t *tally) empty() bool { return t.records+t.rejected == 0 }

// cover widens the offset ranges, which are kept in the order of their partitions.
func (t *tally) cover(partition int32, first, last int64) {
	at, found := slices.BinarySearchFunc(t.offsets, partition, func(r schemas.OffsetRange, p int32) int {
		return cmp.Compare(r.Partition, p)
	})
	if !found {
		t.offsets = slices.Insert(t.offsets, at, schemas.OffsetRange{Partition: partition, First: first, Last: last})
	}
	r := &t.offsets[at]
	r.First, r.Last = min(r.First, first), max(r.Last, last)
}

// addRows counts the records behind the readings, a run of one partition at a time.
func (t *tally) addRows(rows []row) {
	for i := 0; i < len(rows); {
		partition, first, last := rows[i].partition, rows[i].offset, rows[i].offset
		for ; i < len(rows) && rows[i].partition == partition; i++ {
			t.records += int64(rows[i].records)
			first, last = min(first, rows[i].offset), max(last, rows[i].offset)
		}
		t.cover(partition, first, last)
	}
}
