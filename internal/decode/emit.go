package decode

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"escalier/internal/scalar"
	"escalier/schemas"
)

// emit appends the record's readings. One bad reading rejects the record, so that it is kept whole
// as a dead letter. A reading without features is passed over if the record has others.
func (d *Decoder) emit(b *schemas.Batch) *schemas.Rejection {
	first, empty := len(b.Times), false
	for i := range d.drafts {
		r := &d.drafts[i]
		if r.parent >= 0 {
			r.inherit(&d.drafts[r.parent])
		}
		passes := !r.isParent && d.passes(r)
		if d.survey != nil {
			d.observe(r, passes)
			continue
		}
		switch {
		case !passes || d.layout.single && !d.placeMeasurement(r):
		case r.fault != nil:
			return r.fault
		case !hasValue(r.values):
			empty = true
		default:
			if fault := d.appendReading(b, r, first); fault != nil {
				return fault
			}
		}
	}
	if empty && len(b.Times) == first {
		return reject(NoValues, "the record has no value for any feature (%.200s)", strings.Join(d.features, ", "))
	}
	return nil
}

func hasValue(values []float64) bool {
	for _, x := range values {
		if !math.IsNaN(x) {
			return true
		}
	}
	return false
}

// appendReading adds r to the batch, in which the record's readings begin at first.
func (d *Decoder) appendReading(b *schemas.Batch, r *draft, first int) *schemas.Rejection {
	sensor, fault := d.sensor(r)
	if fault != nil {
		return fault
	}
	time, fault := d.time(r)
	if fault != nil {
		return fault
	}
	if label := &r.slots[labelSlot]; label.rank > 0 {
		d.label = d.text(&label.value)
	}
	last := len(b.Times) - 1
	if d.layout.single && last >= first && b.Times[last] == time && bytes.Equal(b.Sensors[last], sensor) &&
		fillGap(b.Values[last*len(r.values):], r.values) {
		return nil
	}
	b.Sensors, b.Times, b.Values = append(b.Sensors, d.keep(sensor)), append(b.Times, time), append(b.Values, r.values...)
	return nil
}

// fillGap copies the one value of single into row, unless row has a value there.
func fillGap(row, single []float64) bool {
	for i, x := range single {
		if !math.IsNaN(x) && math.IsNaN(row[i]) {
			row[i] = x
			return true
		}
	}
	return false
}

// measurement returns the name of the draft's one quantity, or nil.
func (d *Decoder) measurement(r *draft) []byte {
	if v := d.get(r, measurementSlot); v != nil {
		return d.layout.slots[measurementSlot].pick(d.text(v))
	}
	return nil
}

// placeMeasurement puts the draft's one value in its column. It reports false for a quantity that
// is no feature.
func (d *Decoder) placeMeasurement(r *draft) bool {
	name := d.measurement(r)
	if len(name) == 0 {
		r.fault = reject(NoValues, "the record has no %s to name its measurement", d.layout.slots[measurementSlot].path)
		return true
	}
	i, isFeature := d.layout.features[string(name)]
	if v := d.get(r, valueSlot); isFeature && v != nil {
		var ok bool
		if r.values[i], ok = d.number(v.kind, v.text, v.bits); !ok {
			r.fault = d.notANumber(string(name), v)
		}
	}
	return isFeature
}

func (d *Decoder) sensor(r *draft) ([]byte, *schemas.Rejection) {
	selector := &d.layout.slots[idSlot]
	var id []byte
	switch v := d.get(r, idSlot); {
	case v != nil && v.kind != null:
		if id = d.text(v); selector.hasLevel {
			if id = selector.pick(id); id == nil {
				return nil, reject(BadID, "%s is %.60q, which has no level %d", selector.path, d.text(v), selector.level)
			}
		}
	case selector.path == "":
		id = d.text(&value{kind: blob, text: d.message.Key})
	case selector.path != None:
		return nil, reject(BadID, "the record has no %s to name its sensor", selector.path)
	}
	if !isASCII(id) {
		if !utf8.Valid(id) {
			return nil, reject(BadID, "the sensor id %.60q is not UTF-8", id)
		}
		id = norm.NFC.Bytes(id)
	}
	if len(id) > schemas.MaxSensorLength {
		return nil, reject(BadID, "the sensor id has %d bytes, and the limit is %d", len(id), schemas.MaxSensorLength)
	}
	return id, nil
}

func isASCII(text []byte) bool {
	var all byte
	for _, c := range text {
		all |= c
	}
	return all < utf8.RuneSelf
}

func (d *Decoder) time(r *draft) (micros int64, fault *schemas.Rejection) {
	path := d.layout.slots[timeSlot].path
	v, date := d.get(r, timeSlot), d.get(r, dateSlot)
	if v == nil && path == "" {
		v, date = date, nil
	}
	var err error
	switch {
	case v != nil && v.kind != null:
		// A date field beside a field with the whole time is of no use.
		if date != nil && (path != "" || scalar.IsClock(v.text)) {
			if micros, err = d.times.Join(date.text, v.text); err != nil {
				return 0, reject(BadTime, "the date and time are %.40q and %.40q: %v", d.text(date), d.text(v), err)
			}
		} else if micros, err = d.instant(v); err != nil {
			return 0, reject(BadTime, "the time is %.60q: %v (--time names another field, or none)", d.text(v), err)
		}
	case path == None || d.layout.declared || path == "" && d.message.Timestamp < 0:
		return schemas.NoTime, nil
	case path != "":
		return 0, reject(BadTime, "the record has no %s to give its time", path)
	default:
		if micros, err = d.times.FromInteger(d.message.Timestamp, scalar.Milliseconds); err != nil {
			return 0, reject(BadTime, "the record's timestamp is %d: %v", d.message.Timestamp, err)
		}
	}
	return micros, nil
}
