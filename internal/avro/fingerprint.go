package avro

import (
	"fmt"
	"strings"
)

// Fingerprint returns the CRC-64-AVRO of the schema's Parsing Canonical Form, which names the schema
// in the single-object encoding. goavro's differs from it for logical types and nested namespaces.
func (s *Schema) Fingerprint() uint64 {
	const empty = 0xc15d213aa4d7a795
	sum := uint64(empty)
	for _, c := range []byte(s.canonical(map[*Schema]bool{})) {
		sum ^= uint64(c)
		for range 8 {
			sum = sum>>1 ^ empty&-(sum&1)
		}
	}
	return sum
}

func (s *Schema) canonical(written map[*Schema]bool) string {
	if s.Name != "" && written[s] {
		return `"` + s.Name + `"`
	}
	written[s] = true
	var parts []string
	for _, member := range s.Members {
		parts = append(parts, member.canonical(written))
	}
	switch s.Kind {
	case Union:
		return "[" + strings.Join(parts, ",") + "]"
	case Array:
		return `{"type":"array","items":` + parts[0] + "}"
	case Map:
		return `{"type":"map","values":` + parts[0] + "}"
	case Fixed:
		return fmt.Sprintf(`{"name":"%s","type":"fixed","size":%d}`, s.Name, s.Size)
	case Enum:
		for _, symbol := range s.Names {
			parts = append(parts, `"`+string(symbol)+`"`)
		}
		return fmt.Sprintf(`{"name":"%s","type":"enum","symbols":[%s]}`, s.Name, strings.Join(parts, ","))
	case Record:
		for i, name := range s.Names {
			parts[i] = fmt.Sprintf(`{"name":"%s","type":%s}`, name, parts[i])
		}
		return fmt.Sprintf(`{"name":"%s","type":"record","fields":[%s]}`, s.Name, strings.Join(parts, ","))
	}
	return `"` + kindNames[s.Kind] + `"`
}
