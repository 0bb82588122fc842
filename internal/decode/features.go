package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"escalier/config"
	"escalier/internal/record"
	"escalier/schemas"
)

// SampleSize is how many records are enough to choose features from.
const SampleSize = 1000

// strayShare keeps a few stray records from adding features: a field must be in more than one
// record in so many.
const strayShare = 50

// A Choice is what a sample shows of an input.
type Choice struct {
	// Features are sorted by name, so that the order of columns or keys never changes a result.
	Features []string
	// Unsettled tells that a field was left out only because it has had too few values yet.
	Unsettled bool

	// ID and Time name the fields that gave them, if any.
	ID, Time string
	// Clock names a field of epoch times that has no usual name, if no Time was found.
	Clock string

	leftOut, hints []string
}

// Choose checks the features in the settings against a sample of the input, or takes the numeric
// fields that it finds there. Its error is ErrUnavailable, or one that a larger sample may cure.
func (f *Format) Choose(ctx context.Context, sample []record.Message) (Choice, error) {
	s := &survey{tallies: map[string]*tally{}, paths: map[string]bool{}, ids: map[string]bool{}}
	surveyor := f.newDecoder(f.input.Features, s)
	if err := surveyor.readsAny(ctx, sample); err != nil {
		return Choice{}, err
	}
	if err := s.check(surveyor.layout, len(sample)); err != nil {
		return Choice{}, err
	}
	c := Choice{ID: s.sources[idSlot], Time: strings.Trim(s.sources[dateSlot]+","+s.sources[timeSlot], ",")}
	var err error
	if len(f.input.Features) > 0 {
		err = s.confirm(&c, f.input.Features)
	} else {
		err = s.discover(&c)
	}
	if err != nil {
		return Choice{}, err
	}
	if len(c.Features) > schemas.MaxFeatures {
		return Choice{}, config.Invalid("features", "there are %d, and the limit is %d: name fewer", len(c.Features), schemas.MaxFeatures)
	}
	slices.SortFunc(c.Features, compareNames)
	c.Features = slices.Compact(c.Features)
	if c.Time == "" {
		c.Clock = s.clock(c.Features)
	}
	c.hints = s.hints(&c, f.input)
	if err := f.Decoder(c.Features).readsAny(ctx, sample); err != nil {
		return Choice{}, err
	}
	return c, nil
}

func compareNames(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

// Log tells the user what was taken and what was not.
func (c Choice) Log() {
	details := []any{"features", list(c.Features)}
	for _, detail := range [][2]string{{"id", c.ID}, {"time", c.Time}, {"left_out", list(c.leftOut)}} {
		if detail[1] != "" {
			details = append(details, detail[0], detail[1])
		}
	}
	slog.Info("reading the input", details...)
	for _, hint := range c.hints[:min(len(c.hints), mostListed)] {
		slog.Warn(hint)
	}
}

// readsAny decodes the sample, and fails with the first cause if that gives nothing but rejections.
func (d *Decoder) readsAny(ctx context.Context, sample []record.Message) error {
	var batch schemas.Batch
	var first *schemas.Rejection
	for i := range sample {
		batch.Reset()
		if err := d.Append(ctx, &batch, &sample[i]); err != nil {
			return err
		}
		if len(batch.Times) > 0 {
			return nil
		}
		first = cmp.Or(first, batch.Records[0].Rejection)
	}
	if first != nil && (d.survey == nil || d.survey.records == 0) {
		return fmt.Errorf("none of the first %d records can be read: %w", len(sample), first)
	}
	return nil
}

// check refuses settings that name a field which the sample lacks.
func (s *survey) check(l *layout, records int) error {
	switch {
	case records == 0:
		return errors.New("there are no records")
	case s.records == 0:
		return config.Invalid("filter", "none of the first %d records passes; %s", records, s.found())
	}
	for slot, key := range [firstFilterSlot]string{"id", "time", "time", "measurement", "value", "label"} {
		if path := l.slots[slot].path; path != "" && path != None && s.sources[slot] == "" {
			return config.Invalid(key, "%q is in none of the first %d records; %s", path, records, s.found())
		}
	}
	for path := range s.paths {
		if l.readings == "" || isAncestor(l.readings, path) {
			return nil
		}
	}
	if l.readings != "" {
		return config.Invalid("readings", "%q is in none of the first %d records; %s", l.readings, records, s.found())
	}
	return nil
}

func (s *survey) found() string {
	if len(s.paths) == 0 {
		return "no fields were found"
	}
	return "the fields found are " + list(slices.SortedFunc(maps.Keys(s.paths), compareNames))
}

// confirm takes the features that the user named, in the input's own letter case.
func (s *survey) confirm(c *Choice, wanted []string) error {
	names := s.names()
	for _, feature := range wanted {
		t := s.tallies[feature]
		for _, name := range names {
			if t == nil && s.tallies[name].path == feature {
				t = s.tallies[name]
			} else if t == nil && strings.EqualFold(name, feature) {
				t, feature = s.tallies[name], name
			}
		}
		if t == nil {
			return config.Invalid("features", "%q never appears; the fields found are %s", feature, list(names))
		}
		if t.numbers == 0 && t.others > 0 {
			return config.Invalid("features", "%q holds no numbers, but values such as %q", feature, t.example)
		}
		if t.path == s.sources[labelSlot] {
			return config.Invalid("features", "%q is the label", feature)
		}
		c.Features = append(c.Features, feature)
	}
	return nil
}

// discover takes the fields that mostly hold numbers.
func (s *survey) discover(c *Choice) error {
	for _, name := range s.names() {
		t := s.tallies[name]
		why := t.leftOut
		switch {
		case why == inUse || slices.Contains(s.sources[:], t.path):
			continue
		case why != "" && (why != anID && why != aCounter || 2*t.fractions <= t.numbers):
		case t.isClock(name):
			why = "a time"
		case t.others > t.numbers:
			why = fmt.Sprintf("text such as '%s'", t.example)
		case t.numbers == 0 && !t.declared:
			why, c.Unsettled = "no values", true
		case t.mayBeStray && strayShare*t.numbers <= s.records:
			why, c.Unsettled = "seldom there", true
		default:
			c.Features = append(c.Features, name)
			continue
		}
		c.leftOut = append(c.leftOut, fmt.Sprintf("%s (%s)", name, why))
	}
	if len(c.Features) == 0 {
		return fmt.Errorf("no field holds numbers to cluster on: name them with --features; %s", cmp.Or(list(c.leftOut), s.found()))
	}
	return s.checkQuantities(c.Features)
}

// mostListed bounds the length of a message.
const mostListed = 40

func list(names []string) string {
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}
