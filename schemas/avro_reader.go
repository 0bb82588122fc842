package schemas

import (
	"encoding/binary"
	"math"
)

// An avroReader reads Avro's binary encoding. Once broken, it returns zeros. It allocates only for
// what it has read, never for what a length claims.
type avroReader struct {
	rest   []byte
	broken bool
}

func (r *avroReader) fail() { r.rest, r.broken = nil, true }

func (r *avroReader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *avroReader) long() int64 {
	value, n := binary.Varint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return value
}

func (r *avroReader) text() string { return string(r.take(r.long())) }

// double refuses what JSON cannot hold; no event has such a value.
func (r *avroReader) double() float64 {
	if bits := r.take(8); bits != nil {
		if value := math.Float64frombits(binary.LittleEndian.Uint64(bits)); !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value
		}
	}
	r.fail()
	return 0
}

// present reads the branch of a union of null and another type.
func (r *avroReader) present() bool {
	branch := r.long()
	if branch != 0 && branch != 1 {
		r.fail()
	}
	return branch == 1
}

// nextPresent is present without moving on.
func (r *avroReader) nextPresent() bool { return len(r.rest) > 0 && r.rest[0] == valueBranch }

// blocks calls item for each item of an array or map.
func (r *avroReader) blocks(item func()) {
	for count := r.long(); count != 0; count = r.long() {
		if count < 0 {
			count = -count
			r.long() // the block's size in bytes
		}
		for ; count > 0 && !r.broken; count-- {
			item()
		}
	}
}

func (r *avroReader) values() Values {
	values := Values{}
	r.blocks(func() {
		feature := r.text()
		values[feature] = r.double()
	})
	return values
}

func optional[T any](r *avroReader, read func() T) (value T) {
	if r.present() {
		value = read()
	}
	return value
}

func optionalList[T any](r *avroReader, read func() T) (list []T) {
	if r.present() {
		list = []T{}
		r.blocks(func() { list = append(list, read()) })
	}
	return list
}
