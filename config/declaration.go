package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A declaration is one setting, bound to its field in some Settings.
type declaration struct {
	key     string
	tag     reflect.StructTag
	field   reflect.Value
	section reflect.Type
}

// declarations lists the settings in the order of their fields.
func (s *Settings) declarations() []declaration {
	var all []declaration
	for _, section := range reflect.ValueOf(s).Elem().Fields() {
		for field, value := range section.Fields() {
			if key := field.Tag.Get("key"); key != "" {
				all = append(all, declaration{key, field.Tag, value, section.Type()})
			}
		}
	}
	return all
}

func (d declaration) in(sections []Section) bool {
	return slices.ContainsFunc(sections, func(s Section) bool { return reflect.TypeOf(s) == d.section })
}

func (d declaration) isSecret() bool { return d.field.Type() == reflect.TypeFor[Secret]() }
func (d declaration) isList() bool   { return d.field.Kind() == reflect.Slice }

// fileKey names the setting that points to a secret's file.
func (d declaration) fileKey() string { return d.key + "-file" }

// keys lists the keys by which a user can give the setting.
func (d declaration) keys() []string {
	if d.isSecret() {
		return []string{d.key, d.fileKey()}
	}
	return []string{d.key}
}

// help is the help tag with the allowed values.
func (d declaration) help() string {
	help := d.tag.Get("help")
	if words := d.tag.Get("oneof"); words != "" {
		help += " One of " + strings.ReplaceAll(words, " ", ", ") + "."
	} else if low, high := d.tag.Get("min"), d.tag.Get("max"); low != "" && high != "" {
		help += fmt.Sprintf(" From %s to %s.", low, high)
	}
	return help
}

// set stores the items of a list, or the one value of any other setting.
func (d declaration) set(items []string) error {
	if !d.isList() {
		if len(items) != 1 {
			return Invalid(d.key, "takes one value, not a list")
		}
		return d.setItem(d.field, items[0])
	}
	d.field.Set(reflect.MakeSlice(d.field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.setItem(d.field.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (d declaration) setItem(field reflect.Value, text string) error {
	if words := strings.Fields(d.tag.Get("oneof")); len(words) > 0 {
		at := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) })
		if at < 0 {
			return Invalid(d.key, "%q is not one of %s", text, strings.Join(words, ", "))
		}
		text = words[at]
	}
	if err := parse(field, text); err != nil {
		return Invalid(d.key, "%q %v", text, err)
	}
	if low := d.tag.Get("min"); low != "" && magnitude(field) < bound(field, low) {
		return Invalid(d.key, "%s is below the least value, %s", text, low)
	}
	if high := d.tag.Get("max"); high != "" && magnitude(field) > bound(field, high) {
		return Invalid(d.key, "%s is above the greatest value, %s", text, high)
	}
	return nil
}

func magnitude(number reflect.Value) float64 {
	return number.Convert(reflect.TypeFor[float64]()).Float()
}

func bound(field reflect.Value, text string) float64 {
	limit := reflect.New(field.Type()).Elem()
	if err := parse(limit, text); err != nil {
		panic(fmt.Sprintf("config: bound %q %v", text, err))
	}
	return magnitude(limit)
}

// parse reads text into field. An error completes a sentence that begins with the text.
func parse(field reflect.Value, text string) (err error) {
	var expected string
	switch target := field.Addr().Interface().(type) {
	case *Secret:
		*target = NewSecret(text)
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *string:
		*target = text
	case *bool:
		*target, err = strconv.ParseBool(text)
		expected = "true or false"
	case *time.Duration:
		*target, err = time.ParseDuration(text)
		expected = "a duration with its unit, such as 500ms, 30s, 5m or 24h"
	case *int:
		*target, err = strconv.Atoi(text)
		expected = "a whole number"
	case *int64:
		*target, err = strconv.ParseInt(text, 10, 64)
		expected = "a whole number"
	case *uint64:
		*target, err = strconv.ParseUint(text, 10, 64)
		expected = "a whole number of 0 or more"
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); math.IsNaN(*target) || math.IsInf(*target, 0) {
			err = strconv.ErrRange
		}
		expected = "a number"
	default:
		panic(fmt.Sprintf("config: a setting cannot have the type %s", field.Type()))
	}
	if err != nil {
		return errors.New("is not " + expected)
	}
	return nil
}
