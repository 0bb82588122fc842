package decode

import (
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
	cells, err := d.format.file.Table.Split(row)
	if err != nil {
		return reject(Malformed, "%v", err)
	}
	d.begin(d.configured)
	for i, f := range d.columns {
		d.setNumeral(f, cells[i])
	}
	return nil
}
