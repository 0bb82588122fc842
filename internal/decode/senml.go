package decode

import (
	"bytes"
	"cmp"
	"math"

	"github.com/valyala/fastjson"

	"escalier/config"
	"escalier/internal/scalar"
)

// senmlSettings reads the resolved records of a pack, which have the fields sensor, name, unit,
// time and value.
func senmlSettings(input config.Input) config.Input {
	return config.Input{ID: input.ID, Time: input.Time, Measurement: cmp.Or(input.Measurement, "name"), Filter: input.Filter}
}

// isSenML recognises a pack by the labels of its first record.
func isSenML(document *fastjson.Value) bool {
	pack := document.GetArray()
	return len(pack) > 0 && (pack[0].GetStringBytes("bn") != nil ||
		pack[0].GetStringBytes("n") != nil && (pack[0].Exists("v") || pack[0].Exists("vs") || pack[0].Exists("vb")))
}

// A senmlRecord is a record of RFC 8428, section 4. The base fields hold until they are given again.
type senmlRecord struct {
	baseName, baseUnit  []byte
	baseTime, baseValue float64
	senmlOwn
}

type senmlOwn struct {
	name, unit []byte
	time       float64
	value      value
}

func (d *Decoder) walkSenML(document *fastjson.Value) error {
	pack, err := document.Array()
	if err != nil {
		return reject(Malformed, "not SenML: %v", err)
	}
	item := d.senml.item(d.begin(d.senml))
	var r senmlRecord
	for _, node := range pack {
		object, err := node.Object()
		if err != nil {
			return reject(Malformed, "not SenML: %v", err)
		}
		r.senmlOwn = senmlOwn{}
		object.Visit(func(label []byte, node *fastjson.Value) { d.readLabel(&r, label, node) })
		if r.value.kind != absent && d.enter() {
			d.resolve(&r, item)
			d.leave()
		}
	}
	return nil
}

func (d *Decoder) readLabel(r *senmlRecord, label []byte, node *fastjson.Value) {
	number := func() float64 {
		start := len(d.scratch)
		d.scratch = node.MarshalTo(d.scratch)
		x, ok := scalar.Point.Parse(bytes.Trim(d.scratch[start:], `"`))
		if !ok {
			d.fault = reject(BadValue, "the SenML field %s is %.60s, which is not a finite number", label, d.scratch[start:])
		}
		return x
	}
	switch string(label) {
	case "bn":
		r.baseName = node.GetStringBytes()
	case "bu":
		r.baseUnit = node.GetStringBytes()
	case "bt":
		r.baseTime = number()
	case "bv":
		r.baseValue = number()
	case "n":
		r.name = node.GetStringBytes()
	case "u":
		r.unit = node.GetStringBytes()
	case "t":
		r.time = number()
	case "v":
		r.value = floatValue(number())
	case "vb":
		r.value = booleanValue(node.GetBool())
	case "vs", "vd":
		r.value = value{kind: tag, text: node.GetStringBytes()}
	case "s":
		if r.value.kind == absent {
			r.value = value{kind: null}
		}
	}
}

// resolve gives the current draft the record's fields, with the base fields applied.
func (d *Decoder) resolve(r *senmlRecord, item *field) {
	var child *field
	set := func(key string, v value) {
		child = d.senml.child(item, child, []byte(key))
		d.set(child, &v)
	}
	unit := r.unit
	if unit == nil {
		unit = r.baseUnit
	}
	sensor, name := splitName(r.baseName, r.name, unit)
	set("name", value{kind: tag, text: name})
	set("unit", value{kind: tag, text: unit})
	if r.value.kind == float {
		r.value = floatValue(math.Float64frombits(r.value.bits) + r.baseValue)
	}
	set("value", r.value)
	if len(sensor) > 0 {
		set("sensor", value{kind: tag, text: sensor})
	}
	// A time below 2^28 is relative to when the pack was sent.
	if seconds := r.baseTime + r.time; seconds >= 1<<28 {
		set("time", floatValue(seconds))
	} else if d.message.Timestamp >= 0 {
		set("time", integerValue(epochMillis, d.message.Timestamp+int64(math.Round(max(seconds, -1e12)*1e3))))
	}
}

// splitName parts a SenML name into the device and the quantity. A name that ends in a number or
// an address is all device, and its unit then tells the quantity.
func splitName(base, name, unit []byte) (sensor, quantity []byte) {
	const separators = ":/._-"
	if len(base) > 0 && len(name) > 0 {
		return bytes.TrimRight(base, separators), name
	}
	if len(name) == 0 {
		name = bytes.TrimRight(base, separators)
	}
	cut := bytes.LastIndexAny(name, ":/")
	last := name[cut+1:]
	if len(unit) > 0 && len(bytes.Trim(last, "0123456789abcdefABCDEF")) == 0 || len(base) > 0 && cut < 0 && len(unit) > 0 {
		return name, unit
	}
	return name[:max(cut, 0)], last
}
