package decode

import (
	"context"
	"encoding/binary"

	"github.com/linkedin/goavro/v2"

	"escalier/internal/avro"
)

// The sizes of the two headers: a marker, then a fingerprint or a schema id.
const (
	singleObjectHeader = 2 + 8
	confluentHeader    = 1 + 4
)

func isSingleObject(data []byte) bool {
	return len(data) >= singleObjectHeader && data[0] == 0xC3 && data[1] == 0x01
}

func isConfluent(data []byte) bool { return len(data) >= confluentHeader && data[0] == 0 }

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
		fingerprint := binary.LittleEndian.Uint64(data[2:])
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
		return d.walkRegistered(ctx, binary.BigEndian.Uint32(data[1:]), data[confluentHeader:])
	case f.schema != nil:
		return d.walkDatum(f.schema, data[confluentHeader:])
	}
	return reject(UnknownSchema, "Confluent framing with the schema id %d: set --schema-registry", binary.BigEndian.Uint32(data[1:]))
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
