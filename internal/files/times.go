package files

import (
	"math"
	"regexp"
	"strings"
	"time"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/scalar"
)

// chooseTime finds the column or the two that hold the time, and how they are written.
func (s *study) chooseTime() error {
	date, at := s.timeColumns()
	switch names := s.table.Columns; {
	case at < 0:
		if s.input.Time == "" {
			s.input.Time = decode.None
		}
		return nil
	case date >= 0:
		s.input.Time, s.table.Zone = names[date]+","+names[at], zoneIn(names[at])
		return s.chooseDateOrder(date)
	default:
		s.input.Time, s.table.Zone = names[at], zoneIn(names[at])
	}
	if s.columns[at].isNumeric() {
		return s.chooseTimeUnit(at)
	}
	return s.chooseDateOrder(at)
}

// timeColumns returns the column of the time, and that of its date if it is apart. Either may be -1.
func (s *study) timeColumns() (date, at int) {
	if s.input.Time != "" {
		dateName, name := decode.SplitTime(s.input.Time, s.table)
		if date, at = s.table.Index(dateName), s.table.Index(name); date < 0 && at >= 0 && s.columns[at].isClock() {
			date = s.bestOf(profile.isDate, at)
		}
		return date, at
	}
	named := s.best(func(name string, _ profile) int { return decode.TimeRank(name) })
	stamp, date := s.bestOf(profile.isStamp, -1), s.bestOf(profile.isDate, named)
	clock := s.bestOf(profile.isClock, date)
	if date < 0 && clock >= 0 { // A date in digits.
		date = s.best(func(name string, _ profile) int { return isDateName(name) })
	}
	// A small number beside a date is an hour or a count, not a time since 1970.
	const earliestEpoch = 1e8
	switch {
	case named >= 0 && s.columns[named].isStamp():
		return -1, named
	case date >= 0 && clock >= 0 && date != clock:
		return date, clock
	case named >= 0 && s.columns[named].lowest >= earliestEpoch:
		return -1, named
	case stamp >= 0:
		return -1, stamp
	case date >= 0:
		return -1, date
	case named >= 0 && s.columns[named].isDate() && clock >= 0 && clock != named:
		return named, clock
	case named >= 0 && (!s.columns[named].isClock() || s.columns[named].isDate()):
		return -1, named
	}
	return -1, s.best(func(name string, _ profile) int { return isDateName(name) })
}

// bestOf returns the column of a kind whose name suits best, other than the one given.
func (s *study) bestOf(kind func(profile) bool, except int) int {
	return s.best(func(name string, p profile) int {
		if !kind(p) || except >= 0 && name == s.table.Columns[except] {
			return 0
		}
		return 1 + isDateName(name) + decode.TimeRank(name)
	})
}

func isDateName(name string) int {
	if strings.EqualFold(name, "date") {
		return 1
	}
	return 0
}

var zoneName = regexp.MustCompile(`(GMT|UTC) ?([+-][\d:]+)`)

// zoneIn returns the zone in a column name such as "Date Time, GMT-04:00", or nil.
func zoneIn(name string) *time.Location {
	if match := zoneName.FindStringSubmatch(name); match != nil {
		if offset, ok := scalar.ZoneOffset([]byte(match[2])); ok {
			return time.FixedZone(match[0], int(offset.Seconds()))
		}
	}
	return nil
}

// A trial is the outcome of reading a column's times in one way.
type trial struct {
	// count is how many can be read, and span how far they lie apart.
	count int
	span  int64
	// example is one of them.
	example []byte
}

func (s *study) try(column int, times scalar.Times) (t trial) {
	earliest, latest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, row := range s.rows {
		if column >= len(row) {
			continue
		}
		if at, err := times.Parse(row[column]); err == nil {
			earliest, latest = min(earliest, at), max(latest, at)
			t = trial{t.count + 1, latest - earliest, row[column]}
		}
	}
	return t
}

// chooseDateOrder takes the order that reads most dates, and refuses to guess between equals.
func (s *study) chooseDateOrder(column int) error {
	if s.input.DateOrder != "" && s.input.DateOrder != "auto" {
		return nil
	}
	try := func(order scalar.DateOrder) trial { return s.try(column, scalar.Times{Order: order}) }
	unordered, day, month, year := try(""), try(scalar.DayFirst), try(scalar.MonthFirst), try(scalar.YearFirst)
	order, best := scalar.DayFirst, day
	if month.count > day.count {
		order, best = scalar.MonthFirst, month
	}
	switch name := s.table.Columns[column]; {
	case year.count > best.count:
		order, best = scalar.YearFirst, year
	case year.count == best.count && year.span < best.span: // The last part changes fastest, as days do.
		return config.Invalid("date-order", "in the column %s, %q may have the year first: set it to ymd or %s", name, year.example, order)
	case day.count == month.count && day.count > unordered.count:
		return config.Invalid("date-order", "in the column %s, %q may have the day or the month first: set it to dmy or mdy", name, day.example)
	}
	if best.count > unordered.count {
		s.input.DateOrder = string(order)
	}
	return nil
}

var inMilliseconds = regexp.MustCompile(`(?i)[ _(\[](ms|millis)[)\]]?$`)

// chooseTimeUnit looks out for numbers that are no count since 1970.
func (s *study) chooseTimeUnit(column int) error {
	if s.input.TimeUnit != "" && s.input.TimeUnit != "auto" {
		return nil
	}
	p := s.columns[column]
	within := func(low, high float64) bool { return p.lowest >= low && p.highest < high }
	if inMilliseconds.MatchString(s.table.Columns[column]) && within(0, 1e9) { // Since the logger started.
		s.input.TimeUnit = string(scalar.Milliseconds)
		return nil
	}
	// The serial numbers that spreadsheets give the years 1990 to 2063.
	if within(32874, 60000) {
		return config.Invalid("time-unit", "in the column %s, %v may be a spreadsheet's date or seconds: set it to spreadsheet or s", s.table.Columns[column], p.lowest)
	}
	if within(1970e4, 2100e4) || within(1970e8, 2100e8) || within(1970e10, 2100e10) {
		if s.try(column, scalar.Times{Unit: scalar.Digits}).count == p.numbers {
			s.input.TimeUnit = string(scalar.Digits)
		}
	}
	return nil
}
