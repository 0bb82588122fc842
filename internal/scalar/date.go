package scalar

import (
	"bytes"
	"strings"
	"time"
)

// A DateOrder says how to read a date that does not begin with a four-digit year.
type DateOrder string

// The orders. A date with dots or a month's name has its day before its year by default.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// IsDate reports whether text is a date in some order, and whether anything follows the date.
func IsDate(text []byte) (date, more bool) {
	for _, order := range []DateOrder{DayFirst, MonthFirst, YearFirst} {
		if _, rest, err := order.cutDate(text); err == nil && (len(rest) == 0 || rest[0] != '.') {
			return true, len(rest) > 0
		}
	}
	return false, false
}

// A datePart is a number, or a month's name if it has no digits.
type datePart struct{ value, digits int }

// cutDate reads the date that text begins with, as the microseconds of its midnight in UTC.
func (o DateOrder) cutDate(text []byte) (midnight int64, rest []byte, err error) {
	var parts [3]datePart
	var separator byte
	rest = text
	for i := range parts {
		if i > 0 {
			if len(rest) == 0 || strings.IndexByte("-/., ", rest[0]) < 0 {
				return 0, nil, ErrNotATime
			}
			separator, rest = rest[0], skipSpaces(rest[1:])
		}
		if parts[i], rest = cutDatePart(rest); parts[i].value == 0 && parts[i].digits == 0 {
			return 0, nil, ErrNotATime
		}
	}
	year, month, day, err := o.arrange(parts, separator)
	if err != nil {
		return 0, nil, err
	}
	if year.digits == 2 {
		year.value = 1969 + (year.value+31)%100 // As POSIX has it: 1969 to 2068.
	}
	date := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	_, actualMonth, actualDay := date.Date()
	if year.digits != 2 && year.digits != 4 || day.digits == 0 || int(actualMonth) != month.value || actualDay != day.value {
		return 0, nil, ErrNotATime
	}
	return date.UnixMicro(), rest, nil
}

func (o DateOrder) arrange(p [3]datePart, separator byte) (year, month, day datePart, err error) {
	switch {
	case p[0].digits == 0:
		return p[2], p[0], p[1], nil
	case p[1].digits > 0 && (separator == ' ' || separator == ','):
		err = ErrNotATime
	case p[0].digits == 4 || o == YearFirst:
		return p[0], p[1], p[2], nil
	case p[1].digits == 0 || o == DayFirst || o != MonthFirst && separator == '.':
		return p[2], p[1], p[0], nil
	case o == MonthFirst:
		return p[2], p[0], p[1], nil
	default:
		err = ErrDateOrder
	}
	return year, month, day, err
}

func cutDatePart(text []byte) (datePart, []byte) {
	if n, digits := leadingNumber(text, 4); digits > 0 {
		return datePart{int(n), digits}, text[digits:]
	}
	for month := time.January; month <= time.December; month++ {
		for _, name := range []string{month.String(), month.String()[:3]} {
			if rest, ok := cutFold(text, name); ok {
				return datePart{value: int(month)}, rest
			}
		}
	}
	return datePart{}, text
}

// leadingNumber reads up to limit digits.
func leadingNumber(text []byte, limit int) (n int64, digits int) {
	for _, c := range text[:min(limit, len(text))] {
		if !isDigit(c) {
			break
		}
		n, digits = n*10+int64(c-'0'), digits+1
	}
	return n, digits
}

func cutFold(text []byte, prefix string) ([]byte, bool) {
	if len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix)) {
		return text[len(prefix):], true
	}
	return text, false
}

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}
