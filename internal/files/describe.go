package files

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/scalar"
)

// A study works out from a sample how a table writes its numbers, times and ids.
type study struct {
	table   *decode.Table
	rows    [][][]byte
	columns []profile
	input   config.Input
	// doubtful tells that more rows may change the outcome.
	doubtful bool
}

// describe completes the table and the settings from the first rows, or from all that can be held
// if those leave doubt.
func describe(table *decode.Table, d *dialect, rows *rows, input *config.Input, file config.File) (err error) {
	var s study
	var found units
	for _, size := range []int{decode.SampleSize, allAhead} {
		lines, readErr := rows.peek(size)
		if readErr != nil {
			return readErr
		}
		s = study{table: table, rows: d.splitAll(lines), input: *input}
		s.columns = profileColumns(s.rows, len(table.Columns))
		if found = s.findUnits(file.Label); len(found) > 0 {
			for _, row := range s.rows {
				found.strip(row)
			}
			s.columns = profileColumns(s.rows, len(table.Columns))
		}
		s.chooseID()
		if err = errors.Join(s.chooseNotation(file.Decimal), s.chooseTime(), s.checkEncoding()); err == nil && !s.doubtful {
			break
		}
	}
	*input = s.input
	s.leaveOutCounters()
	s.chooseSplit(d, found)
	return err
}

// chooseSplit tells the decoder how to cut rows, and whether it may do that by itself.
func (s *study) chooseSplit(d *dialect, found units) {
	table := s.table
	d.width, d.required = len(table.Columns), s.requiredCells(d)
	table.Split = d.row
	if !d.aligned && !d.apostrophes {
		table.Delimiter = d.delimiter
	}
	if len(found) > 0 {
		table.Split, table.Delimiter = withoutUnits(table.Split, found), 0
	}
	if s.input.Time != decode.None {
		return
	}
	if captions := s.captions(); len(captions) > 0 {
		table.Split, table.Delimiter = withoutSummaries(table.Split, captions), 0
	}
}

// requiredCells lets a row leave out only those last cells that hold neither numbers nor times, or
// that most rows leave out.
func (s *study) requiredCells(d *dialect) int {
	required := s.table.Index(s.input.ID) + 1
	for i, column := range s.columns {
		if column.isTyped() || d.aligned && column.present > 0 {
			required = max(required, i+1)
		}
	}
	if d.width > 0 && !d.aligned {
		return min(required, d.width)
	}
	return required
}

// best returns the column of the highest positive rank that the user has not made a feature, or -1.
func (s *study) best(rank func(name string, p profile) int) int {
	best, highest := -1, 0
	for i, name := range s.table.Columns {
		isFeature := slices.ContainsFunc(s.input.Features, func(feature string) bool { return strings.EqualFold(feature, name) })
		if r := rank(name, s.columns[i]); r > highest && s.columns[i].present > 0 && !isFeature {
			best, highest = i, r
		}
	}
	return best
}

func (s *study) chooseID() {
	if s.input.ID != "" {
		return
	}
	s.input.ID = decode.None
	if i := s.best(func(name string, p profile) int {
		if strings.EqualFold(name, "id") && p.isCounter() {
			s.doubtful = true // A large fleet may just not have come round yet.
			return 0
		}
		if p.mostly(p.fractions) || 2*p.present < len(s.rows) {
			return 0
		}
		return decode.IDRank(name)
	}); i >= 0 {
		s.input.ID = s.table.Columns[i]
	}
}

// leaveOutCounters marks row numbers that have no usual name, and clocks other than the time.
func (s *study) leaveOutCounters() {
	for i, name := range s.table.Columns {
		p := s.columns[i]
		othersNumeric := slices.ContainsFunc(s.columns[i+1:], profile.isNumeric)
		switch {
		case p.isCounter() && othersNumeric && i == 0 && p.lowest <= 1 && p.lowest >= 0:
			s.table.LeftOut[name] = "a counter"
		case p.numbers >= minCounted && p.rises == p.numbers-1 && runningName.MatchString(name):
			s.table.LeftOut[name] = "a counter"
		}
	}
}

var runningName = regexp.MustCompile(`(?i)time|elapsed|millis|seconds|sample|step|tick|number|row|^n$|^i$`)

func (s *study) chooseNotation(setting string) error {
	var pointOnly, commaOnly int
	var ambiguous []byte
	var byPoint, byComma string
	for i, p := range s.columns {
		if p.isNumeric() {
			if p.pointOnly > p.commaOnly {
				byPoint = s.table.Columns[i]
			} else if p.commaOnly > 0 {
				byComma = s.table.Columns[i]
			}
			pointOnly, commaOnly = pointOnly+p.pointOnly, commaOnly+p.commaOnly
			if ambiguous == nil {
				ambiguous = p.ambiguous
			}
		}
	}
	s.table.Notation = scalar.Point
	switch {
	case setting == "point":
	case setting != "comma" && byPoint != "" && byComma != "":
		return config.Invalid("decimal", "the column %s has decimal points and %s has commas: set it to the mark of the features", byPoint, byComma)
	case setting == "comma" || commaOnly > pointOnly:
		s.table.Notation = scalar.Comma
	case ambiguous != nil && pointOnly == 0:
		return config.Invalid("decimal", "the comma in %s may be a decimal mark or part thousands: set it to comma or point", ambiguous)
	}
	if setting == "point" || setting == "comma" {
		return nil
	}
	return s.checkThousands()
}

// checkThousands refuses a column such as 950, 980, 1.020, whose mark would be read as decimal.
func (s *study) checkThousands() error {
	for i, p := range s.columns {
		decisive := p.pointOnly
		if s.table.Notation == scalar.Comma {
			decisive = p.commaOnly
		}
		if decisive == 0 && p.hundreds > 1 && bytes.IndexByte(p.grouped, byte(s.table.Notation)) >= 0 {
			return config.Invalid("decimal", "in the column %s, %s stands among whole hundreds, so its mark may part thousands: "+
				"set it to the decimal mark, or save the numbers without separators", s.table.Columns[i], p.grouped)
		}
	}
	return nil
}

func (s *study) checkEncoding() error {
	if i := s.table.Index(s.input.ID); i >= 0 && s.columns[i].garbled != nil {
		return config.Invalid("encoding", "the sensor id %.60q is not UTF-8: name the file's encoding, such as windows-1252", s.columns[i].garbled)
	}
	return nil
}
