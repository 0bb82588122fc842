package files

import (
	"bytes"
	"slices"
	"strconv"

	"escalier/internal/decode"
)

// findHeader returns the header, if there is one, and the index of the first data row. Above the
// header there may be titles and details of the export, and below it units.
func findHeader(rows [][][]byte, width int) (header [][]byte, first int) {
	later := profileColumns(rows[len(rows)/2:], width)
	if isNumbering(rows[0], later) {
		return rows[0], 1
	}
	// Data may have begun with a faulty row, which stands unless a better header follows.
	best, begun := 0, false
	for i, row := range rows {
		fitting, unfit := fit(row, later)
		isWhole, isWide := len(row) >= width, len(row) >= width-1 && filledWidth(row) > 0
		switch isClean := fitting > 0 && unfit == 0; {
		case isClean && (isWhole || isWide && fitting > 1 && fitting == len(row)):
			return header, first
		case header != nil && isWhole && fitting > 0 && fitting >= unfit:
			begun = true
		case isWide && headerScore(row, width) > best:
			header, best, first, begun = row, headerScore(row, width), i+1, false
		case isClean && filledWidth(header) > 1:
			begun = true
		case !begun && (header == nil || !isWhole || fitting == 0 && (unfit > 0 || len(row[0]) == 0)):
			first = i + 1
		}
	}
	if !begun {
		first = len(rows)
	}
	return header, first
}

// isNumbering tells the header 0,1,2 that pandas gives to columns without names.
func isNumbering(row [][]byte, columns []profile) bool {
	if len(row[0]) == 0 {
		row = row[1:]
	}
	for i, cell := range row {
		if string(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return len(row) > 1 && columns[len(columns)-1].mostly(columns[len(columns)-1].fractions)
}

// fit counts the cells that do and do not hold what their column holds further down.
func fit(row [][]byte, columns []profile) (fitting, unfit int) {
	for i, cell := range row[:min(len(row), len(columns))] {
		var p profile
		switch p.add(cell); {
		case p.present == 0 || !columns[i].isTyped():
		case p.isTyped() && p.isMeasured() == columns[i].isMeasured():
			fitting++
		default:
			unfit++
		}
	}
	return fitting, unfit
}

// headerScore is higher for more distinct names, for one that usually names the time or the id, and
// for a row no wider than the table.
func headerScore(row [][]byte, width int) int {
	names, usual, fits := map[string]bool{}, 0, 0
	if filledWidth(row) <= width {
		fits = 1
	}
	for _, cell := range row[:min(len(row), width)] {
		if name := string(cell); !isBlank(cell) {
			names[name] = true
			usual = max(usual, min(decode.IDRank(name), 1), 2*min(decode.TimeRank(name), 1))
		}
	}
	return 2*len(names) + usual + fits
}

// isOtherHeader tells a header with other columns or another order, as when files are joined.
func isOtherHeader(table *decode.Table, row []byte) bool {
	cells, err := table.Split(row)
	if err != nil {
		return false
	}
	var all profile
	known, moved := 0, false
	for i, cell := range cells {
		if all.add(cell); all.numbers+all.dates > 0 {
			return false
		}
		if at := slices.Index(table.Columns, string(bytes.TrimLeft(cell, "\ufeff# "))); at >= 0 {
			known, moved = known+1, moved || at != i
		}
	}
	return known > 0 && (moved || 2*known < all.present)
}
