package scalar

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Why a text is not a time.
var (
	ErrNotATime  = errors.New("not a time")
	ErrDateOrder = errors.New("a date whose order of day, month and year is not known: set --date-order")
	errZone      = errors.New("a zone's abbreviation is ambiguous: set --time-zone to a place that uses it")
	errRange     = errors.New("a time outside the years 1 to 9999")
)

// The range of times, in microseconds since the Unix epoch, that RFC 3339 can write.
const (
	earliest = -62135596800e6
	latest   = 253402300800e6 - 1
)

// A Unit says what a numeric time counts.
type Unit string

// The units. BySize tells epoch seconds to nanoseconds apart, which works from 1973 to 5138.
const (
	BySize       Unit = "auto"
	Seconds      Unit = "s"
	Milliseconds Unit = "ms"
	Microseconds Unit = "us"
	Nanoseconds  Unit = "ns"
	// SpreadsheetDays count local days from 1899-12-30.
	SpreadsheetDays Unit = "spreadsheet"
	// Digits spell a local date, as 20240131, 202401311805 or 20240131180500.
	Digits Unit = "digits"
)

// Times reads times as microseconds since the Unix epoch. It remembers the last date that it
// read, so it is not safe for concurrent use and its fields must not change after the first use.
type Times struct {
	// Zone is the zone of times that name none. Nil is UTC.
	Zone *time.Location
	// Order is that of dates such as 01/02/03. Without it they are refused.
	Order DateOrder
	Unit  Unit

	date     []byte
	midnight int64
}

// Parse reads a date with or without a time of day, or a number.
func (t *Times) Parse(text []byte) (int64, error) {
	rest, ok := bytes.CutPrefix(text, t.date)
	if !ok || len(t.date) == 0 || len(rest) > 0 && isDigit(rest[0]) {
		if micros, err := t.numeral(text); !errors.Is(err, ErrNotATime) {
			return micros, err
		}
		var err error
		if rest, err = t.readDate(text); errors.Is(err, ErrNotATime) {
			return t.byLayout(string(text))
		} else if err != nil {
			return 0, err
		}
	}
	if len(rest) == 0 {
		return t.Local(t.midnight)
	}
	if rest[0] != 'T' && rest[0] != 't' && rest[0] != ' ' && rest[0] != ',' && rest[0] != '_' {
		return 0, ErrNotATime
	}
	return t.atClock(skipSpaces(rest[1:]))
}

// The forms that do not begin with a date in three parts: those of HTTP, mail, C, date(1),
// JavaScript and ISO 8601's basic format. A zone's abbreviation is ambiguous, so none has one.
var (
	zonedLayouts = []string{"Mon, 2 Jan 2006 15:04:05 GMT", "Mon, 2 Jan 2006 15:04:05 -0700", "Mon Jan _2 15:04:05 UTC 2006",
		"Mon Jan 02 2006 15:04:05 GMT-0700", "20060102T150405Z0700"}
	localLayouts = []string{time.ANSIC, "20060102T150405", "20060102 150405", "20060102_150405", "20060102 15:04:05"}
)

func (t *Times) byLayout(text string) (int64, error) {
	text, _, _ = strings.Cut(text, " (") // JavaScript adds the zone's name.
	for i, layout := range slices.Concat(zonedLayouts, localLayouts) {
		if at, err := time.Parse(layout, text); err == nil && i < len(zonedLayouts) {
			return checked(at.UnixMicro())
		} else if err == nil {
			return t.Local(at.UnixMicro())
		}
	}
	return 0, ErrNotATime
}

// Join reads a date and a time of day that are given apart.
func (t *Times) Join(date, clock []byte) (int64, error) {
	if len(date) == 0 || !bytes.Equal(date, t.date) {
		if _, digits := leadingNumber(date, 8); digits == 8 && len(date) == 8 {
			date = fmt.Appendf(nil, "%s-%s-%s", date[:4], date[4:6], date[6:])
		}
		// Spreadsheets write a date with its midnight.
		if rest, err := t.readDate(date); err != nil {
			return 0, err
		} else if len(bytes.Trim(rest, "T 0:.")) > 0 {
			return 0, ErrNotATime
		}
	}
	return t.atClock(clock)
}

// readDate remembers the date that text begins with, and returns what follows it.
func (t *Times) readDate(text []byte) ([]byte, error) {
	midnight, rest, err := t.Order.cutDate(text)
	if err == nil {
		t.date, t.midnight = append(t.date[:0], text[:len(text)-len(rest)]...), midnight
	}
	return rest, err
}

func (t *Times) atClock(text []byte) (int64, error) {
	clock, rest, ok := cutClock(text)
	if !ok {
		return 0, ErrNotATime
	}
	if len(rest) == 0 {
		return t.Local(t.midnight + clock)
	}
	offset, ok := ZoneOffset(skipSpaces(rest))
	if !ok {
		return t.inNamedZone(t.midnight+clock, skipSpaces(rest))
	}
	return checked(t.midnight + clock - offset.Microseconds())
}

// inNamedZone converts a wall-clock time with an abbreviation such as CET, if the zone uses that.
func (t *Times) inNamedZone(micros int64, name []byte) (int64, error) {
	if len(name) < 3 || len(name) > 5 || bytes.ContainsFunc(name, func(c rune) bool { return c < 'A' || c > 'Z' }) {
		return 0, ErrNotATime
	}
	for _, near := range []int64{micros - 86400e6, micros + 86400e6} {
		if used, offset := time.UnixMicro(near).In(cmp.Or(t.Zone, time.UTC)).Zone(); used == string(name) {
			return checked(micros - int64(offset)*1e6)
		}
	}
	return 0, errZone
}

// Local converts a wall-clock time, counted as if it were UTC, from the zone.
func (t *Times) Local(micros int64) (int64, error) {
	if t.Zone == nil || t.Zone == time.UTC {
		return checked(micros)
	}
	_, offset := time.UnixMicro(micros).In(t.Zone).Zone()
	_, offset = time.UnixMicro(micros - int64(offset)*1e6).In(t.Zone).Zone()
	return checked(micros - int64(offset)*1e6)
}

func (t *Times) numeral(text []byte) (int64, error) {
	if n, digits := leadingNumber(text, 19); digits == len(text) && digits > 0 && n >= 0 {
		return t.FromInteger(n, t.Unit)
	}
	if len(text) > 4 && text[4] == '-' {
		return 0, ErrNotATime // An ISO date: spare it the error that strconv would allocate.
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, ErrNotATime
	}
	return t.FromFloat(x)
}

// FromInteger converts a count of the unit.
func (t *Times) FromInteger(n int64, unit Unit) (int64, error) {
	var scale int64
	switch unit.of(float64(n)) {
	case SpreadsheetDays:
		return t.FromFloat(float64(n))
	case Digits:
		text := strconv.FormatInt(n, 10)
		date, err := time.Parse("20060102150405"[:min(max(len(text), 8), 14)], text)
		if err != nil {
			return 0, ErrNotATime
		}
		return t.Local(date.UnixMicro())
	case Seconds:
		scale = 1e6
	case Milliseconds:
		scale = 1e3
	case Microseconds:
		return checked(n)
	default:
		return n / 1e3, nil
	}
	if math.Abs(float64(n))*float64(scale) > 2*latest {
		return 0, errRange
	}
	return checked(n * scale)
}

// FromFloat converts a count of the Unit that may have a fraction.
func (t *Times) FromFloat(x float64) (int64, error) {
	switch t.Unit.of(x) {
	case SpreadsheetDays:
		const unixEpoch = 25569
		x = math.Round((x-unixEpoch)*86400e3) * 1e3 // Spreadsheets keep milliseconds at best.
	case Digits:
		return 0, ErrNotATime
	case Seconds:
		x *= 1e6
	case Milliseconds:
		x *= 1e3
	case Nanoseconds:
		x /= 1e3
	}
	if !(x >= earliest && x <= latest) {
		return 0, errRange
	}
	if t.Unit == SpreadsheetDays {
		return t.Local(int64(x))
	}
	return checked(int64(math.Round(x)))
}

// of returns the unit of the count x.
func (u Unit) of(x float64) Unit {
	switch x = math.Abs(x); {
	case u != BySize && u != "":
		return u
	case x < 1e11:
		return Seconds
	case x < 1e14:
		return Milliseconds
	case x < 1e17:
		return Microseconds
	}
	return Nanoseconds
}

// InRange reports whether a time lies in the years 1 to 9999.
func InRange(micros int64) bool { return earliest <= micros && micros <= latest }

func checked(micros int64) (int64, error) {
	if !InRange(micros) {
		return 0, errRange
	}
	return micros, nil
}
