package schemas

import (
	_ "embed" // The schemas are part of the binary.
	"encoding/binary"
	"fmt"

	"github.com/linkedin/goavro/v2"
)

// The Avro schemas, as their .avsc files hold them. Their times are plain longs: goavro and Apache
// Avro give a schema with a logical type different fingerprints, so one would refuse our messages.
var (
	//go:embed reading.avsc
	ReadingSchema string
	//go:embed event.avsc
	EventSchema string
	//go:embed assignment.avsc
	AssignmentSchema string
)

var (
	readingCodec    = mustCodec(ReadingSchema)
	eventCodec      = mustCodec(EventSchema)
	assignmentCodec = mustCodec(AssignmentSchema)
)

func mustCodec(schema string) *goavro.Codec {
	codec, err := goavro.NewCodec(schema)
	if err != nil {
		panic(fmt.Sprintf("schemas: %v", err))
	}
	return codec
}

// A Framing is what stands before an Avro value in a message and names its schema.
type Framing []byte

// The single-object framings of our schemas, which need no registry.
var (
	ReadingFraming    = singleObject(readingCodec)
	EventFraming      = singleObject(eventCodec)
	AssignmentFraming = singleObject(assignmentCodec)
)

func singleObject(codec *goavro.Codec) Framing {
	return binary.LittleEndian.AppendUint64([]byte{0xC3, 0x01}, codec.Rabin)
}

// ConfluentFraming names a schema by its id in a Schema Registry.
func ConfluentFraming(schemaID int) Framing {
	return binary.BigEndian.AppendUint32([]byte{0}, uint32(schemaID))
}

// Readings and assignments come by the million, so they are written directly with the helpers
// below; goavro checks them in the tests. Go's varint is Avro's zigzag long.

const (
	nullBranch  = 0
	valueBranch = 2
)

func appendText[Text string | []byte](dst []byte, text Text) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func appendOptionalLong(dst []byte, value, null int64) []byte {
	if value == null {
		return append(dst, nullBranch)
	}
	return binary.AppendVarint(append(dst, valueBranch), value)
}
