// Package files reads files of readings into batches: tables, JSON, line protocol, ARFF and Avro
// containers, gzipped or not, in time order.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/record"
	"escalier/schemas"
)

// A batch ends at whichever of these it reaches first.
const (
	batchRecords = 512
	batchValues  = 64 << 10
	batchText    = 1 << 20
)

// notes holds, for each record of a batch, its label or the text of its rejected row.
type notes struct {
	text []byte
	ends []int
}

func (n *notes) reset() { n.text, n.ends = n.text[:0], append(n.ends[:0], 0) }

func (n *notes) add(text []byte) {
	n.text = append(n.text, text...)
	n.ends = append(n.ends, len(n.text))
}

func (n *notes) at(i int) []byte { return n.text[n.ends[i]:n.ends[i+1]] }

func (n *notes) hasRoom(b *schemas.Batch) bool {
	return len(b.Records) < batchRecords && len(b.Values) < batchValues && len(n.text) < batchText
}

// A Reader yields one Record for each data row of a file.
type Reader struct {
	source   *source
	rows     *rows
	table    *decode.Table
	features []string
	decoder  *decode.Decoder
	message  record.Message
	notes    notes
	// sorter is nil if the rows come in the file's order.
	sorter   *sorter
	progress func(done, total int64)
}

// Open works out how to read the file at path, which is - for standard input, and logs that.
// progress may be nil; its total is 0 if the size is not known.
func Open(path string, input config.Input, file config.File, progress func(done, total int64)) (*Reader, error) {
	source, err := openSource(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{source: source, message: record.Message{Timestamp: -1}, progress: progress}
	if err := r.prepare(input, file); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", source.name, err), source.Close())
	}
	return r, nil
}

func (r *Reader) prepare(input config.Input, file config.File) error {
	input.Registry = ""
	layout, findsTime := decode.File{Label: file.Label}, input.Time == ""
	var err error
	if r.rows, err = recognise(r.source, &input, file, &layout); err != nil {
		return err
	}
	format, choice, err := r.open(input, layout)
	if err == nil && findsTime && choice.Clock != "" {
		input.Time = choice.Clock
		format, choice, err = r.open(input, layout)
	}
	if err != nil {
		return err
	}
	choice.Log()
	r.table, r.features, r.decoder = layout.Table, choice.Features, format.Decoder(choice.Features)
	if file.Order != "file" && choice.Time != "" {
		r.sorter = &sorter{features: len(r.features), runSize: runSize}
	}
	return nil
}

func (r *Reader) open(input config.Input, layout decode.File) (*decode.Format, decode.Choice, error) {
	format, err := decode.OpenFile(input, layout)
	if err != nil {
		return nil, decode.Choice{}, err
	}
	choice, err := r.choose(format)
	return format, choice, err
}

// choose takes the features from the first rows, or from all that can be held if those leave doubt.
func (r *Reader) choose(format *decode.Format) (choice decode.Choice, err error) {
	for _, size := range []int{decode.SampleSize, allAhead} {
		rows, readErr := r.rows.peek(size)
		if readErr != nil {
			return choice, readErr
		}
		if len(rows) == 0 {
			return choice, errNoRows
		}
		sample := make([]record.Message, len(rows))
		for i, row := range rows {
			sample[i] = record.Message{Timestamp: -1, Value: row}
		}
		choice, err = format.Choose(context.Background(), sample)
		if err == nil && len(rows) == 1 && isByColumns(choice.Features) {
			return choice, errors.New("the file is one JSON value with a list for each column: save it with an object for each reading")
		}
		if err == nil && !choice.Unsettled {
			break
		}
	}
	return choice, err
}

// isByColumns tells the features that a whole series gives when it is taken for one reading.
func isByColumns(features []string) bool {
	return slices.ContainsFunc(features, func(name string) bool { return strings.HasSuffix(name, ".10") })
}

// Features names the values of each reading.
func (r *Reader) Features() []string { return r.features }

// Next replaces the batch with the next records, or returns io.EOF and leaves it empty. A record's
// Offset is its data row and its Key its sensor. The batch is valid until the next call.
func (r *Reader) Next(b *schemas.Batch) error {
	read := r.readInFileOrder
	if r.sorter != nil {
		read = r.readInTimeOrder
	}
	if err := read(b); err != nil {
		if errors.Is(err, io.EOF) {
			return io.EOF
		}
		return fmt.Errorf("%s: %w", r.source.name, err)
	}
	first := 0
	for i := range b.Records {
		if record := &b.Records[i]; record.Readings > 0 {
			record.Key, first = b.Sensors[first], first+int(record.Readings)
		}
	}
	return nil
}

// Label returns the label of the i-th record of the last batch, unless it was rejected.
func (r *Reader) Label(i int) []byte { return r.notes.at(i) }

// Text returns the row of the i-th record of the last batch, if it was rejected.
func (r *Reader) Text(i int) []byte { return r.notes.at(i) }

func (r *Reader) readInFileOrder(b *schemas.Batch) error {
	b.Reset()
	r.notes.reset()
	defer r.report()
	for r.notes.hasRoom(b) {
		row, err := r.rows.next()
		if err != nil && len(b.Records) > 0 {
			return nil // The error comes again at the next call.
		}
		if err != nil {
			return err
		}
		r.message.Offset++
		r.message.Value = row
		if err := r.decoder.Append(context.Background(), b, &r.message); err != nil {
			return err
		}
		if b.Records[len(b.Records)-1].Rejection == nil {
			row = r.decoder.Label()
		} else if r.table != nil && isOtherHeader(r.table, row) {
			return fmt.Errorf("row %d is a header with other columns, or in another order: read the parts apart", r.message.Offset)
		}
		r.notes.add(row)
	}
	return nil
}

func (r *Reader) readInTimeOrder(b *schemas.Batch) error {
	for r.sorter.merge == nil {
		err := r.readInFileOrder(b)
		if errors.Is(err, io.EOF) {
			err = r.sorter.finish()
		} else if err == nil {
			err = r.sorter.add(b, &r.notes)
		}
		if err != nil {
			return err
		}
	}
	defer r.report()
	return r.sorter.next(b, &r.notes)
}

// report counts sorting as the first half of the work.
func (r *Reader) report() {
	done, total := r.source.progress()
	switch {
	case r.progress == nil:
	case r.sorter == nil:
		r.progress(done, total)
	case r.sorter.merge == nil:
		r.progress(done/2, total)
	default:
		r.progress(done/2+int64(float64(done-done/2)*float64(r.sorter.yielded)/float64(r.message.Offset)), done)
	}
}

// Close releases the file and the space that sorting took.
func (r *Reader) Close() error {
	if r.sorter != nil {
		return errors.Join(r.source.Close(), r.sorter.close())
	}
	return r.source.Close()
}
