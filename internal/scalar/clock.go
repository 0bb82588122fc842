package scalar

import (
	"bytes"
	"time"
)

// IsClock reports whether text is a time of day without a date.
func IsClock(text []byte) bool {
	_, rest, ok := cutClock(text)
	if ok && len(rest) > 0 {
		_, ok = ZoneOffset(skipSpaces(rest))
	}
	return ok
}

var microsPerDigit = [7]int64{0, 1e5, 1e4, 1e3, 100, 10, 1}

// cutClock reads a time of day, such as 18:05, 18.05.00 or 6:05:00.25 PM, as microseconds.
func cutClock(text []byte) (micros int64, rest []byte, ok bool) {
	hour, digits := leadingNumber(text, 2)
	if rest = text[digits:]; digits == 0 || len(rest) == 0 || rest[0] != ':' && rest[0] != '.' {
		return 0, nil, false
	}
	separator := rest[0]
	minute, rest, ok := cutSixtieths(rest, separator)
	second, rest, hasSeconds := cutSixtieths(rest, separator)
	if !ok || !hasSeconds && separator == '.' {
		return 0, nil, false
	}
	if hasSeconds && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		micros, digits = leadingNumber(rest[1:], 6)
		micros, rest = micros*microsPerDigit[digits], rest[1+digits:]
		for len(rest) > 0 && isDigit(rest[0]) {
			rest = rest[1:]
		}
	}
	if len(rest) >= len("PM") && rest[0] != '+' {
		hour, rest = cutHalfOfDay(hour, rest)
	}
	micros += ((hour*60+minute)*60 + second) * 1e6
	// Loggers end the day at 24:00, and a leap second is the 60th.
	return micros, rest, minute < 60 && second <= 60 && micros < 86401e6
}

// cutSixtieths reads the separator and two digits, or nothing.
func cutSixtieths(text []byte, separator byte) (int64, []byte, bool) {
	if len(text) < 3 || text[0] != separator || !isDigit(text[1]) || !isDigit(text[2]) {
		return 0, text, false
	}
	return int64(text[1]-'0')*10 + int64(text[2]-'0'), text[3:], true
}

func cutHalfOfDay(hour int64, text []byte) (int64, []byte) {
	half := bytes.TrimPrefix(skipSpaces(text), []byte("\u202f"))
	for i, name := range [...]string{"AM", "PM", "a.m.", "p.m."} {
		if rest, ok := cutFold(half, name); ok && hour <= 12 {
			return hour%12 + int64(i%2)*12, rest
		}
	}
	return hour, text
}

// ZoneOffset reads Z, UTC, +01, +0100, +01:00 or GMT+01:00. Java and Go may add the zone's name.
func ZoneOffset(text []byte) (time.Duration, bool) {
	if len(text) == 1 {
		return 0, text[0] == 'Z' || text[0] == 'z'
	}
	if bytes.HasPrefix(text, []byte("UTC")) || bytes.HasPrefix(text, []byte("GMT")) {
		if text = text[3:]; len(text) == 0 {
			return 0, true
		}
	}
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	hours, hourDigits := leadingNumber(text[1:], 2)
	rest := bytes.TrimPrefix(text[1+hourDigits:], []byte(":"))
	if len(rest) > 4 && (rest[2] == '[' || rest[2] == ' ') {
		rest = rest[:2]
	}
	minutes, minuteDigits := leadingNumber(rest, 2)
	offset := time.Duration(hours*60+minutes) * time.Minute
	if text[0] == '-' {
		offset = -offset
	}
	return offset, hourDigits > 0 && hours < 24 && minutes < 60 && minuteDigits != 1 && minuteDigits == len(rest)
}
