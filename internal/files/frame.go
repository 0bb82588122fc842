package files

import (
	"errors"
	"fmt"
	"slices"

	"escalier/config"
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
