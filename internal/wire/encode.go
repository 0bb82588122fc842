package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go/compress"

	"escalier/internal/record"
)

// draftBytes is the size at which we start another batch. It is well under a broker's default limit.
const draftBytes = 512 << 10

// A draft is a record batch that is being filled.
type draft struct {
	// bytes begins with room for the header.
	bytes              batch
	count              int32
	firstTime, maxTime int64
	compressed         bool
}

var draftPool = sync.Pool{New: func() any { return new(draft) }}

func newDraft() *draft {
	d := draftPool.Get().(*draft)
	*d = draft{bytes: slices.Grow(d.bytes[:0], atRecords)[:atRecords]}
	return d
}

func (d *draft) hasRoom(m *record.Message, limit int) bool {
	return d.count == 0 || len(d.bytes)+len(m.Key)+len(m.Value)+len(m.Headers) <= limit
}

// add appends a record and returns its size.
func (d *draft) add(m *record.Message, timestamp int64) int {
	if d.count == 0 {
		d.firstTime, d.maxTime = timestamp, timestamp
	}
	d.maxTime = max(d.maxTime, timestamp)
	timeDelta, offsetDelta, headers := timestamp-d.firstTime, int64(d.count), int64(0)
	if len(m.Headers) > 0 {
		headers = int64(m.Headers.Len())
	}
	length := 1 + varintSize(timeDelta) + varintSize(offsetDelta) + fieldSize(m.Key) + fieldSize(m.Value) + varintSize(headers) + len(m.Headers)
	b := append(binary.AppendVarint(d.bytes, int64(length)), 0)
	b = binary.AppendVarint(binary.AppendVarint(b, timeDelta), offsetDelta)
	b = record.AppendField(record.AppendField(b, m.Key), m.Value)
	b = append(binary.AppendVarint(b, headers), m.Headers...)
	size := len(b) - len(d.bytes)
	d.bytes = b
	d.count++
	return size
}

func varintSize(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)|1) + 6) / 7 }
func fieldSize(b []byte) int { return varintSize(int64(len(b))) + len(b) }

// halves deals the records into two drafts.
func (d *draft) halves() [2]*draft {
	halves := [2]*draft{newDraft(), newDraft()}
	var m record.Message
	body := d.bytes[atRecords:]
	for i := range d.count {
		body = body[parseRecord(&m, body):]
		halves[2*i/d.count].add(&m, d.firstTime+m.Timestamp)
	}
	return halves
}

// seal fills in the header.
func (d *draft) seal(by identity, sequence int32) batch {
	b, attributes := d.bytes, uint16(0)
	if d.compressed {
		b, attributes = zstdEncoder().EncodeAll(b[atRecords:], make([]byte, atRecords)), uint16(compress.Zstd)
	}
	if by.transactionalID != "" {
		attributes |= transactionalBit
	}
	order := binary.BigEndian
	order.PutUint64(b, 0)
	order.PutUint32(b[atLength:], uint32(len(b)-atLeaderEpoch))
	order.PutUint32(b[atLeaderEpoch:], ^uint32(0))
	b[atMagic] = magic
	order.PutUint16(b[atAttributes:], attributes)
	order.PutUint32(b[atLastOffsetDelta:], uint32(d.count-1))
	order.PutUint64(b[atFirstTimestamp:], uint64(d.firstTime))
	order.PutUint64(b[atMaxTimestamp:], uint64(d.maxTime))
	order.PutUint64(b[atProducer:], uint64(by.id))
	order.PutUint16(b[atProducerEpoch:], uint16(by.epoch))
	order.PutUint32(b[atSequence:], uint32(sequence))
	order.PutUint32(b[atCount:], uint32(d.count))
	order.PutUint32(b[atChecksum:], b.checksum())
	return b
}
