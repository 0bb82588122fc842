// Package record defines the Kafka message that the bus yields and the decoders read.
package record

import (
	"encoding/binary"
	"iter"
)

// Message is one Kafka record. In a fetched message the byte slices point into
// the fetch's buffer: copy whatever must outlive it.
type Message struct {
	Partition int32
	Offset    int64
	// Timestamp is in milliseconds since the Unix epoch, or -1 if the producer set none.
	Timestamp int64
	// Key and Value are nil when null, which differs from empty.
	Key, Value []byte
	Headers    Headers
}

// Headers is a message's headers, left in Kafka's encoding (without the leading
// count) so that carrying them costs nothing. The zero value holds none.
type Headers []byte

// Add appends a header, as the built-in append does. A nil value is null.
func (h Headers) Add(key string, value []byte) Headers {
	h = append(binary.AppendVarint(h, int64(len(key))), key...)
	return AppendField(h, value)
}

// All yields each key and value in order. It stops at a malformed header.
func (h Headers) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for rest := []byte(h); len(rest) > 0; {
			key, afterKey, keyOK := CutField(rest)
			value, afterValue, valueOK := CutField(afterKey)
			if !keyOK || !valueOK || !yield(key, value) {
				return
			}
			rest = afterValue
		}
	}
}

// Get returns the value of the last header with this key, as Kafka's own client does.
func (h Headers) Get(key string) (value []byte, found bool) {
	for k, v := range h.All() {
		if string(k) == key {
			value, found = v, true
		}
	}
	return value, found
}

// Len counts the headers.
func (h Headers) Len() int {
	n := 0
	for range h.All() {
		n++
	}
	return n
}

// AppendField appends a key or value behind its length, which is -1 for nil.
func AppendField(dst, field []byte) []byte {
	if field == nil {
		return binary.AppendVarint(dst, -1)
	}
	return append(binary.AppendVarint(dst, int64(len(field))), field...)
}

// CutField undoes AppendField without copying. It reports whether b begins with a whole field.
func CutField(b []byte) (field, rest []byte, ok bool) {
	size, n := binary.Varint(b)
	if n <= 0 || size > int64(len(b)-n) {
		return nil, nil, false
	}
	if size < 0 {
		return nil, b[n:], true
	}
	end := n + int(size)
	return b[n:end:end], b[end:], true
}
