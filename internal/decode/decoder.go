package decode

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/valyala/fastjson"

	"escalier/internal/avro"
	"escalier/internal/record"
	"escalier/internal/scalar"
	"escalier/schemas"
)

// A Decoder appends records to batches. It is not safe for concurrent use.
type Decoder struct {
	format   *Format
	features []string
	times    scalar.Times
	notation scalar.Notation
	// configured follows the settings. Our own schema and SenML say for themselves what is what.
	configured, own, senml *layout
	columns                []*field
	// ownKeys and plan serve the two short cuts, and are nil where those do not apply.
	ownKeys [][]byte
	plan    rowPlan
	// survey is set while features are being chosen.
	survey *survey

	// The record in hand.
	message *record.Message
	layout  *layout
	drafts  []draft
	draft   *draft
	fault   *schemas.Rejection
	scratch []byte
	label   []byte

	// kept is the unused end of the memory that holds the batches' sensor ids.
	kept   []byte
	avro   avro.Reader
	json   fastjson.Parser
	writer writer
}

// Decoder returns a decoder whose readings have these features, in this order.
func (f *Format) Decoder(features []string) *Decoder { return f.newDecoder(features, nil) }

func (f *Format) newDecoder(features []string, survey *survey) *Decoder {
	d := &Decoder{format: f, features: slices.Clone(features), times: f.times, notation: scalar.Point, survey: survey}
	d.configured = newLayout(f.input, f.file.Label, d)
	d.own = newLayout(ownSettings(f.input), f.file.Label, d)
	d.own.declared = true
	d.senml = newLayout(senmlSettings(f.input), f.file.Label, d)
	if survey == nil {
		d.ownKeys = f.ownKeys(features)
	}
	if table := f.file.Table; table != nil {
		d.notation = table.Notation
		for _, name := range table.Columns {
			d.columns = append(d.columns, d.configured.column(name))
		}
		if survey == nil {
			d.plan = d.planRows()
		}
	}
	return d
}

// Append adds one Record to the batch, with its readings or the reason why it has none. The batch
// may point into the message. On an error, which is ErrUnavailable, it adds nothing.
func (d *Decoder) Append(ctx context.Context, b *schemas.Batch, m *record.Message) error {
	if d.ownKeys != nil && d.appendOwn(b, m) || d.plan != nil && d.appendPlainRow(b, m) {
		return nil
	}
	d.message, d.fault, d.scratch, d.label = m, nil, d.scratch[:0], nil
	before := len(b.Times)
	if d.configured.admits(m) {
		if err := d.walk(ctx, m.Value); err != nil {
			var rejection *schemas.Rejection
			if !errors.As(err, &rejection) {
				return err
			}
			d.fault = rejection
		}
		if d.fault == nil {
			d.fault = d.emit(b)
		}
	}
	if d.fault != nil {
		b.Sensors, b.Times, b.Values = b.Sensors[:before], b.Times[:before], b.Values[:before*len(d.features)]
	}
	b.Records = append(b.Records, schemas.Record{
		Partition: m.Partition, Offset: m.Offset, Key: m.Key, Readings: int32(len(b.Times) - before), Rejection: d.fault,
	})
	return nil
}

// Label returns the label of the last record, which is valid until the next.
func (d *Decoder) Label() []byte { return d.label }

// walk fills the drafts from the record's fields.
func (d *Decoder) walk(ctx context.Context, data []byte) error {
	f := d.format
	switch format := f.input.InputFormat; {
	case f.file.Table != nil:
		return d.walkRow(data)
	case len(data) > MaxRecordSize:
		return reject(TooLarge, "the record has %d bytes, and the limit is %d", len(data), MaxRecordSize)
	case len(data) == 0:
		return reject(NoValues, "the record is empty")
	case format == "json" || format == "senml" || format == "influx":
	case format == "avro" || format == "confluent" || f.schema != nil || isSingleObject(data) || isConfluent(data):
		return d.walkAvro(ctx, data)
	}
	return d.walkText(data)
}

func (d *Decoder) walkText(data []byte) error {
	// Producers in .NET may send a byte-order mark, and those in C a string's terminator.
	text := bytes.TrimSpace(bytes.TrimSuffix(bytes.TrimPrefix(data, []byte("\ufeff")), []byte{0}))
	switch format := d.format.input.InputFormat; {
	case len(text) == 0:
		return reject(NoValues, "the record is empty")
	case format == "influx":
		return d.walkLines(text)
	case text[0] == '{' || text[0] == '[' || format == "json" || format == "senml":
		return d.walkJSON(text)
	case isLineProtocol(text):
		return d.walkLines(text)
	case d.walkJSON(text) == nil: // A lone number, as MQTT devices publish.
		return nil
	}
	return reject(Malformed, "%.60q is not JSON, line protocol or framed Avro (bare Avro needs --schema)", data)
}

// hold copies text, to keep it for as long as the record is in hand.
func (d *Decoder) hold(text []byte) []byte {
	d.scratch = append(d.scratch, text...)
	return d.scratch[len(d.scratch)-len(text):]
}

// keep copies a sensor id for a batch. Ids share blocks of memory that are never reused.
func (d *Decoder) keep(id []byte) []byte {
	if len(d.kept) <= len(id) {
		d.kept = make([]byte, 32*schemas.MaxSensorLength)
	}
	kept := d.kept[:len(id):len(id)]
	d.kept = d.kept[copy(kept, id):]
	return kept
}
