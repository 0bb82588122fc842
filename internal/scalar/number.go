// Package scalar reads the numbers and times that messages and files hold as text.
package scalar

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// A Notation is the decimal mark of numbers in text. The other mark may group thousands.
type Notation byte

// The two notations: 1,234.5 and 1.234,5.
const (
	Point Notation = '.'
	Comma Notation = ','
)

// Parse reads a number, correctly rounded. A usual word for a missing value, or no text at all,
// gives NaN. An infinity is not a number.
func (n Notation) Parse(text []byte) (x float64, ok bool) {
	if x, ok = n.short(text); ok {
		return x, true
	}
	text = bytes.TrimSpace(text)
	if IsMissing(text) {
		return math.NaN(), true
	}
	var buffer [32]byte
	plain, ok := n.plain(buffer[:0], text)
	if !ok {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(plain), 64)
	return x, err == nil
}

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

var powersOfTen = [2][8]float64{{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7}, {-1, -10, -100, -1e3, -1e4, -1e5, -1e6, -1e7}}

// short reads the commonest numbers, those of up to eight digits and marks after the sign, as one
// machine word. A loop over the bytes would spend its time on mispredicted branches.
func (n Notation) short(text []byte) (float64, bool) {
	divisors := &powersOfTen[0]
	if len(text) > 0 && text[0] == '-' {
		divisors, text = &powersOfTen[1], text[1:]
	}
	if len(text) == 0 || len(text) > 8 || cap(text) < 8 {
		return 0, false
	}
	// Digits become their values, aligned so that the last one is the highest byte.
	unused := uint(64-8*len(text)) & 63
	word := (binary.LittleEndian.Uint64(text[:8]) ^ '0'*eachByte) << unused
	marks := word ^ uint64(n^'0')*eachByte
	marks = (marks - eachByte) &^ marks & topBits
	decimals := 0
	if marks != 0 {
		at := uint(bits.TrailingZeros64(marks)) &^ 7 & 63
		word = word&(1<<at-1)<<8 | word>>at>>8<<8<<at
		decimals = 7 - int(at/8)
		if len(text) == 1 {
			return 0, false
		}
	}
	if (word+0x76*eachByte|word)&topBits != 0 {
		return 0, false
	}
	// Both operands are exact, so the quotient is correctly rounded.
	return float64(int64(eightDigits(word))) / divisors[decimals&7], true
}

// eightDigits joins the digit values in the bytes of a word, the lowest byte being the first digit.
func eightDigits(word uint64) uint64 {
	word = (word*10 + word>>8) & 0x00FF00FF00FF00FF
	word = (word*100 + word>>16) & 0x0000FFFF0000FFFF
	return (word*10000 + word>>32) & 0xFFFFFFFF
}

// plain appends the number as strconv spells it. Thousands must come in groups of three, so that
// a number in the other notation is refused rather than misread.
func (n Notation) plain(dst, text []byte) ([]byte, bool) {
	if rest, ok := bytes.CutPrefix(text, []byte("−")); ok {
		dst, text = append(dst, '-'), rest
	}
	digits, grouped, whole := 0, false, true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isDigit(c):
			dst = append(dst, c)
			digits++
		case c == '-' || c == '+':
			dst = append(dst, c)
		case c == byte(n) || c == 'e' || c == 'E':
			if grouped && digits != 3 {
				return nil, false
			}
			if c == byte(n) {
				c = '.'
			}
			dst, grouped, whole = append(dst, c), false, false
		default:
			size := groupMark(text[i:])
			if size == 0 || !whole || digits == 0 || digits > 3 || grouped && digits != 3 || !grouped && text[i-digits] == '0' {
				return nil, false
			}
			i, digits, grouped = i+size-1, 0, true
		}
	}
	return dst, !grouped || digits == 3
}

// groupMark returns the size of the thousands separator that text begins with, or 0.
func groupMark(text []byte) int {
	for _, mark := range []string{",", ".", " ", "'", "\u00a0", "\u202f"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return len(mark)
		}
	}
	return 0
}

// IsMissing reports whether text is empty or one of the words that programs write for no value.
func IsMissing(text []byte) bool {
	var lower [len("unavailable")]byte
	if len(text) > len(lower) {
		return false
	}
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(text)]) {
	case "", "?", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "nil", `\n`, "unknown", "unavailable":
		return true
	}
	return false
}

func isDigit(c byte) bool { return c-'0' <= 9 }
