package decode

import (
	"context"
	byteorder "encoding/binary"
	"math"

	"github.com/linkedin/goavro/v2"

	"escalier/config"
	"escalier/internal/avro"
)

// The sizes of the two headers: a marker, then a fingerprint or a schema id.
const (
	singleObjectHeader = 2 + 8
	confluentHeader    = 1 + 4
)

// ownSchemaName is the name of schemas.ReadingSchema.
const ownSchemaName = "escalier.Reading"

func isSingleObject(data []byte) bool {
	return len(data) >= singleObjectHeader && data[0] == 0xC3 && data[1] == 0x01
}

func isConfluent(data []byte) bool { return len(data) >= confluentHeader && data[0] == 0 }

// ownSettings ignores the paths in the settings, which describe what replay read and not what it wrote.
func ownSettings(input config.Input) config.Input {
	return config.Input{ID: "sensor", Time: "time", Readings: "values", Filter: input.Filter}
}

// addSchema makes a schema known by its fingerprint, and by the one that producers built on goavro write.
func (f *Format) addSchema(text string) (*avro.Schema, error) {
	schema, err := avro.Parse(text)
	if err != nil {
		return nil, err
	}
	f.fingerprints[schema.Fingerprint()] = schema
	if codec, err := goavro.NewCodec(text); err == nil {
		f.fingerprints[codec.Rabin] = schema
	}
	return schema, nil
}

// walkAvro finds the writer's schema by the record's framing.
func (d *Decoder) walkAvro(ctx context.Context, data []byte) error {
	f := d.format
	if isSingleObject(data) && f.file.Schema == "" {
		fingerprint := byteorder.LittleEndian.Uint64(data[2:])
		if schema := f.fingerprints[fingerprint]; schema != nil {
			return d.walkDatum(schema, data[singleObjectHeader:])
		}
		if f.schema == nil {
			return reject(UnknownSchema, "single-object Avro with the fingerprint %016x: give its schema with --schema", fingerprint)
		}
	}
	switch {
	case f.schema != nil && f.input.InputFormat != "confluent":
		return d.walkDatum(f.schema, data)
	case !isConfluent(data):
		return reject(Malformed, "%.20q has no Avro header (bare Avro needs --schema)", data)
	case f.registry != nil:
		return d.walkRegistered(ctx, byteorder.BigEndian.Uint32(data[1:]), data[confluentHeader:])
	case f.schema != nil:
		return d.walkDatum(f.schema, data[confluentHeader:])
	}
	return reject(UnknownSchema, "Confluent framing with the schema id %d: set --schema-registry", byteorder.BigEndian.Uint32(data[1:]))
}

func (d *Decoder) walkDatum(schema *avro.Schema, data []byte) error {
	layout := d.configured
	if schema.Name == ownSchemaName {
		layout = d.own
	}
	root := d.begin(layout)
	if schema.Kind < avro.Record {
		root = layout.column("value")
	}
	d.avro.Reset(data)
	d.project(schema, root, 0)
	if err := d.avro.Err(); err != nil {
		return reject(Malformed, "not Avro of the schema %s: %v", schema.Name, err)
	}
	if left := len(d.avro.Rest()); left > 0 {
		return reject(Malformed, "not Avro of the schema %s: %d bytes are left over (is the schema or the framing another?)", schema.Name, left)
	}
	return nil
}

// project reads a value of the schema s into the field f, and skips what has no use.
func (d *Decoder) project(s *avro.Schema, f *field, depth int) {
	r := &d.avro
	if !f.wanted {
		r.Skip(s, depth)
		return
	}
	declared := s
	if s.Kind == avro.Union {
		s = r.Branch(s)
	}
	var v value
	switch s.Kind {
	case avro.Record, avro.Map:
		if f.holder && d.enter() {
			d.projectObject(s, d.layout.item(f), depth)
			d.leave()
		} else {
			d.projectObject(s, f, depth)
		}
		return
	case avro.Array:
		d.projectArray(s.Members[0], f, depth)
		return
	case avro.Null:
		v = nullOf(declared)
	case avro.Double:
		v = floatValue(r.Double())
	case avro.Float:
		v = floatValue(float64(r.Float()))
	case avro.Long:
		v = logicalInteger(s.Logical, r.Long())
	case avro.Int:
		v = logicalInteger(s.Logical, r.Int())
	case avro.Boolean:
		v = integerValue(boolean, r.Boolean())
	case avro.String:
		v = value{kind: text, text: r.Bytes()}
	case avro.Enum:
		v = value{kind: tag, text: r.Symbol(s)}
	case avro.Bytes:
		v = logicalBytes(s, r.Bytes())
	case avro.Fixed:
		v = logicalBytes(s, r.Fixed(s.Size))
	}
	d.set(f, &v)
}

func (d *Decoder) projectObject(s *avro.Schema, f *field, depth int) {
	r := &d.avro
	var child *field
	if s.Kind == avro.Record {
		for i, member := range r.Fields(s, depth) {
			child = d.layout.child(f, child, s.Names[i])
			d.project(member, child, depth+1)
		}
		return
	}
	for n := r.Block(depth); n > 0; n = r.Block(depth) {
		for ; n > 0 && r.Err() == nil; n-- {
			child = d.layout.child(f, child, r.Bytes())
			d.project(s.Members[0], child, depth+1)
		}
	}
}

func (d *Decoder) projectArray(items *avro.Schema, f *field, depth int) {
	r, i := &d.avro, 0
	for n := r.Block(depth); n > 0; n = r.Block(depth) {
		for ; n > 0 && r.Err() == nil; n, i = n-1, i+1 {
			s := items
			if s.Kind == avro.Union {
				s = r.Branch(s)
			}
			switch {
			case f.lists && (s.Kind == avro.Record || s.Kind == avro.Map) && d.enter():
				d.projectObject(s, d.layout.item(f), depth+1)
				d.leave()
			case i < maxElements:
				d.project(s, d.layout.element(f, i), depth+1)
			default:
				r.Skip(s, depth+1)
			}
		}
	}
}

// nullOf notes in a null's bits that its schema allows a measurement there.
func nullOf(declared *avro.Schema) value {
	for _, branch := range declared.Members {
		if branch.Kind == avro.Double || branch.Kind == avro.Float {
			return value{kind: null, bits: 1}
		}
	}
	return value{kind: null}
}

func logicalInteger(logical string, n int64) value {
	const day = 86400e6
	switch logical {
	case "":
	case "timestamp-micros":
		return integerValue(epochMicros, n)
	case "timestamp-millis":
		return integerValue(epochMillis, n)
	case "timestamp-nanos":
		return integerValue(epochMicros, n/1e3)
	case "local-timestamp-millis":
		return integerValue(localMicros, saturate(n, 1e3))
	case "local-timestamp-micros":
		return integerValue(localMicros, n)
	case "local-timestamp-nanos":
		return integerValue(localMicros, n/1e3)
	case "date":
		return integerValue(localMicros, saturate(n, day))
	}
	return integerValue(integer, n)
}

// saturate multiplies without wrapping round into the range of real times.
func saturate(n, factor int64) int64 {
	limit := math.MaxInt64 / 2 / factor
	return min(max(n, -limit), limit) * factor
}

func logicalBytes(s *avro.Schema, data []byte) value {
	if s.Logical != "decimal" || len(data) == 0 {
		return value{kind: binary, text: data}
	}
	unscaled := float64(int8(data[0])) // Big-endian two's complement.
	for _, c := range data[1:] {
		unscaled = unscaled*256 + float64(c)
	}
	return floatValue(unscaled / math.Pow10(s.Scale))
}
