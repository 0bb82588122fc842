package decode

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"escalier/internal/scalar"
)

// A kind says how a value is held and what it means.
type kind uint8

const (
	absent kind = iota
	null
	// Held in text.
	text
	numeral
	tag // Text that is never a measurement.
	blob
	// Held in bits.
	float
	integer
	boolean
	epochMillis
	epochMicros
	localMicros
)

// A value is a scalar of any syntax. Hot paths pass its fields apart, which keeps them in registers.
type value struct {
	text []byte
	bits uint64
	kind kind
}

// truth is a boolean's bits.
func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// number returns a value as a finite number, or NaN if it is missing.
func (d *Decoder) number(kind kind, text []byte, bits uint64) (x float64, ok bool) {
	switch {
	case kind == float:
		x = math.Float64frombits(bits)
		ok = !math.IsInf(x, 0)
	case kind > float:
		x, ok = float64(int64(bits)), true
	case kind > null:
		// Nothing in a message says whether the string 1,234 is more than a thousand.
		x, ok = d.notation.Parse(text)
		ok = ok && (kind == numeral || bytes.IndexByte(text, ',') < 0)
	default:
		return math.NaN(), true
	}
	if missing := &d.format.missing; len(missing.words) > 0 && missing.match(text, x, ok) {
		return math.NaN(), true
	}
	return x, ok
}

// text returns v as text, which is valid while the record is in hand. Bytes that are no text
// are given in hexadecimal.
func (d *Decoder) text(v *value) []byte {
	start := len(d.scratch)
	switch v.kind {
	case absent, null, text, numeral, tag:
		return v.text
	case blob:
		if utf8.Valid(v.text) && !bytes.ContainsFunc(v.text, unicode.IsControl) {
			return v.text
		}
		d.scratch = hex.AppendEncode(d.scratch, v.text)
	case float:
		d.scratch = strconv.AppendFloat(d.scratch, math.Float64frombits(v.bits), 'f', -1, 64)
	case boolean:
		d.scratch = strconv.AppendBool(d.scratch, v.bits != 0)
	default:
		d.scratch = strconv.AppendInt(d.scratch, int64(v.bits), 10)
	}
	return d.scratch[start:]
}

// instant returns v as microseconds since the Unix epoch.
func (d *Decoder) instant(v *value) (int64, error) {
	switch v.kind {
	case epochMillis:
		return d.times.FromInteger(int64(v.bits), scalar.Milliseconds)
	case epochMicros:
		return d.times.FromInteger(int64(v.bits), scalar.Microseconds)
	case localMicros:
		return d.times.Local(int64(v.bits))
	case integer:
		if d.layout.declared {
			return d.times.FromInteger(int64(v.bits), scalar.Microseconds)
		}
		return d.times.FromInteger(int64(v.bits), d.times.Unit)
	case float:
		return d.times.FromFloat(math.Float64frombits(v.bits))
	case numeral:
		if d.notation == scalar.Comma {
			if x, ok := d.notation.Parse(v.text); ok && x != math.Trunc(x) {
				return d.times.FromFloat(x)
			}
		}
	}
	return d.times.Parse(v.text)
}

// markers are the values that the user says stand for a missing one.
type markers struct {
	words   []string
	numbers []float64
}

func newMarkers(words []string) markers {
	m := markers{words: words}
	for _, word := range words {
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			m.numbers = append(m.numbers, x, float64(float32(x))) // Avro has floats of 32 bits.
		}
	}
	return m
}

func (m *markers) match(text []byte, x float64, isNumber bool) bool {
	if isNumber {
		return slices.Contains(m.numbers, x)
	}
	return slices.Contains(m.words, string(text))
}
