package decode

import (
	"math"
	"slices"

	"escalier/internal/avro"
)

// project reads a value of the schema s into the field f, and skips what has no use.
func (d *Decoder) project(s *avro.Schema, f *field, depth int) {
	r := &d.avro
	if !f.wanted {
		r.Skip(s, depth)
		return
	}
	declared := s
	if s.Kind == avro.Union {
		s = r.Branch(s)
	}
	switch s.Kind {
	case avro.Record, avro.Map:
		if f.holder && d.enter() {
			d.projectObject(s, d.layout.item(f), depth)
			d.leave()
		} else {
			d.projectObject(s, f, depth)
		}
	case avro.Array:
		d.projectArray(s.Members[0], f, depth)
	case avro.Null:
		d.set(f, null, nil, truth(allowsFloat(declared)))
	case avro.Double:
		d.setFloat(f, r.Double())
	case avro.Float:
		d.setFloat(f, float64(r.Float()))
	case avro.Long:
		d.setInteger(f, s, r.Long())
	case avro.Int:
		d.setInteger(f, s, r.Int())
	case avro.Boolean:
		d.set(f, boolean, nil, truth(r.Boolean()))
	case avro.String:
		d.set(f, text, r.Bytes(), 0)
	case avro.Enum:
		d.set(f, tag, r.Symbol(s), 0)
	case avro.Bytes:
		d.setBytes(f, s, r.Bytes())
	case avro.Fixed:
		d.setBytes(f, s, r.Fixed(s.Size))
	}
}

func (d *Decoder) projectObject(s *avro.Schema, f *field, depth int) {
	r := &d.avro
	var child *field
	if s.Kind == avro.Record {
		for i, member := range r.Fields(s, depth) {
			child = d.layout.child(f, child, s.Names[i])
			if s.Aliases == nil {
				d.project(member, child, depth+1)
			} else {
				d.project(member, d.layout.renamed(f, child, s.Aliases[i]), depth+1)
			}
		}
		return
	}
	for n := r.Block(depth); n > 0; n = r.Block(depth) {
		for ; n > 0 && r.Err() == nil; n-- {
			child = d.layout.child(f, child, r.Bytes())
			d.project(s.Members[0], child, depth+1)
		}
	}
}

func (d *Decoder) projectArray(items *avro.Schema, f *field, depth int) {
	r, i := &d.avro, 0
	for n := r.Block(depth); n > 0; n = r.Block(depth) {
		for ; n > 0 && r.Err() == nil; n, i = n-1, i+1 {
			s := items
			if s.Kind == avro.Union {
				s = r.Branch(s)
			}
			switch {
			case f.lists && (s.Kind == avro.Record || s.Kind == avro.Map) && d.enter():
				d.projectObject(s, d.layout.item(f), depth+1)
				d.leave()
			case i < maxElements:
				d.project(s, d.layout.element(f, i), depth+1)
			default:
				r.Skip(s, depth+1)
			}
		}
	}
}

// allowsFloat tells a null that stands for a measurement.
func allowsFloat(declared *avro.Schema) bool {
	return slices.ContainsFunc(declared.Members, func(s *avro.Schema) bool { return s.Kind == avro.Double || s.Kind == avro.Float })
}

func (d *Decoder) setInteger(f *field, s *avro.Schema, n int64) {
	kind := integer
	switch s.Logical {
	case "timestamp-millis":
		kind = epochMillis
	case "timestamp-micros":
		kind = epochMicros
	case "timestamp-nanos":
		kind, n = epochMicros, n/1e3
	case "local-timestamp-millis":
		kind, n = localMicros, saturate(n, 1e3)
	case "local-timestamp-micros":
		kind = localMicros
	case "local-timestamp-nanos":
		kind, n = localMicros, n/1e3
	case "date":
		kind, n = localMicros, saturate(n, 86400e6)
	}
	d.set(f, kind, nil, uint64(n))
}

// saturate multiplies without wrapping round into the range of real times.
func saturate(n, factor int64) int64 {
	limit := math.MaxInt64 / 2 / factor
	return min(max(n, -limit), limit) * factor
}

func (d *Decoder) setBytes(f *field, s *avro.Schema, data []byte) {
	if s.Logical != "decimal" || len(data) == 0 {
		d.set(f, blob, data, 0)
		return
	}
	unscaled := float64(int8(data[0])) // Big-endian two's complement.
	for _, c := range data[1:] {
		unscaled = unscaled*256 + float64(c)
	}
	d.setFloat(f, unscaled/math.Pow10(s.Scale))
}
