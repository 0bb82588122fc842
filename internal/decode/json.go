package decode

import (
	"regexp"
	"slices"

	"github.com/valyala/fastjson"

	"escalier/schemas"
)

// maxElements is how many items of a list can be named by their index.
const maxElements = 2 * schemas.MaxFeatures

// lineBetweenObjects tells JSON lines, which are read as a list. A string cannot hold a line end.
var lineBetweenObjects = regexp.MustCompile(`\}[ \r]*\n\s*\{`)

func (d *Decoder) walkJSON(data []byte) error {
	document, err := d.json.ParseBytes(data)
	if err != nil && lineBetweenObjects.Match(data) {
		document, err = d.json.ParseBytes(slices.Concat([]byte("["), lineBetweenObjects.ReplaceAllLiteral(data, []byte("},{")), []byte("]")))
	}
	if err != nil {
		return reject(Malformed, "not JSON: %.200v", err)
	}
	if format := d.format.input.InputFormat; format == "senml" || format != "json" && isSenML(document) {
		return d.walkSenML(document)
	}
	root := d.begin(d.configured)
	if t := document.Type(); t != fastjson.TypeObject && t != fastjson.TypeArray {
		root = d.layout.column("value")
	}
	d.visit(document, root, 0)
	return nil
}

// visit reads a JSON value into the field f.
func (d *Decoder) visit(node *fastjson.Value, f *field, depth int) {
	if !f.wanted {
		return
	}
	switch t := node.Type(); t {
	case fastjson.TypeNumber:
		d.setNumeral(f, d.source(node))
	case fastjson.TypeString:
		d.set(f, text, node.GetStringBytes(), 0)
	case fastjson.TypeNull:
		d.set(f, null, nil, 0)
	case fastjson.TypeTrue, fastjson.TypeFalse:
		d.set(f, boolean, nil, truth(t == fastjson.TypeTrue))
	default:
		if f.feature >= 0 && !f.branch {
			d.set(f, text, d.source(node), 0) // No number, and so a fault.
		} else {
			d.visitNested(node, f, depth)
		}
	}
}

// source returns a value as it was written. The library's own conversion of numbers is not
// correctly rounded, and would lose the last digits of long ids and times.
func (d *Decoder) source(node *fastjson.Value) []byte {
	start := len(d.scratch)
	d.scratch = node.MarshalTo(d.scratch)
	return d.scratch[start:]
}

func (d *Decoder) visitNested(node *fastjson.Value, f *field, depth int) {
	switch {
	case depth >= MaxDepth:
		d.fault = reject(TooLarge, "the record is nested more than %d deep", MaxDepth)
	case node.Type() == fastjson.TypeArray:
		for i, item := range node.GetArray() {
			if f.lists && item.Type() == fastjson.TypeObject {
				d.visitReading(item, f, depth+1)
			} else if i < maxElements {
				d.visit(item, d.layout.element(f, i), depth+1)
			}
		}
	case f.holder:
		d.visitReading(node, f, depth)
	default:
		var child *field
		node.GetObject().Visit(func(key []byte, member *fastjson.Value) {
			child = d.layout.child(f, child, key)
			d.visit(member, child, depth+1)
		})
	}
}

func (d *Decoder) visitReading(object *fastjson.Value, f *field, depth int) {
	if d.enter() {
		d.visitNested(object, d.layout.item(f), depth)
		d.leave()
	}
}
