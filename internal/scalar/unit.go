package scalar

import "regexp"

// withUnit takes a letter right behind a whole number, as in 4B, for part of a name.
var withUnit = regexp.MustCompile(`^[-+−]?[\d.,]*?\d(?:[.,]\d+\pZ?|\pZ|\b)([\pL°%][\pL\pN°%/]{0,7})$`)

// UnitOf returns the unit of a text such as 21.5 °C, 3.3V or 40%, or nil.
func UnitOf(text []byte) []byte {
	if _, isNumber := Point.Parse(text); isNumber {
		return nil
	}
	if match := withUnit.FindSubmatch(text); match != nil {
		return match[1]
	}
	return nil
}
