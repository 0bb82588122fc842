package decode

import (
	"bytes"

	"github.com/influxdata/line-protocol/v2/lineprotocol"
)

// IsLineProtocol reports whether text looks like InfluxDB line protocol: a space, and a field after it.
func IsLineProtocol(text []byte) bool {
	_, fields, _ := bytes.Cut(text, []byte(" "))
	return bytes.IndexByte(fields, '=') > 0
}

// walkLines reads each line as a reading with its tags and fields, and with measurement and time.
func (d *Decoder) walkLines(data []byte) error {
	item := d.configured.item(d.begin(d.configured))
	lines := lineprotocol.NewDecoderWithBytes(data)
	for lines.Next() && d.enter() {
		if err := d.walkLine(lines, item); err != nil {
			return reject(Malformed, "not line protocol: %.200v", err)
		}
		d.leave()
	}
	return nil
}

func (d *Decoder) walkLine(line *lineprotocol.Decoder, item *field) error {
	var child *field
	set := func(key []byte, v value) {
		if child = d.layout.child(item, child, key); child.wanted {
			v.text = d.hold(v.text) // The parser reuses its buffer for text with escapes.
			d.set(child, &v)
		}
	}
	name, err := line.Measurement()
	if err != nil {
		return err
	}
	set([]byte("measurement"), value{kind: tag, text: name})
	for {
		key, content, err := line.NextTag()
		if err != nil {
			return err
		}
		if key == nil {
			break
		}
		set(key, value{kind: tag, text: content})
	}
	for {
		key, kind, content, err := line.NextFieldBytes()
		if err != nil {
			return err
		}
		if key == nil {
			break
		}
		set(key, lineValue(kind, content))
	}
	time, err := line.TimeBytes()
	if time != nil {
		set([]byte("time"), value{kind: numeral, text: time})
	}
	return err
}

func lineValue(kind lineprotocol.ValueKind, content []byte) value {
	switch kind {
	case lineprotocol.String:
		return value{kind: text, text: content}
	case lineprotocol.Bool:
		if truth, err := lineprotocol.NewValueFromBytes(kind, content); err == nil {
			return booleanValue(truth.BoolV())
		}
	}
	return value{kind: numeral, text: content}
}
