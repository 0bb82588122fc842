package files

import (
	"bytes"
	"math"
	"unicode/utf8"

	"escalier/internal/scalar"
)

// A profile is what a sample shows of a column.
type profile struct {
	// present counts the cells with a value; the other counts are of those.
	present, numbers, fractions, clocks int
	// dates counts cells that begin with a date, and stamps those of them that go on.
	dates, stamps int
	// Some numbers can be read only with a decimal point, some only with a comma.
	pointOnly, commaOnly int
	// ambiguous is a number whose comma may be either mark, and garbled a text that is not UTF-8.
	ambiguous, garbled []byte
	// grouped is a number whose point or comma may part thousands, and hundreds counts the changes
	// among the whole numbers of three digits.
	grouped         []byte
	hundreds        int
	lastHundred     float64
	lowest, highest float64
	// unit is the first that stands behind a number, and withUnit counts the cells that end in it.
	unit     []byte
	withUnit int
	// steps counts the numbers that are one more than the last, and rises those that are more.
	last         float64
	steps, rises int
}

func profileColumns(rows [][][]byte, width int) []profile {
	columns := make([]profile, width)
	for _, row := range rows {
		for i, cell := range row[:min(len(row), width)] {
			columns[i].add(cell)
		}
	}
	return columns
}

func (p *profile) add(cell []byte) {
	if scalar.IsMissing(cell) || isBlank(cell) {
		return
	}
	p.present++
	x, byPoint := scalar.Point.Parse(cell)
	y, byComma := scalar.Comma.Parse(cell)
	switch {
	case byPoint && byComma:
		p.addEither(cell, x, y)
	case byPoint:
		p.pointOnly++
	case byComma:
		p.commaOnly, x = p.commaOnly+1, y
	default:
		p.addText(cell)
		return
	}
	if x != math.Trunc(x) {
		p.fractions++
	}
	if p.numbers++; p.numbers == 1 {
		p.lowest, p.highest = x, x
	} else if x > p.last {
		if p.rises++; x == p.last+1 {
			p.steps++
		}
	}
	p.lowest, p.highest, p.last = min(p.lowest, x), max(p.highest, x), x
}

// addEither takes a number that is x with a decimal point and y with a comma.
func (p *profile) addEither(cell []byte, x, y float64) {
	switch {
	case x != y:
		if p.grouped = cell; math.Abs(y) < math.Abs(x) && p.ambiguous == nil {
			p.ambiguous = cell
		}
	case x >= 100 && x < 1000 && x != p.lastHundred:
		p.hundreds, p.lastHundred = p.hundreds+1, x
	}
}

func (p *profile) addText(cell []byte) {
	if p.unit == nil {
		p.unit = scalar.UnitOf(cell)
	}
	if p.unit != nil && bytes.Equal(scalar.UnitOf(cell), p.unit) {
		p.withUnit++
	}
	if isDate, more := scalar.IsDate(cell); isDate {
		if p.dates++; more {
			p.stamps++
		}
	}
	if scalar.IsClock(cell) {
		p.clocks++
	}
	if p.garbled == nil && !utf8.Valid(cell) {
		p.garbled = cell
	}
}

func (p profile) mostly(count int) bool { return count > 0 && 2*count >= p.present }

func (p profile) isNumeric() bool { return p.mostly(p.numbers) }
func (p profile) isStamp() bool   { return p.mostly(p.stamps) }
func (p profile) isDate() bool    { return p.mostly(p.dates) && !p.isStamp() && p.dates >= p.clocks }
func (p profile) isClock() bool   { return p.mostly(p.clocks) && p.clocks >= p.dates }

func (p profile) isMeasured() bool { return p.mostly(p.numbers + p.withUnit) }
func (p profile) isTyped() bool    { return p.isMeasured() || p.mostly(p.dates) || p.mostly(p.clocks) }

// minCounted is how many rows it takes to tell a counter from a measurement that happens to rise.
const minCounted = 8

// isCounter tells a column that only ever rises, and nearly always by one.
func (p profile) isCounter() bool {
	return p.numbers >= minCounted && p.rises == p.numbers-1 && 2*p.steps > p.rises
}
