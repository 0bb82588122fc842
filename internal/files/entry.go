package files

import (
	"encoding/binary"
	"math"
	"slices"

	"escalier/schemas"
)

// An entry is a record packed for sorting. Its header holds its time (8 bytes), size (4), count of
// readings (2) and row (6). Then come its note, and each reading or the reason for its rejection.
const entryHeader = 20

// rejected stands in a header for the count of readings.
const rejected = math.MaxUint16

var le = binary.LittleEndian

func entryTime(entry []byte) int64 { return int64(le.Uint64(entry)) }
func entrySize(entry []byte) int   { return int(le.Uint32(entry[8:])) }

func firstEntry(entries []byte) []byte { return entries[:entrySize(entries)] }

// appendEntry packs a record whose readings begin at first in the batch.
func (s *sorter) appendEntry(dst []byte, b *schemas.Batch, record *schemas.Record, first int, note []byte) []byte {
	start, count := len(dst), uint64(record.Readings)
	dst = appendText(slices.Grow(dst, entryHeader)[:start+entryHeader], note)
	if r := record.Rejection; r != nil {
		dst, count = appendText(appendText(dst, r.Reason), r.Detail), rejected
	}
	for i := first; i < first+int(record.Readings); i++ {
		dst = appendText(binary.AppendUvarint(dst, uint64(b.Times[i]-s.time)), b.Sensors[i])
		for _, x := range b.Values[i*s.features:][:s.features] {
			dst = le.AppendUint64(dst, math.Float64bits(x))
		}
	}
	header := dst[start:][:entryHeader]
	le.PutUint64(header, uint64(s.time))
	le.PutUint32(header[8:], uint32(len(dst)-start))
	le.PutUint64(header[12:], count|uint64(record.Offset)<<16)
	return dst
}

// readEntry adds the record to the batch and returns its note.
func (s *sorter) readEntry(b *schemas.Batch, entry []byte) (note []byte) {
	time, word := entryTime(entry), le.Uint64(entry[12:])
	record := schemas.Record{Offset: int64(word >> 16), Readings: int32(uint16(word))}
	note, rest := cutText(entry[entryHeader:])
	if record.Readings == rejected {
		reason, rest := cutText(rest)
		detail, _ := cutText(rest)
		record.Readings, record.Rejection = 0, &schemas.Rejection{Reason: string(reason), Detail: string(detail)}
	}
	for range record.Readings {
		offset, size := binary.Uvarint(rest)
		var sensor []byte
		sensor, rest = cutText(rest[size:])
		s.sensors = append(s.sensors, sensor...)
		b.Sensors = append(b.Sensors, s.sensors[len(s.sensors)-len(sensor):])
		b.Times = append(b.Times, time+int64(offset))
		values := b.Values
		for range s.features {
			values, rest = append(values, math.Float64frombits(le.Uint64(rest))), rest[8:]
		}
		b.Values = values
	}
	b.Records = append(b.Records, record)
	return note
}

func appendText[Text string | []byte](dst []byte, text Text) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func cutText(data []byte) (text, rest []byte) {
	size, n := binary.Uvarint(data)
	return data[n:][:size], data[n+int(size):]
}
