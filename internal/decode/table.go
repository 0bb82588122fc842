package decode

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"time"

	"escalier/internal/scalar"
)

// A Table describes rows of delimited text.
type Table struct {
	// Columns names the cells of a row.
	Columns []string
	// Split cuts a row into a cell per column. The cells are valid until the next call.
	Split func(row []byte) ([][]byte, error)
	// Delimiter, unless 0, parts the cells of rows without quotes or padding, which then need no Split.
	Delimiter byte
	Notation  scalar.Notation
	// Zone is the zone that the file names for its times, if any.
	Zone *time.Location
	// LeftOut says of each column that is a feature only on request why that is.
	LeftOut map[string]string
}

// Index returns the position of the named column, in any letter case, or -1.
func (t *Table) Index(name string) int {
	if i := slices.Index(t.Columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.Columns, func(column string) bool { return strings.EqualFold(column, name) })
}

func (d *Decoder) walkRow(row []byte) error {
	table := d.format.file.Table
	if d.begin(d.configured); table.Delimiter != 0 && d.walkPlainRow(row, table.Delimiter) {
		return nil
	}
	cells, err := table.Split(row)
	if err != nil {
		return reject(Malformed, "%v", err)
	}
	d.begin(d.configured)
	for i, f := range d.columns {
		d.setNumeral(f, cells[i])
	}
	return nil
}

// walkPlainRow reads a row in one pass. It gives up on one that is not simply a cell per column,
// without quotes or padding.
func (d *Decoder) walkPlainRow(row []byte, delimiter byte) bool {
	at := 0
	for _, f := range d.columns {
		if at > len(row) {
			return false
		}
		end := cellEnd(row, at, delimiter)
		cell := row[at:end]
		if at = end + 1; len(cell) > 0 && (cell[0] <= '"' || cell[len(cell)-1] <= ' ') {
			return false
		}
		if f.wanted {
			d.setNumeral(f, cell)
		}
	}
	return at > len(row)
}

// cellEnd finds the next delimiter or the row's end. Cells are too short for bytes.IndexByte to pay.
func cellEnd(row []byte, at int, delimiter byte) int {
	const eachByte = 0x0101010101010101
	for ; at < len(row) && at+8 <= cap(row); at += 8 {
		word := binary.LittleEndian.Uint64(row[at:at+8]) ^ uint64(delimiter)*eachByte
		if found := (word - eachByte) &^ word & (0x80 * eachByte); found != 0 {
			return min(at+bits.TrailingZeros64(found)/8, len(row))
		}
	}
	for at < len(row) && row[at] != delimiter {
		at++
	}
	return min(at, len(row))
}
