package decode

import (
	"bytes"
	"cmp"
	"math"
	"strings"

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
	name, unit  []byte
	time, value float64
	kind        kind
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
		if r.kind != absent && d.enter() {
			d.resolve(&r, item)
			d.leave()
		}
	}
	return nil
}

func (d *Decoder) readLabel(r *senmlRecord, label []byte, node *fastjson.Value) {
	number := func() float64 {
		source := node.GetStringBytes()
		if source == nil {
			source = d.source(node)
		}
		x, ok := scalar.Point.Parse(source)
		if !ok {
			d.fault = reject(BadValue, "the SenML field %s is %.60q, which is not a finite number", label, source)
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
		r.kind, r.value = float, number()
	case "vb":
		r.kind, r.value = boolean, float64(truth(node.GetBool()))
	case "vs", "vd", "s":
		r.kind = cmp.Or(r.kind, null)
	}
}

// resolve gives the current draft the record's fields, with the base fields applied.
func (d *Decoder) resolve(r *senmlRecord, item *field) {
	var child *field
	set := func(key string, kind kind, text []byte, bits uint64) {
		child = d.senml.child(item, child, []byte(key))
		d.set(child, kind, text, bits)
	}
	unit := r.unit
	if unit == nil {
		unit = r.baseUnit
	}
	sensor, name := splitName(r.baseName, r.name, unit)
	set("name", tag, name, 0)
	set("unit", tag, unit, 0)
	if r.kind == float {
		set("value", float, nil, math.Float64bits(r.baseValue+r.value))
	} else {
		set("value", r.kind, nil, uint64(r.value))
	}
	if len(sensor) > 0 {
		set("sensor", tag, sensor, 0)
	}
	// A time below 2^28 is relative to when the pack was sent.
	if seconds := r.baseTime + r.time; seconds >= 1<<28 {
		set("time", epochMicros, nil, uint64(min(math.Round(seconds*1e6), 1<<62)))
	} else if d.message.Timestamp >= 0 {
		set("time", epochMillis, nil, uint64(d.message.Timestamp+int64(math.Round(max(seconds, -1e12)*1e3))))
	}
}

// splitName parts a SenML name into the device and the quantity. A name that ends in a number or
// an address is all device, and its unit then tells the quantity.
func splitName(base, name, unit []byte) (sensor, quantity []byte) {
	for len(base) > 0 && strings.IndexByte(":/._-", base[len(base)-1]) >= 0 {
		base = base[:len(base)-1]
	}
	if len(base) > 0 && len(name) > 0 {
		return base, name
	}
	if len(name) == 0 {
		name = base
	}
	cut := bytes.LastIndexAny(name, ":/")
	last := name[cut+1:]
	if len(unit) > 0 && len(bytes.Trim(last, "0123456789abcdefABCDEF")) == 0 || len(base) > 0 && cut < 0 && len(unit) > 0 {
		return name, unit
	}
	return name[:max(cut, 0)], last
}
