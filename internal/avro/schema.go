// Package avro reads Avro's schemas, binary encoding and container files without building values,
// so that a caller can pick the few fields that it needs at no allocation.
package avro

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Kind is one of Avro's types.
type Kind uint8

// The kinds. Those before Record are primitive.
const (
	Null Kind = iota
	Boolean
	Int
	Long
	Float
	Double
	Bytes
	String
	Record
	Enum
	Array
	Map
	Fixed
	Union
)

var kindNames = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "enum", "array", "map", "fixed"}

// A Schema is a parsed schema. That of a recursive type has cycles.
type Schema struct {
	Kind Kind
	// Name is the full name of a record, enum or fixed.
	Name string
	// Logical is the logical type, if any, and Scale that of a decimal.
	Logical string
	Scale   int
	// Names holds a record's field names or an enum's symbols.
	Names [][]byte
	// Aliases holds the former names of a record's fields, by index. It is nil if there are none.
	Aliases map[int][][]byte
	// Members holds a record's field types, a union's branches, or the items of an array or a map.
	Members []*Schema
	// Size is the size of a fixed.
	Size int
}

// Parse reads a schema. It may use the types that the references define, each of which may use
// those before it.
func Parse(text string, references ...string) (*Schema, error) {
	var schema *Schema
	defined := names{}
	for _, text := range slices.Concat(references, []string{text}) {
		var tree any
		err := json.Unmarshal([]byte(text), &tree)
		if err == nil {
			schema, err = defined.parse(tree, "")
		}
		if err != nil {
			return nil, fmt.Errorf("not an Avro schema: %w", err)
		}
	}
	return schema, nil
}

// names holds the named types by full name.
type names map[string]*Schema

func (n names) parse(tree any, namespace string) (*Schema, error) {
	switch tree := tree.(type) {
	case string:
		if kind := slices.Index(kindNames[:Record], tree); kind >= 0 {
			return &Schema{Kind: Kind(kind)}, nil
		}
		for _, name := range []string{fullName(tree, namespace), tree} {
			if s := n[name]; s != nil {
				return s, nil
			}
		}
		return nil, fmt.Errorf("unknown type %q", tree)
	case []any:
		s := &Schema{Kind: Union}
		return s, n.addMembers(s, namespace, tree...)
	case map[string]any:
		return n.parseObject(tree, namespace)
	}
	return nil, errors.New("a type is missing")
}

func (n names) parseObject(object map[string]any, namespace string) (*Schema, error) {
	kind := slices.Index(kindNames, attribute[string](object, "type"))
	if kind < 0 {
		return n.parse(object["type"], namespace)
	}
	s := &Schema{Kind: Kind(kind), Logical: attribute[string](object, "logicalType"), Scale: int(attribute[float64](object, "scale"))}
	switch s.Kind {
	case Array:
		return s, n.addMembers(s, namespace, object["items"])
	case Map:
		return s, n.addMembers(s, namespace, object["values"])
	case Record, Enum, Fixed:
		return s, n.define(s, object, namespace)
	}
	return s, nil
}

func (n names) define(s *Schema, object map[string]any, namespace string) error {
	if own, ok := object["namespace"].(string); ok {
		namespace = own
	}
	name := attribute[string](object, "name")
	if name == "" {
		return fmt.Errorf("a %s has no name", kindNames[s.Kind])
	}
	s.Name, s.Size = fullName(name, namespace), int(attribute[float64](object, "size"))
	n[s.Name] = s
	namespace = s.Name[:max(0, strings.LastIndexByte(s.Name, '.'))]
	if s.Kind == Enum {
		s.Names = texts(object, "symbols")
		return nil
	}
	for i, field := range attribute[[]any](object, "fields") {
		field, _ := field.(map[string]any)
		if aliases := texts(field, "aliases"); aliases != nil {
			if s.Aliases == nil {
				s.Aliases = map[int][][]byte{}
			}
			s.Aliases[i] = aliases
		}
		s.Names = append(s.Names, []byte(attribute[string](field, "name")))
		if err := n.addMembers(s, namespace, field["type"]); err != nil {
			return err
		}
	}
	return nil
}

func (n names) addMembers(s *Schema, namespace string, trees ...any) error {
	for _, tree := range trees {
		member, err := n.parse(tree, namespace)
		if err != nil {
			return err
		}
		if s.Kind == Union && member.Kind == Union {
			return errors.New("a union holds a union")
		}
		s.Members = append(s.Members, member)
	}
	return nil
}

// attribute returns the zero value for an attribute that is absent or of another type.
func attribute[T any](object map[string]any, key string) T {
	value, _ := object[key].(T)
	return value
}

func texts(object map[string]any, key string) (list [][]byte) {
	for _, item := range attribute[[]any](object, key) {
		list = append(list, fmt.Append(nil, item))
	}
	return list
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}
