package decode

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"

	"escalier/internal/record"
	"escalier/schemas"
)

// A survey tallies the fields of a sample.
type survey struct {
	// tallies holds those of the readings that pass the filters, by name.
	tallies map[string]*tally
	// paths holds every path met, filtered or not.
	paths map[string]bool
	// sources holds, by slot, the first field that filled it.
	sources [firstFilterSlot]string
	// records counts those with a reading that passes, and last is the latest of them.
	records int
	last    *record.Message
	// ids holds the sensors of the first readings, which readings counts.
	readings int
	ids      map[string]bool
	// keyEnding tallies the last word of keys such as home/hall/temperature.
	keyEnding tally
}

var topicKey = regexp.MustCompile(`/.+/(\pL+)$`)

type sighting struct {
	field *field
	value value
}

// A tally is what the sample shows of one field.
type tally struct {
	path string
	// leftOut says why the field is no feature whatever it holds. If declared, it is one regardless.
	leftOut  string
	declared bool
	// mayBeStray tells that no header, schema or setting vouches for the field.
	mayBeStray bool
	// numbers and others count the values that are there; example is the first of the others.
	numbers, others int
	example         string
	// fractions counts the numbers that are not whole, as no id or counter is.
	fractions int
	varies    bool
	// lowest is the lowest number, and ties counts it.
	lowest float64
	ties   int
	// epochs counts the numbers that may be times, and rises and falls those above and below the last.
	epochs, rises, falls int
	last                 float64
}

func (t *tally) addNumber(x float64) {
	if t.numbers++; x != math.Trunc(x) {
		t.fractions++
	}
	if x < t.lowest {
		t.lowest, t.ties = x, 0
	}
	if x == t.lowest {
		t.ties++
	}
	if x > t.last {
		t.rises++
	} else if x < t.last {
		t.falls++
	}
	t.last = x
}

func (t *tally) addText(text []byte) {
	start := fmt.Sprintf("%.40s", text)
	t.example = cmp.Or(t.example, start)
	t.varies = t.varies || start != t.example
	t.others++
}

// observe tallies a draft. A parent's fields count once, if any of its readings passes.
func (d *Decoder) observe(r *draft, passes bool) {
	s := d.survey
	for _, seen := range r.seen {
		if len(s.paths) < maxFields {
			s.paths[seen.field.path] = true
		}
	}
	if !passes {
		return
	}
	if s.last != d.message {
		s.records, s.last = s.records+1, d.message
		if match := topicKey.FindSubmatch(d.message.Key); match != nil && !d.layout.single && !d.layout.declared {
			s.keyEnding.addText(match[1])
		}
	}
	if id := d.get(r, idSlot); id != nil && s.readings < SampleSize {
		s.readings, s.ids[fmt.Sprintf("%.*s", schemas.MaxSensorLength, d.text(id))] = s.readings+1, true
	}
	for slot := range s.sources {
		if r.slots[slot].rank > 0 {
			s.sources[slot] = cmp.Or(s.sources[slot], r.slots[slot].field.path)
		} else if d.get(r, slot) != nil {
			s.sources[slot] = d.layout.slots[slot].path
		}
	}
	if d.layout.single {
		if name, v := string(d.measurement(r)), d.get(r, valueSlot); name != "" && v != nil {
			d.count(&field{name: name, path: name, held: true}, v)
		}
		return
	}
	for ; ; r = &d.drafts[r.parent] {
		for i := range r.seen {
			d.count(r.seen[i].field, &r.seen[i].value)
		}
		if r.seen = r.seen[:0]; r.parent < 0 {
			return
		}
	}
}

func (d *Decoder) count(f *field, v *value) {
	if d.layout.declared && !f.held {
		return
	}
	t := d.survey.tallies[f.name]
	if t == nil {
		if len(d.survey.tallies) >= maxFields {
			return
		}
		t = &tally{}
		d.survey.tallies[f.name] = t
	}
	if t.path == "" || f.held && t.path != f.path {
		*t = tally{path: f.path, leftOut: d.whyLeftOut(f, v), lowest: math.Inf(1)}
	}
	t.declared = t.declared || v.kind == null && v.bits != 0
	t.mayBeStray = !t.declared && d.format.file.Table == nil && !d.layout.single && !d.layout.declared
	switch x, ok := d.number(v.kind, v.text, v.bits); {
	case ok && math.IsNaN(x):
	case ok && v.kind != blob:
		if t.addNumber(x); isEpoch(x) && !d.layout.declared {
			t.epochs++
		}
	case f.path == t.path: // Not an envelope's text of the same name.
		t.addText(d.text(v))
	}
}

func (d *Decoder) whyLeftOut(f *field, v *value) string {
	l, table := d.layout, d.format.file.Table
	switch {
	case slices.ContainsFunc(f.uses, func(u use) bool { return u.rank > named }):
		return inUse
	case l.declared:
		return ""
	case l.readings != "" && !f.held:
		return "outside " + l.readings
	case table != nil && table.LeftOut[f.key] != "":
		return table.LeftOut[f.key]
	case v.kind == boolean:
		return "true or false"
	case v.kind == tag:
		return "a tag"
	case v.kind >= epochMillis:
		return "a time"
	case f.indexed && (f.key == "" || f.key[0] > '9'):
		return "in a list, which --readings may name"
	}
	return bookkeeping(f.key)
}

// inUse is why a field that a setting names is no feature.
const inUse = "in use"
