package decode

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"escalier/internal/record"
	"escalier/schemas"
)

// A rowPlan holds the place of each column's feature, or else one of these.
type rowPlan []int

const (
	skipCell = -1 - iota
	idCell
	dateCell
	timeCell
	labelCell
)

// planRows compiles the columns for appendPlainRow, unless the settings ask for more than it does.
func (d *Decoder) planRows() (plan rowPlan) {
	l, table := d.configured, d.format.file.Table
	if table.Delimiter == 0 || l.single || l.hasMarkers || len(l.slots) > firstFilterSlot || l.slots[idSlot].hasLevel {
		return nil
	}
	for _, f := range d.columns {
		plan = append(plan, f.feature)
	}
	for i := range d.features {
		if !slices.Contains(plan, i) {
			return nil
		}
	}
	for slot, cell := range map[int]int{idSlot: idCell, dateSlot: dateCell, timeSlot: timeCell, labelSlot: labelCell} {
		switch path := l.slots[slot].path; {
		case path == None || path == "" && (slot == dateSlot || slot == labelSlot):
		case table.Index(path) < 0 || plan[table.Index(path)] != skipCell:
			return nil
		default:
			plan[table.Index(path)] = cell
		}
	}
	return plan
}

// appendPlainRow is a short cut for a good row that is simply a cell per column, without quotes or
// padding. At anything else it adds nothing and reports false, and the general way decides.
func (d *Decoder) appendPlainRow(b *schemas.Batch, m *record.Message) bool {
	row, at, delimiter := m.Value, 0, d.format.file.Table.Delimiter
	values := slices.Grow(b.Values, len(d.features))[:len(b.Values)+len(d.features)]
	reading := values[len(b.Values):]
	var cells [-labelCell][]byte
	for _, place := range d.plan {
		if at > len(row) {
			return false
		}
		end := cellEnd(row, at, delimiter)
		cell := row[at:end]
		if at = end + 1; place >= 0 {
			var ok bool
			if reading[place], ok = d.notation.Parse(cell); !ok {
				return false
			}
		} else if cells[^place] = cell; len(cell) > 0 && (cell[0] <= '"' || cell[len(cell)-1] <= ' ') {
			return false
		}
	}
	id, time, err := cells[^idCell], schemas.NoTime, error(nil)
	if cells[^dateCell] != nil {
		time, err = d.times.Join(cells[^dateCell], cells[^timeCell])
	} else if cells[^timeCell] != nil {
		time, err = d.times.Parse(cells[^timeCell])
	}
	if at <= len(row) || err != nil || !hasValue(reading) || !isASCII(id) || len(id) > schemas.MaxSensorLength {
		return false
	}
	d.label = cells[^labelCell]
	b.Sensors, b.Times, b.Values = append(b.Sensors, d.keep(id)), append(b.Times, time), values
	b.Records = append(b.Records, schemas.Record{Partition: m.Partition, Offset: m.Offset, Key: m.Key, Readings: 1})
	return true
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
