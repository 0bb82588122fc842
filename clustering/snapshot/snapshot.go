// Package snapshot turns state into bytes and back. One function walks the state in both directions,
// so the writer and the reader cannot disagree.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// A Codec writes the values that it is shown, or overwrites them with what it reads.
// After the first failure it reads nothing more, and lists come back empty.
type Codec struct {
	data    []byte
	reading bool
	err     error
}

// Encode returns the state that walk shows, followed by a checksum.
func Encode(walk func(*Codec)) []byte {
	var c Codec
	walk(&c)
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data))
}

// Decode fills the state that walk shows from the result of Encode.
// After an error that state may be partly overwritten.
func Decode(data []byte, walk func(*Codec)) error {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return errors.New("snapshot is missing or damaged")
	}
	c := Codec{data: data[:end], reading: true}
	walk(&c)
	c.Require(len(c.data) == 0, "length")
	return c.err
}

// Reading reports whether the walk restores state.
func (c *Codec) Reading() bool { return c.reading }

// Require fails a read unless ok, naming what is wrong. It reports whether all is well so far.
func (c *Codec) Require(ok bool, what string) bool {
	if c.reading && !ok && c.err == nil {
		c.err = fmt.Errorf("snapshot does not fit: wrong %s", what)
	}
	return c.err == nil
}

// Values walks each of its arguments: a pointer to an int, a string or a time.Time (read back in UTC),
// or anything of fixed size that encoding/binary takes. A slice keeps its length, which is not stored.
func (c *Codec) Values(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case *int:
			wide := int64(*v)
			c.fixed(&wide)
			*v = int(wide)
		case *string:
			text := []byte(*v)
			Slice(c, &text)
			*v = string(text)
		case *time.Time:
			seconds, nanos := v.Unix(), int32(v.Nanosecond())
			c.Values(&seconds, &nanos)
			if c.reading {
				*v = time.Unix(seconds, int64(nanos)).UTC()
			}
		default:
			c.fixed(value)
		}
	}
}

// Slice walks a slice of fixed-size elements, with its length.
func Slice[S ~[]E, E any](c *Codec, s *S) {
	var element E
	resize(c, s, binary.Size(element))
	c.fixed([]E(*s))
}

// Each walks a slice, with its length, by calling walk on every element.
func Each[S ~[]E, E any](c *Codec, s *S, walk func(*E)) {
	resize(c, s, 1)
	for i := range *s {
		walk(&(*s)[i])
	}
}

// resize walks the length of s, refusing one that the remaining bytes cannot hold.
func resize[S ~[]E, E any](c *Codec, s *S, leastBytes int) {
	length := uint32(len(*s))
	c.fixed(&length)
	if !c.reading {
		return
	}
	*s = nil
	if c.Require(int64(length)*int64(leastBytes) <= int64(len(c.data)), "length") && length > 0 {
		*s = make(S, length)
	}
}

func (c *Codec) fixed(value any) {
	if !c.reading {
		data, err := binary.Append(c.data, binary.LittleEndian, value)
		if err != nil {
			panic(err) // a type without a fixed size is a mistake in the walk
		}
		c.data = data
	} else if c.err == nil {
		n, err := binary.Decode(c.data, binary.LittleEndian, value)
		c.Require(err == nil, "length")
		c.data = c.data[n:]
	}
}
