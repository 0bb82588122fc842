package files

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"escalier/config"
	"escalier/internal/decode"
)

// readTable reads past the title and header of delimited text, and describes its rows.
func readTable(rows *rows, input *config.Input, file config.File) (*decode.Table, error) {
	lines, err := rows.peek(decode.SampleSize)
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0:
		return nil, errNoRows
	case isIntelLog(lines):
		return intelTable(input, file.Label), nil
	}
	f, err := findFrame(lines, file.Delimiter)
	if err != nil {
		return nil, err
	}
	header, err := f.alignHeader()
	if err != nil {
		return nil, err
	}
	table := &decode.Table{LeftOut: map[string]string{}}
	if err := nameColumns(table, header, f.width); err != nil {
		return nil, err
	}
	rows.skip(len(lines) - len(f.data))
	return table, describe(table, &f.dialect, rows, input, file)
}

// alignHeader returns the header with each name above its column.
func (f *frame) alignHeader() ([][]byte, error) {
	header := f.header
	if header == nil {
		return nil, nil
	}
	if string(header[0]) == "#" && len(header) == f.width+1 {
		header = header[1:] // The header is a comment.
	} else if len(header[0]) > 1 {
		header[0] = bytes.TrimLeft(header[0], "# ")
	}
	isShort := len(header) < f.width && slices.ContainsFunc(f.data, func(row [][]byte) bool { return filledWidth(row) > filledWidth(header) })
	switch {
	case isShort && len(header) == f.width-1 && hasRowNames(f.data):
		return slices.Insert(header, 0, nil), nil
	case isShort:
		return nil, fmt.Errorf("the header has %d names, but the rows have %d fields (if commas are decimal marks, set --delimiter ';')", len(header), f.width)
	case f.aligned && len(header) > f.width:
		return nil, fmt.Errorf("the header has %d names, but the rows have %d fields: put names with spaces in quotes", len(header), f.width)
	}
	return header, nil
}

// nameColumns gives every column a name of its own.
func nameColumns(table *decode.Table, header [][]byte, width int) error {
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
