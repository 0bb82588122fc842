package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/schemas"
)

// maxColumns leaves room for columns that are not features.
const maxColumns = 8 * schemas.MaxFeatures

// readTable reads past the title and header of delimited text, and describes its rows.
func readTable(rows *rows, input *config.Input, file config.File) (*decode.Table, error) {
	lines, err := rows.peek(decode.SampleSize)
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0:
		return nil, errNoRows
	case isIntelLog(lines):
		return intelTable(input), nil
	}
	d, err := chooseDialect(lines, file.Delimiter)
	if err != nil {
		return nil, err
	}
	cells := d.splitAll(lines)
	header, first := findHeader(cells, d.width)
	if first == len(cells) {
		return nil, errors.New("the file has no data rows with numbers")
	}
	table := &decode.Table{LeftOut: map[string]string{}}
	if err := nameColumns(table, header, cells[first:], d.width); err != nil {
		return nil, err
	}
	rows.skip(first)
	return table, describe(table, d, rows, input, file)
}

// intelLine matches date, time, epoch, mote and four values, or the first few of them.
var intelLine = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)? \d+( \d*(( [-+.e\d]*){4})?)? *$`)

// isIntelLog recognises the layout of the Intel Berkeley Research Lab's log, which has no header.
func isIntelLog(lines [][]byte) bool {
	lines = lines[:min(len(lines), 100)]
	matches, whole := 0, false
	for _, line := range lines {
		if intelLine.Match(line) {
			matches++
			whole = whole || len(bytes.Fields(line)) > 4
		}
	}
	return whole && intelLine.Match(lines[0]) && 2*matches > len(lines)
}

func intelTable(input *config.Input) *decode.Table {
	columns := []string{"date", "time", "epoch", "moteid", "temperature", "humidity", "light", "voltage"}
	if len(input.Features) == 0 {
		input.Features = columns[4:]
	}
	if input.Time == "" || input.Time == "time" {
		input.Time = "date,time"
	}
	// Single spaces part the fields: a missing value is an empty one.
	d := &dialect{delimiter: ' ', required: len(columns), width: len(columns)}
	return &decode.Table{Columns: columns, Split: d.row, Delimiter: d.delimiter, Notation: '.'}
}

// chooseDialect takes the first delimiter that gives most of the later lines the same width.
func chooseDialect(lines [][]byte, setting string) (*dialect, error) {
	candidates := []dialect{{delimiter: '\t'}, {delimiter: ';'}, {delimiter: '|'}, {delimiter: ','}, {delimiter: ' ', aligned: true}}
	switch {
	case setting == "tab" || setting == `\t`:
		candidates = candidates[:1]
	case setting == "space" || setting == " ":
		candidates = candidates[4:]
	case len(setting) == 1:
		candidates = []dialect{{delimiter: setting[0]}}
	case setting != "":
		return nil, config.Invalid("delimiter", "%q is not one ASCII character, tab or space", setting)
	}
	later := lines[len(lines)/2:]
	chosen := &dialect{delimiter: '\n', width: 1}
	for _, d := range candidates {
		agreeing := d.measure(later)
		// Single spaces, with missing values as empty fields, if that fits better.
		if single := (dialect{delimiter: ' '}); d.aligned && single.measure(later) > agreeing {
			d, agreeing = single, single.measure(later)
		}
		if d.width > 1 && (3*agreeing > len(later) || setting != "") {
			chosen = &d
			break
		}
	}
	if chosen.width > maxColumns {
		return nil, fmt.Errorf("the table has %d columns, and the limit is %d", chosen.width, maxColumns)
	}
	return chosen, nil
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
	best := 0
	for i, row := range rows {
		fitting, unfit := fit(row, later)
		switch isWide := len(row) >= width-1 && filledWidth(row) > 0; {
		case len(row) >= width && fitting > 0 && (unfit == 0 || header != nil && fitting >= unfit):
			return header, i
		case isWide && headerScore(row) > best:
			header, best = row, headerScore(row)
		case header != nil && len(row) < width && fitting > 0 && unfit == 0 && best > 2:
			return header, i // A data row that is cut short.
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

// headerScore is higher for more distinct names, and for one that usually names the id or the time.
func headerScore(row [][]byte) int {
	names, usual := map[string]bool{}, 0
	for _, cell := range row {
		if name := string(cell); !isBlank(cell) {
			names[name] = true
			if decode.IDRank(name) > 0 || decode.TimeRank(name) > 0 {
				usual = 1
			}
		}
	}
	return 2*len(names) + usual
}

// nameColumns gives every column a name of its own.
func nameColumns(table *decode.Table, header [][]byte, data [][][]byte, width int) error {
	if len(header) > 1 && string(header[0]) == "#" && len(header) == width+1 {
		header = header[1:] // The header is a comment.
	} else if len(header) > 0 && len(header[0]) > 1 {
		header[0] = bytes.TrimLeft(header[0], "# ")
	}
	if header != nil && len(header) == width-1 && slices.ContainsFunc(data, func(row [][]byte) bool { return filledWidth(row) > filledWidth(header) }) {
		if !hasRowNames(data) {
			return fmt.Errorf("the header has %d names, but the rows have %d fields (if commas are decimal marks, set --delimiter ';')", len(header), width)
		}
		header = slices.Insert(header, 0, nil)
	}
	for i := range max(width, filledWidth(header)) {
		name := "column" + strconv.Itoa(i+1)
		switch {
		case header == nil:
		case i >= len(header) || isBlank(header[i]):
			table.LeftOut[name] = "unnamed"
		case !utf8.Valid(header[i]):
			return config.Invalid("encoding", "the column name %q is not UTF-8: name the file's encoding, such as windows-1252", header[i])
		default:
			name = string(norm.NFC.Bytes(bytes.Join(bytes.Fields(header[i]), []byte(" "))))
		}
		if slices.Contains(table.Columns, name) {
			name += "_" + strconv.Itoa(i+1)
		}
		table.Columns = append(table.Columns, name)
	}
	return nil
}

// hasRowNames tells whether the first column has distinct values, as R writes them without a
// header, or is the date of a time that spaces have cut in two.
func hasRowNames(data [][][]byte) bool {
	seen := map[string]bool{}
	for _, row := range data {
		seen[string(row[0])] = true
	}
	return len(seen) == len(data) || profileColumns(data, 1)[0].isDate()
}
