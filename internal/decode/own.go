package decode

import (
	"encoding/binary"
	"math"

	"escalier/config"
	"escalier/internal/record"
	"escalier/internal/scalar"
	"escalier/schemas"
)

// ownSchemaName is the name of schemas.ReadingSchema.
const ownSchemaName = "escalier.Reading"

// ownSettings ignores the paths in the settings, which describe what replay read and not what it wrote.
func ownSettings(input config.Input) config.Input {
	return config.Input{ID: "sensor", Time: "time", Readings: "values", Filter: input.Filter}
}

// ownKeys compiles the features for appendOwn, unless the settings ask for more than it does.
func (f *Format) ownKeys(features []string) (keys [][]byte) {
	format := f.input.InputFormat
	if format != "" && format != "auto" && format != "avro" || len(f.input.Filter)+len(f.input.Missing) > 0 || f.file != (File{}) {
		return nil
	}
	keys = [][]byte{binary.AppendVarint(nil, int64(len(features)))}
	for i, feature := range features {
		keys[i] = append(binary.AppendVarint(keys[i], int64(len(feature))), feature...)
		keys = append(keys, nil)
	}
	return keys[:len(features)]
}

// The encodings of the branches of a union with null.
const nullBranch, valueBranch = 0, 2

// appendOwn is a short cut for the messages that replay writes: our own schema, with exactly the
// features. At anything else it adds nothing and reports false, and the general way decides.
func (d *Decoder) appendOwn(b *schemas.Batch, m *record.Message) bool {
	data := m.Value
	if len(data) <= singleObjectHeader || [singleObjectHeader]byte(data) != [singleObjectHeader]byte(schemas.ReadingFraming) {
		return false
	}
	// A length below 64 takes one byte, and is even.
	length, data := data[singleObjectHeader], data[singleObjectHeader+1:]
	if length&0x81 != 0 || len(data) <= int(length/2) {
		return false
	}
	sensor, branch, data := data[:length/2], data[length/2], data[length/2+1:]
	time := schemas.NoTime
	if branch != nullBranch {
		var size int
		if time, size = binary.Varint(data); branch != valueBranch || size <= 0 || !scalar.InRange(time) {
			return false
		}
		data = data[size:]
	}
	values, ok := d.appendOwnValues(b.Values, data)
	if !ok || !isASCII(sensor) {
		return false
	}
	b.Sensors, b.Times, b.Values = append(b.Sensors, sensor), append(b.Times, time), values
	b.Records = append(b.Records, schemas.Record{Partition: m.Partition, Offset: m.Offset, Key: m.Key, Readings: 1})
	return true
}

func (d *Decoder) appendOwnValues(values []float64, data []byte) (_ []float64, ok bool) {
	for _, key := range d.ownKeys {
		if len(data) <= len(key) || string(data[:len(key)]) != string(key) {
			return nil, false
		}
		switch data = data[len(key):]; {
		case data[0] == valueBranch && len(data) > 8:
			x := math.Float64frombits(binary.LittleEndian.Uint64(data[1:]))
			if x-x != 0 {
				return nil, false
			}
			values, data, ok = append(values, x), data[9:], true
		case data[0] == nullBranch:
			values, data = append(values, math.NaN()), data[1:]
		default:
			return nil, false
		}
	}
	return values, ok && len(data) == 1 && data[0] == 0
}
