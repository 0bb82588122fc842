package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"unsafe"

	"escalier/internal/record"
)

// Limits on a fetched batch. Kafka's own default is 1 MiB, after compression.
const (
	// MaxBatchBytes bounds a batch both before and after decompression.
	MaxBatchBytes = 32 << 20
	// MaxBatchRecords bounds the records in a batch.
	MaxBatchRecords = 500_000
)

// Where the fields of a record batch begin (message format 2).
const (
	atLength          = 8
	atLeaderEpoch     = 12
	atMagic           = 16
	atChecksum        = 17
	atAttributes      = 21
	atLastOffsetDelta = 23
	atFirstTimestamp  = 27
	atMaxTimestamp    = 35
	atProducer        = 43
	atProducerEpoch   = 51
	atSequence        = 53
	atCount           = 57
	atRecords         = 61
)

// A batch's attributes.
const (
	codecBits        = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

const (
	magic        = 2
	messageBytes = int(unsafe.Sizeof(record.Message{}))
	// minRecordBytes is a byte for each of a record's seven fields.
	minRecordBytes = 7
)

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	errMalformed = errors.New("its records are malformed")
	errTooLarge  = fmt.Errorf("it holds more than the limit of %d MiB", MaxBatchBytes>>20)
)

// A batch is one whole record batch, header included.
type batch []byte

func (b batch) int32(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b batch) int64(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }
func (b batch) attributes() uint16 { return binary.BigEndian.Uint16(b[atAttributes:]) }
func (b batch) checksum() uint32   { return crc32.Checksum(b[atAttributes:], castagnoli) }

// lastOffset holds even when compaction has removed the batch's last records, or all of them.
func (b batch) lastOffset() int64 { return b.int64(0) + int64(b.int32(atLastOffsetDelta)) }

// cutBatch returns the first batch, checked, or nil if the reply's size limit cut it short.
func cutBatch(raw []byte) (batch, error) {
	if len(raw) <= atMagic {
		return nil, nil
	}
	size := atLeaderEpoch + int64(batch(raw).int32(atLength))
	switch {
	case raw[atMagic] != magic:
		return nil, fmt.Errorf("it has message format %d; only format 2 (Kafka 0.11 and later) is read", raw[atMagic])
	case size < atRecords:
		return nil, errMalformed
	case size > int64(len(raw)):
		return nil, nil
	}
	b := batch(raw[:size])
	if b.checksum() != uint32(b.int32(atChecksum)) {
		return nil, errors.New("its checksum is wrong")
	}
	if first := b.int64(0); first < 0 || b.lastOffset() < first || b.lastOffset() == math.MaxInt64 {
		return nil, errMalformed
	}
	return b, nil
}

func (r *Records) unpackedBytes() int { return r.inflated + len(r.Messages)*messageBytes }

// unpack turns raw into Messages and moves Next, a whole batch at a time, until the budget is spent.
func (r *Records) unpack(budget int) error {
	slices.SortFunc(r.aborted, func(a, b abortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	aborting := map[int64]bool{}
	for r.unpackedBytes() < budget {
		b, err := cutBatch(r.raw[r.consumed:])
		if err != nil {
			return fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		if b == nil {
			break
		}
		if err := r.unpackBatch(b, aborting); err != nil {
			return &BadBatchError{r.Partition, b.lastOffset() + 1, fmt.Errorf("%w: %w", ErrCorrupt, err)}
		}
		r.Next = max(r.Next, b.lastOffset()+1)
		r.consumed += len(b)
	}
	return nil
}

// unpackBatch appends a batch's records unless they were aborted. aborting holds the producers
// whose aborted transaction has begun, and whose marker is still to come.
func (r *Records) unpackBatch(b batch, aborting map[int64]bool) error {
	for len(r.aborted) > 0 && r.aborted[0].FirstOffset <= b.lastOffset() {
		aborting[r.aborted[0].Producer] = true
		r.aborted = r.aborted[1:]
	}
	attributes, producer := b.attributes(), b.int64(atProducer)
	switch {
	case b.int32(atCount) == 0:
	case attributes&controlBit != 0:
		markers, err := appendMessages(nil, b, b[atRecords:], r.Partition, 0)
		if err == nil && isAbortMarker(markers[0].Key) {
			delete(aborting, producer)
		}
		return err
	case attributes&transactionalBit == 0 || !aborting[producer]:
		body, err := r.decompress(attributes&codecBits, b[atRecords:])
		if err != nil {
			return err
		}
		messages, err := appendMessages(r.Messages, b, body, r.Partition, r.Next)
		if err != nil {
			return err
		}
		r.Messages = messages
	}
	return nil
}

// isAbortMarker reads a control record's key: a version, then a type.
func isAbortMarker(key []byte) bool { return len(key) >= 4 && binary.BigEndian.Uint16(key[2:]) == 0 }

// appendMessages parses the records of b, which body holds uncompressed, and keeps those from an offset on.
func appendMessages(messages []record.Message, b batch, body []byte, partition int32, from int64) ([]record.Message, error) {
	count := int(b.int32(atCount))
	if count < 0 || count > len(body)/minRecordBytes {
		return nil, errMalformed
	}
	if count > MaxBatchRecords {
		return nil, fmt.Errorf("it holds more than the limit of %d records", MaxBatchRecords)
	}
	firstOffset, firstTime := b.int64(0), b.int64(atFirstTimestamp)
	brokerTime, lastDelta, previous := b.attributes()&logAppendTimeBit != 0, int64(b.int32(atLastOffsetDelta)), int64(-1)
	n := len(messages)
	messages = slices.Grow(messages, count)[:n+count]
	for range count {
		m := &messages[n]
		size := parseRecord(m, body)
		if size < 0 || m.Offset <= previous || m.Offset > lastDelta {
			return nil, errMalformed
		}
		body, previous = body[size:], m.Offset
		m.Partition = partition
		m.Offset += firstOffset
		if m.Timestamp += firstTime; brokerTime {
			m.Timestamp = b.int64(atMaxTimestamp)
		}
		if m.Offset >= from {
			n++
		}
	}
	if len(body) > 0 {
		return nil, errMalformed
	}
	return messages[:n], nil
}

// parseRecord fills m from the record at the start of b, with offset and timestamp relative to
// the batch. It returns the record's size, or -1 if it is malformed.
func parseRecord(m *record.Message, b []byte) int {
	length, at := varint(b, 0)
	if at < 0 || length < 1 || length > int64(len(b)-at) {
		return -1
	}
	b = b[: at+int(length) : at+int(length)]
	m.Timestamp, at = varint(b, at+1) // One byte of unused attributes comes first.
	m.Offset, at = varint(b, at)
	m.Key, at = field(b, at)
	m.Value, at = field(b, at)
	if _, at = varint(b, at); at < 0 { // The count of headers, which fill the rest.
		return -1
	}
	if m.Headers = nil; at < len(b) {
		m.Headers = b[at:]
	}
	return len(b)
}

// varint reads a zigzag integer at b[at:] and returns where it ends. Failure gives -1, and so
// does reading at -1: a caller need check only its last read.
func varint(b []byte, at int) (int64, int) {
	var u uint64
	for shift := uint(0); uint(at) < uint(len(b)) && shift < 64; shift += 7 {
		c := b[at]
		at++
		if u |= uint64(c&0x7f) << (shift & 63); c < 0x80 {
			return int64(u>>1) ^ -int64(u&1), at
		}
	}
	return 0, -1
}

// field reads a key or a value, in the manner of varint.
func field(b []byte, at int) ([]byte, int) {
	length, at := varint(b, at)
	switch {
	case at < 0 || length > int64(len(b)-at):
		return nil, -1
	case length < 0:
		return nil, at
	}
	end := at + int(length)
	return b[at:end:end], end
}
