package files

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"escalier/internal/decode"
)

// A splitFunc cuts a row into a cell per column.
type splitFunc = func(row []byte) ([][]byte, error)

// units holds the unit that a column writes behind its numbers, by column.
type units map[int][]byte

// findUnits takes the unit that most cells of a column have. A cell with another, such as kW among
// W, stays text and is rejected.
func (s *study) findUnits(label string) units {
	found := units{}
	for i, name := range s.table.Columns {
		p := s.columns[i]
		if p.unit == nil || decode.IDRank(name) > 0 || strings.EqualFold(name, s.input.ID) || strings.EqualFold(name, label) {
			continue
		}
		if p.mostly(p.withUnit) {
			found[i] = p.unit
		}
	}
	return found
}

func (u units) strip(cells [][]byte) {
	for i, unit := range u {
		if i < len(cells) {
			cells[i] = bytes.TrimSpace(bytes.TrimSuffix(cells[i], unit))
		}
	}
}

func withoutUnits(split splitFunc, u units) splitFunc {
	return func(row []byte) ([][]byte, error) {
		cells, err := split(row)
		u.strip(cells)
		return cells, err
	}
}

// isSummary tells the caption of a spreadsheet's summary row.
func isSummary(cell []byte) bool {
	var buffer [len("standard deviation:")]byte
	if len(cell) > len(buffer) {
		return false
	}
	letters := buffer[:0]
	for _, c := range cell {
		if c != ' ' && c != '.' && c != ':' {
			letters = append(letters, c|' ') // In lower case.
		}
	}
	switch string(letters) {
	case "total", "totals", "subtotal", "grandtotal", "sum", "count", "mean", "average", "avg", "median",
		"min", "minimum", "max", "maximum", "stdev", "stddev", "standarddeviation":
		return true
	}
	return false
}

// captions lists the columns before the measurements, where a spreadsheet names a summary row.
// One in which such a word is common holds it as data.
func (s *study) captions() (columns []int) {
	for i, name := range s.table.Columns {
		if s.columns[i].isNumeric() && s.table.LeftOut[name] == "" && i != s.table.Index(s.input.ID) {
			break
		}
		counts := map[string]int{}
		isCommon := slices.ContainsFunc(s.rows, func(row [][]byte) bool {
			if i >= len(row) || !isSummary(row[i]) {
				return false
			}
			counts[string(row[i])]++
			return counts[string(row[i])] > max(1, len(s.rows)/20)
		})
		if !isCommon {
			columns = append(columns, i)
		}
	}
	return columns
}

// withoutSummaries refuses a spreadsheet's summary row, which no time column is there to give away.
func withoutSummaries(split splitFunc, captions []int) splitFunc {
	return func(row []byte) ([][]byte, error) {
		cells, err := split(row)
		if err != nil {
			return nil, err
		}
		for _, i := range captions {
			if isSummary(cells[i]) {
				return nil, errors.New("the row is a summary of others: " + string(cells[i]))
			}
		}
		return cells, nil
	}
}
