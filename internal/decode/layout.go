package decode

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"escalier/config"
	"escalier/internal/record"
)

// A slot is a use for a field, other than as a feature. One slot for each filter follows these.
const (
	idSlot = iota
	timeSlot
	dateSlot
	measurementSlot
	valueSlot
	labelSlot
	firstFilterSlot
)

// None is the setting for the id or the time of readings that have none.
const None = "none"

// The paths that name parts of the Kafka record rather than of its value.
const (
	kafkaKey       = "kafka.key"
	kafkaTimestamp = "kafka.timestamp"
	kafkaHeader    = "kafka.header."
)

// A selector says where a slot gets its value.
type selector struct {
	path string
	// kafka tells that the path names a part of the Kafka record.
	kafka bool
	// level picks one level of a text such as home/kitchen/temperature, if hasLevel.
	level    int
	hasLevel bool
	// allowed holds the values that pass a filter.
	allowed []string
}

var levelSuffix = regexp.MustCompile(`^(.+)\[(-?\d{1,3})\]$`)

func newSelector(path string) selector {
	s := selector{path: path}
	if match := levelSuffix.FindStringSubmatch(path); match != nil {
		s.path, s.hasLevel = match[1], true
		s.level, _ = strconv.Atoi(match[2])
	}
	s.kafka = s.path == kafkaKey || s.path == kafkaTimestamp || strings.HasPrefix(s.path, kafkaHeader)
	return s
}

// fromKafka returns the part of the record that the selector names.
func (s *selector) fromKafka(m *record.Message) value {
	if s.path == kafkaTimestamp {
		if m.Timestamp < 0 {
			return value{}
		}
		return value{kind: epochMillis, bits: uint64(m.Timestamp)}
	}
	part := m.Key
	if s.path != kafkaKey {
		part, _ = m.Headers.Get(s.path[len(kafkaHeader):])
	}
	if part == nil {
		return value{}
	}
	return value{kind: blob, text: part}
}

// pick returns the selector's level of text, counted from the end if negative, or nil if it has none.
func (s *selector) pick(text []byte) []byte {
	if !s.hasLevel {
		return text
	}
	level := s.level
	if level < 0 {
		level += bytes.Count(text, []byte("/")) + 1
	}
	for part := range bytes.SplitSeq(text, []byte("/")) {
		if level--; level == -1 {
			return part
		}
	}
	return nil
}

func (s *selector) allows(text []byte) bool {
	text = s.pick(text)
	return slices.ContainsFunc(s.allowed, func(allowed string) bool { return allowed == string(text) })
}

// A layout says what the fields of a record are for.
type layout struct {
	// slots holds a selector per slot. The id and the time go by usual names if theirs has no path.
	slots    []selector
	readings string
	features map[string]int
	// single tells that a reading is one named measurement.
	single bool
	// declared tells that the features, and nothing else, lie under the readings path.
	declared              bool
	surveying, hasMarkers bool
	root                  *field
	fields                int
}

func newLayout(input config.Input, label string, d *Decoder) *layout {
	l := &layout{
		slots: make([]selector, firstFilterSlot), readings: input.Readings, features: map[string]int{},
		single: input.Measurement != "", surveying: d.survey != nil, hasMarkers: len(d.format.missing.words) > 0,
	}
	for i, name := range d.features {
		l.features[name] = i
	}
	l.slots[idSlot], l.slots[labelSlot] = newSelector(input.ID), selector{path: label}
	date, clock := SplitTime(input.Time, d.format.file.Table)
	l.slots[dateSlot], l.slots[timeSlot] = newSelector(date), newSelector(clock)
	if l.single {
		l.slots[measurementSlot], l.slots[valueSlot] = newSelector(input.Measurement), selector{path: cmp.Or(input.ValueField, "value")}
	}
	filters := map[string]int{}
	for _, filter := range input.Filter {
		path, allowed, _ := strings.Cut(filter, "=")
		if filters[path] == 0 {
			filters[path] = len(l.slots)
			l.slots = append(l.slots, newSelector(path))
		}
		l.slots[filters[path]].allowed = append(l.slots[filters[path]].allowed, allowed)
	}
	return l
}

// SplitTime parts DATE,TIME. The name of a table's column may itself hold commas.
func SplitTime(setting string, table *Table) (date, clock string) {
	for i, c := range setting {
		if c == ',' && (table == nil || table.Index(setting[:i]) >= 0 && table.Index(setting) < 0) {
			return setting[:i], strings.TrimSpace(setting[i+1:])
		}
	}
	return "", setting
}

// admits applies the filters on the key and headers, which spare a record from being parsed.
func (l *layout) admits(m *record.Message) bool {
	for i := firstFilterSlot; i < len(l.slots); i++ {
		if s := &l.slots[i]; s.kafka && !s.allows(s.fromKafka(m).text) {
			return false
		}
	}
	return true
}
