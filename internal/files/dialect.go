package files

import (
	"bytes"
	"fmt"
)

// A dialect cuts rows into cells. It does the work of encoding/csv without a string per row.
type dialect struct {
	delimiter byte
	// aligned tells that any run of spaces and tabs parts two cells, so that none is empty.
	aligned bool
	// apostrophes may quote as well, and a backslash then escapes.
	apostrophes bool
	// A row has from required to width cells, not counting blank ones at its end.
	required, width int

	cells    [][]byte
	unquoted []byte
}

// row cuts a data row into exactly width cells.
func (d *dialect) row(line []byte) ([][]byte, error) {
	cells := d.split(line)
	if len(cells) == d.width {
		return cells, nil
	}
	if len(cells) < d.required || filledWidth(cells) > d.width {
		return nil, fmt.Errorf("the row %.60q has %d fields, and the table has %d", line, len(cells), d.width)
	}
	for len(cells) < d.width {
		cells = append(cells, nil)
	}
	d.cells = cells
	return cells[:d.width], nil
}

// filledWidth counts the cells up to the last that is not blank.
func filledWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}

func trim(cell []byte) []byte {
	for len(cell) > 0 && cell[0] <= ' ' {
		cell = cell[1:]
	}
	for len(cell) > 0 && cell[len(cell)-1] <= ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func (d *dialect) isQuoted(text []byte) bool {
	return len(text) > 0 && (text[0] == '"' || d.apostrophes && text[0] == '\'')
}

// split returns the cells, trimmed and unquoted. They are valid until the next call.
func (d *dialect) split(line []byte) [][]byte {
	d.cells, d.unquoted = d.cells[:0], d.unquoted[:0]
	if d.aligned {
		line = trim(line)
	}
	for {
		for len(line) > 0 && line[0] <= ' ' && (d.aligned || line[0] != d.delimiter) {
			line = line[1:]
		}
		cell, rest, isQuoted := d.cutQuoted(line)
		end := 0
		for end < len(rest) && rest[end] != d.delimiter && (!d.aligned || rest[end] != '\t') {
			end++
		}
		if !isQuoted || len(trim(rest[:end])) > 0 {
			cell = line[:len(line)-len(rest)+end]
		}
		if d.cells = append(d.cells, trim(cell)); end == len(rest) {
			return d.cells
		}
		line = rest[end+1:]
	}
}

// cutQuoted reads the quoted text that line begins with, if it does.
func (d *dialect) cutQuoted(line []byte) (text, rest []byte, ok bool) {
	if !d.isQuoted(line) {
		return nil, line, false
	}
	quote, start := line[0], len(d.unquoted)
	if end := bytes.IndexByte(line[1:], quote) + 1; end > 0 && !d.apostrophes && (end+1 == len(line) || line[end+1] != quote) {
		return line[1:end], line[end+1:], true
	}
	for i := 1; i < len(line); i++ {
		if i+1 < len(line) && (line[i] == quote && line[i+1] == quote || d.apostrophes && line[i] == '\\') {
			i++
		} else if line[i] == quote {
			return d.unquoted[start:], line[i+1:], true
		}
		d.unquoted = append(d.unquoted, line[i])
	}
	return nil, line, false
}

// splitAll cuts lines into cells that stay valid.
func (d *dialect) splitAll(lines [][]byte) [][][]byte {
	table := make([][][]byte, len(lines))
	for i, line := range lines {
		d.cells, d.unquoted = make([][]byte, 0, len(d.cells)), nil
		table[i] = d.split(line)
	}
	d.cells, d.unquoted = nil, nil
	return table
}
