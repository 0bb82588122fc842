package decode

import (
	"math"

	"escalier/schemas"
)

// A draft gathers the fields of one reading. The first is the record itself; the readings that
// it lists are further drafts, which inherit what they lack.
type draft struct {
	index, parent int
	// isParent tells that the draft only lends its fields to others.
	isParent bool
	values   []float64
	slots    []slot
	// fault counts only if the draft passes the filters.
	fault *schemas.Rejection
	// seen lists the draft's scalars for a survey.
	seen []sighting
}

type slot struct {
	value
	rank  int
	field *field
}

// begin starts a record that has the given layout, and returns the root of its fields.
func (d *Decoder) begin(l *layout) *field {
	d.layout, d.drafts, d.draft = l, d.drafts[:0], nil
	d.push()
	return l.begin()
}

// push starts a draft within the current one.
func (d *Decoder) push() {
	parent, n := -1, len(d.drafts)
	if d.draft != nil {
		parent, d.draft.isParent = d.draft.index, true
	}
	if n < cap(d.drafts) {
		d.drafts = d.drafts[:n+1]
	} else {
		d.drafts = append(d.drafts, draft{})
	}
	r := &d.drafts[n]
	if r.slots == nil {
		r.values, r.slots = make([]float64, len(d.features)), make([]slot, len(d.layout.slots))
	}
	r.index, r.parent, r.isParent, r.fault, r.seen = n, parent, false, nil, r.seen[:0]
	for i := range r.values {
		r.values[i] = math.NaN()
	}
	for i := range r.slots {
		r.slots[i].rank = 0
	}
	d.draft = r
}

// enter starts a reading. If it reports true, leave must follow.
func (d *Decoder) enter() bool {
	if len(d.drafts) > MaxReadings || len(d.drafts)*len(d.features) > MaxValues {
		if d.fault == nil {
			d.fault = reject(TooLarge, "the record has more than %d readings", len(d.drafts)-1)
		}
		return false
	}
	d.push()
	return true
}

func (d *Decoder) leave() { d.draft = &d.drafts[d.draft.parent] }

// set gives the current draft the value of a field.
func (d *Decoder) set(f *field, kind kind, text []byte, bits uint64) {
	r := d.draft
	for _, use := range f.uses {
		if s := &r.slots[use.slot]; use.rank > s.rank {
			s.kind, s.text, s.bits, s.rank, s.field = kind, text, bits, use.rank, f
		}
	}
	if d.survey != nil && f.wanted {
		r.seen = append(r.seen, sighting{f, value{text, bits, kind}})
	} else if f.feature >= 0 {
		// An envelope's text may share a feature's name by chance.
		if x, ok := d.number(kind, text, bits); ok {
			r.values[f.feature] = x
		} else if r.fault == nil && (f.held || d.layout.readings == "") {
			r.fault = d.notANumber(f.name, &value{text, bits, kind})
		}
	}
}

// setFloat is set with a short cut for the commonest case.
func (d *Decoder) setFloat(f *field, x float64) {
	if f.plain && x-x == 0 {
		d.draft.values[f.feature] = x
	} else {
		d.set(f, float, nil, math.Float64bits(x))
	}
}

// setNumeral is set with a short cut for the commonest case.
func (d *Decoder) setNumeral(f *field, text []byte) {
	if f.plain {
		if x, ok := d.notation.Parse(text); ok {
			d.draft.values[f.feature] = x
			return
		}
	}
	d.set(f, numeral, text, 0)
}

func (d *Decoder) notANumber(name string, v *value) *schemas.Rejection {
	return reject(BadValue, "%s is %.60q, which is not a finite number (--missing names the words for no value)", name, d.text(v))
}

func (r *draft) inherit(parent *draft) {
	for i, x := range r.values {
		if math.IsNaN(x) {
			r.values[i] = parent.values[i]
		}
	}
	for i := range r.slots {
		// The envelope's sensor_id outranks a reading's own id; of equals, the reading's stands.
		if parent.slots[i].rank > r.slots[i].rank && (i == idSlot || r.slots[i].rank == 0) {
			r.slots[i] = parent.slots[i]
		}
	}
	if r.fault == nil {
		r.fault = parent.fault
	}
}

// get returns what the draft or the Kafka record has for a slot, or nil.
func (d *Decoder) get(r *draft, slot int) *value {
	s := &r.slots[slot]
	if s.rank > 0 {
		return &s.value
	}
	if selector := &d.layout.slots[slot]; selector.kafka {
		if s.value = selector.fromKafka(d.message); s.kind != absent {
			return &s.value
		}
	}
	return nil
}

func (d *Decoder) passes(r *draft) bool {
	for i := firstFilterSlot; i < len(r.slots); i++ {
		if v := d.get(r, i); v == nil || !d.layout.slots[i].allows(d.text(v)) {
			return false
		}
	}
	return true
}
