package decode

import (
	"bytes"

	"github.com/influxdata/line-protocol/v2/lineprotocol"
)

// isLineProtocol reports whether text looks like InfluxDB line protocol: a space, and a field after it.
func isLineProtocol(text []byte) bool {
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
	set := func(key []byte, kind kind, content []byte) {
		switch child = d.layout.child(item, child, key); kind {
		case numeral:
			d.setNumeral(child, content)
		case boolean:
			d.set(child, boolean, nil, truth(content[0] == 't' || content[0] == 'T'))
		default:
			d.set(child, kind, d.hold(content), 0) // The parser reuses its buffer for text with escapes.
		}
	}
	name, err := line.Measurement()
	if err != nil {
		return err
	}
	set([]byte("measurement"), tag, name)
	for {
		key, content, err := line.NextTag()
		if err != nil {
			return err
		}
		if key == nil {
			break
		}
		set(key, tag, content)
	}
	for {
		key, kind, content, err := line.NextFieldBytes()
		if err != nil {
			return err
		}
		if key == nil {
			break
		}
		set(key, lineKind(kind), content)
	}
	time, err := line.TimeBytes()
	if time != nil {
		set([]byte("time"), numeral, time)
	}
	return err
}

func lineKind(k lineprotocol.ValueKind) kind {
	switch k {
	case lineprotocol.String:
		return text
	case lineprotocol.Bool:
		return boolean
	}
	return numeral
}
