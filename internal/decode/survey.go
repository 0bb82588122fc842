package decode

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"escalier/internal/record"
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
}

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
		if t.numbers++; x != math.Trunc(x) {
			t.fractions++
		}
		if x < t.lowest {
			t.lowest, t.ties = x, 0
		}
		if x == t.lowest {
			t.ties++
		}
	default:
		text := fmt.Sprintf("%.40s", d.text(v))
		t.example = cmp.Or(t.example, text)
		t.varies = t.varies || text != t.example
		t.others++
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
