package files

import (
	"errors"
	"fmt"
	"slices"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/schemas"
)

// maxColumns leaves room for columns that are not features.
const maxColumns = 8 * schemas.MaxFeatures

// A frame is one way to see the first lines of a file as a table.
type frame struct {
	dialect
	// header is nil if there is none.
	header [][]byte
	data   [][][]byte
}

// findFrame takes the first delimiter that gives a table with a whole header, or else any table.
func findFrame(lines [][]byte, setting string) (*frame, error) {
	candidates, err := dialects(setting)
	if err != nil {
		return nil, err
	}
	later := lines[len(lines)/2:]
	var found *frame
	for _, d := range candidates {
		agreeing := d.measure(later)
		// Single spaces, with missing values as empty fields, if that fits better.
		if single := (dialect{delimiter: ' '}); d.aligned && single.measure(later) > agreeing {
			d, agreeing = single, single.measure(later)
		}
		if d.width > maxColumns {
			return nil, fmt.Errorf("the table has %d columns, and the limit is %d", d.width, maxColumns)
		}
		if setting == "" && (3*agreeing <= len(later) || d.width == 1 && d.delimiter != oneColumn) {
			continue
		}
		cells := d.splitAll(lines)
		switch header, first := findHeader(cells, d.width); {
		case first == len(cells), header == nil && d.delimiter == ' ' && setting == "" && isProse(cells[first:], d.width):
		case found == nil && len(header) < d.width:
			found = &frame{d, header, cells[first:]}
			// Names that are too few for the rows must not pass for a title.
			if header == nil && first > 0 && !d.aligned && len(cells[first-1]) > 1 && lines[first-1][0] != '#' {
				found.header = cells[first-1]
			}
		case len(header) >= d.width && (found == nil || found.header == nil && d.width > 1):
			return &frame{d, header, cells[first:]}, nil
		}
	}
	if found == nil {
		return nil, errors.New("the file has no data rows with numbers (--delimiter names an unusual separator)")
	}
	return found, nil
}

// isProse tells lines of words that happen to hold a number from a table without a header.
func isProse(rows [][][]byte, width int) bool {
	return 2*len(slices.DeleteFunc(profileColumns(rows, width), profile.isTyped)) > width
}

// oneColumn is the delimiter of a table that needs none.
const oneColumn = '\n'

// dialects lists those that the setting allows. A comma or a space may also be part of a value, so
// they come late.
func dialects(setting string) ([]dialect, error) {
	spaces := dialect{delimiter: ' ', aligned: true}
	switch {
	case setting == "":
		return []dialect{{delimiter: '\t'}, {delimiter: ';'}, {delimiter: '|'}, {delimiter: ','}, spaces, {delimiter: oneColumn}}, nil
	case setting == "tab" || setting == `\t`:
		return []dialect{{delimiter: '\t'}}, nil
	case setting == "space" || setting == " ":
		return []dialect{spaces}, nil
	case len(setting) == 1:
		return []dialect{{delimiter: setting[0]}}, nil
	}
	return nil, config.Invalid("delimiter", "%q is not one ASCII character, tab or space", setting)
}

// measure sets the width that most lines have, and counts them.
func (d *dialect) measure(lines [][]byte) int {
	counts := map[int]int{}
	for _, line := range lines {
		width := len(d.split(line))
		if counts[width]++; counts[width] > counts[d.width] {
			d.width = width
		}
	}
	return counts[d.width]
}

// findHeader returns the header, if there is one, and the index of the first data row. Around the
// header there may be titles, details of the export and units.
func findHeader(rows [][][]byte, width int) (header [][]byte, first int) {
	later := profileColumns(rows[len(rows)/2:], width)
	best, first := 0, 0
	for i, row := range rows {
		fitting, unfit := fit(row, later)
		switch isWide := len(row) >= width-1 && filledWidth(row) > 0; {
		case len(row) >= width && fitting > 0 && (unfit == 0 || header != nil && fitting >= unfit):
			return header, first
		case isWide && fitting > 1 && fitting == len(row):
			return header, first // A data row that is cut short.
		case isWide && headerScore(row, width) > best:
			header, best, first = row, headerScore(row, width), i+1
		case header != nil && len(row) < width && fitting > 0 && unfit == 0 && filledWidth(header) > 1:
			return header, first
		case header == nil || len(row) < width || fitting == 0 && (unfit > 0 || len(row[0]) == 0):
			first = i + 1 // Any other row is data, though it has no good values yet.
		}
	}
	return header, len(rows)
}

// fit counts the cells that do and do not hold what their column holds further down.
func fit(row [][]byte, columns []profile) (fitting, unfit int) {
	for i, cell := range row[:min(len(row), len(columns))] {
		var p profile
		switch p.add(cell); {
		case p.present == 0 || !columns[i].isTyped():
		case p.isTyped():
			fitting++
		default:
			unfit++
		}
	}
	return fitting, unfit
}

// headerScore is higher for more distinct names, for one that usually names the id or the time, and
// for a row no wider than the table.
func headerScore(row [][]byte, width int) int {
	names, usual, fits := map[string]bool{}, 0, 0
	if filledWidth(row) <= width {
		fits = 1
	}
	for _, cell := range row[:min(len(row), width)] {
		if name := string(cell); !isBlank(cell) {
			names[name] = true
			if decode.IDRank(name) > 0 || decode.TimeRank(name) > 0 {
				usual = 1
			}
		}
	}
	return 2*len(names) + usual + fits
}
