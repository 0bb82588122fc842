package schemas

import (
	"encoding/binary"
	"math"
)

// A ReadingEncoder writes readings in ReadingSchema, with single-object framing.
type ReadingEncoder struct {
	keys [][]byte
}

// NewReadingEncoder returns an encoder for readings with these features.
func NewReadingEncoder(features []string) *ReadingEncoder {
	keys := make([][]byte, len(features))
	for i, feature := range features {
		keys[i] = appendText(nil, feature)
	}
	return &ReadingEncoder{keys}
}

// Append adds one message to dst. The time is in microseconds or NoTime, and NaN marks a missing
// value. Missing values are written as null, so that every message names every feature in order.
func (e *ReadingEncoder) Append(dst, sensor []byte, time int64, values []float64) []byte {
	dst = appendText(append(dst, ReadingFraming...), sensor)
	dst = appendOptionalLong(dst, time, NoTime)
	dst = binary.AppendVarint(dst, int64(len(e.keys)))
	for i, key := range e.keys {
		dst = append(dst, key...)
		if math.IsNaN(values[i]) {
			dst = append(dst, nullBranch)
		} else {
			dst = binary.LittleEndian.AppendUint64(append(dst, valueBranch), math.Float64bits(values[i]))
		}
	}
	return append(dst, 0)
}
