package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Limits on one datum. Values of no size make counts the only guard against endless work.
const (
	MaxDepth  = 32
	MaxValues = 1 << 20
)

var (
	errShort   = errors.New("the data ends before its schema does")
	errInteger = errors.New("an integer is out of range")
	errChoice  = errors.New("a union, enum or boolean has a value that its schema lacks")
	errDeep    = fmt.Errorf("nested more than %d deep", MaxDepth)
	errMany    = fmt.Errorf("more than %d values", MaxValues)
)

// A Reader reads the binary encoding of one datum. After the first fault every read gives a zero
// value, so callers check Err once, at the end.
type Reader struct {
	data   []byte
	at     int
	values int64
	err    error
}

// Reset starts on a new datum.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data} }

// Rest returns the bytes that have not been read.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err, r.at = err, len(r.data)
	}
}

// Long reads a long.
func (r *Reader) Long() int64 {
	var n uint64
	for i, c := range r.data[r.at:] {
		if i == binary.MaxVarintLen64-1 && c > 1 {
			r.fail(errInteger)
			return 0
		}
		n |= uint64(c&0x7f) << (7 * i & 63)
		if c < 0x80 {
			r.at += i + 1
			return int64(n>>1) ^ -int64(n&1)
		}
	}
	r.fail(errShort)
	return 0
}

// Int reads an int.
func (r *Reader) Int() int64 {
	n := r.Long()
	if n != int64(int32(n)) {
		r.fail(errInteger)
	}
	return n
}

// Boolean reads a boolean.
func (r *Reader) Boolean() bool {
	b := r.Fixed(1)
	if len(b) == 0 || b[0] > 1 {
		r.fail(errChoice)
		return false
	}
	return b[0] == 1
}

// Float reads a float.
func (r *Reader) Float() float32 {
	if b := r.Fixed(4); len(b) == 4 {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

// Double reads a double.
func (r *Reader) Double() float64 {
	if b := r.Fixed(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Bytes reads bytes or a string, without copying.
func (r *Reader) Bytes() []byte { return r.Fixed(int(r.Long())) }

// Fixed reads size bytes, without copying.
func (r *Reader) Fixed(size int) []byte {
	if uint(size) > uint(len(r.data)-r.at) {
		r.fail(errShort)
		return nil
	}
	r.at += size
	return r.data[r.at-size : r.at]
}

// Symbol reads a symbol of the enum s.
func (r *Reader) Symbol(s *Schema) []byte {
	if i := r.Long(); uint64(i) < uint64(len(s.Names)) {
		return s.Names[i]
	}
	r.fail(errChoice)
	return nil
}

var nothing = &Schema{Kind: Null}

// Branch reads which branch of the union s follows.
func (r *Reader) Branch(s *Schema) *Schema {
	if i := r.Long(); uint64(i) < uint64(len(s.Members)) {
		return s.Members[i]
	}
	r.fail(errChoice)
	return nothing
}

// Fields returns the types of the fields of the record s, which lies at the given depth, or none
// if that is past a limit.
func (r *Reader) Fields(s *Schema, depth int) []*Schema {
	return s.Members[:r.allow(int64(len(s.Members)), depth)]
}

// Block reads how many items of an array or a map at the given depth follow: 0 at its end.
func (r *Reader) Block(depth int) int {
	count := r.Long()
	if count < 0 {
		count = -count
		r.Long() // The block's size in bytes.
	}
	return r.allow(count, depth)
}

func (r *Reader) allow(count int64, depth int) int {
	switch r.values += count; {
	case depth >= MaxDepth:
		r.fail(errDeep)
	case uint64(count) > MaxValues || r.values > MaxValues:
		r.fail(errMany)
	case r.err == nil:
		return int(count)
	}
	return 0
}

// Skip reads past a value of the schema s at the given depth.
func (r *Reader) Skip(s *Schema, depth int) {
	switch s.Kind {
	case Boolean:
		r.Boolean()
	case Int, Long, Enum:
		r.Long()
	case Float:
		r.Fixed(4)
	case Double:
		r.Fixed(8)
	case Bytes, String:
		r.Bytes()
	case Fixed:
		r.Fixed(s.Size)
	case Union:
		r.Skip(r.Branch(s), depth)
	case Record:
		for _, field := range r.Fields(s, depth) {
			r.Skip(field, depth+1)
		}
	case Array, Map:
		for n := r.Block(depth); n > 0; n = r.Block(depth) {
			for ; n > 0 && r.err == nil; n-- {
				if s.Kind == Map {
					r.Bytes()
				}
				r.Skip(s.Members[0], depth+1)
			}
		}
	}
}
