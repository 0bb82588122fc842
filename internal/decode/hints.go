package decode

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"escalier/config"
	"escalier/internal/scalar"
)

// minEvidence is how many values it takes to tell anything from their pattern.
const minEvidence = 8

// isEpoch reports whether x is a time from 2001 to 2099, in seconds to nanoseconds.
func isEpoch(x float64) bool {
	for range 3 {
		if x >= 1e12 {
			x /= 1e3
		}
	}
	return x >= 1e9 && x < 4.1e9
}

// isClock tells a field of epoch times, whatever its name, from one of large measurements.
func (t *tally) isClock(name string) bool {
	found := words(name)
	isNamed := len(found) > 0 && slices.Contains(clockWords, found[len(found)-1])
	return 2*t.epochs > t.numbers && (isNamed || t.numbers >= minEvidence && t.rises > 3*t.falls+1)
}

func (s *survey) clock(features []string) string {
	for _, name := range s.names() {
		if t := s.tallies[name]; t.isClock(name) && t.leftOut != inUse && !slices.Contains(features, name) {
			return name
		}
	}
	return ""
}

// checkQuantities refuses to cluster a field of values whose quantity differs between records.
func (s *survey) checkQuantities(features []string) error {
	i := slices.IndexFunc(features, func(name string) bool { return slices.Contains(valueNames, plainName(name)) })
	if i < 0 {
		return nil
	}
	refusal := func(measurement string) error {
		return config.Invalid("measurement", "each record seems to hold one of several quantities: "+
			"set --measurement %s --value %s, or --features %[2]s to cluster them as one", measurement, features[i])
	}
	for _, name := range s.names() {
		t, plain := s.tallies[name], plainName(name)
		if t.varies && t.leftOut != inUse && (slices.Contains(quantityNames, plain) || len(features) == 1 && slices.Contains(kindNames, plain)) {
			return refusal(name)
		}
	}
	if len(features) == 1 && s.keyEnding.varies {
		return refusal("'kafka.key[-1]' --id 'kafka.key[-2]'")
	}
	return nil
}

// hints words what in the sample suggests that a setting is lacking.
func (s *survey) hints(c *Choice, input config.Input) (hints []string) {
	for _, name := range s.names() {
		t := s.tallies[name]
		switch isFeature := slices.Contains(c.Features, name); {
		case isFeature && t.ties > 2 && t.lowest <= -99 && (math.Mod(t.lowest, 100) == 0 || math.Mod(t.lowest, 100) <= -99):
			hints = append(hints, fmt.Sprintf("%g is taken as a value; if it marks a missing one, set --missing=%[1]g", t.lowest))
		case isFeature:
		case name == c.Clock && input.Time == "":
			hints = append(hints, fmt.Sprintf("%s holds times; if they are the readings', set --time %[1]s", name))
		case len(input.Features) > 0 || t.leftOut != "" || t.others <= t.numbers:
		case 10*t.numbers > t.others:
			hints = append(hints, fmt.Sprintf("%s is left out, since it mostly holds text; if that means no value, set --missing=%q", name, t.example))
		case looksMeasured([]byte(t.example)):
			hints = append(hints, fmt.Sprintf("%s is left out, since %q is not a plain number", name, t.example))
		}
	}
	if input.ID == "" && strings.EqualFold(c.ID, "id") && s.readings >= SampleSize/10 && len(s.ids) == s.readings {
		hints = append(hints, c.ID+" is taken for the sensor, but never repeats; if it numbers the records, set --id to another field, kafka.key or none")
	}
	return slices.Compact(hints)
}

// looksMeasured tells a number with a unit or a decimal comma.
func looksMeasured(text []byte) bool {
	_, isNumber := scalar.Comma.Parse(text)
	return isNumber || scalar.UnitOf(text) != nil
}

func (s *survey) names() []string { return slices.SortedFunc(maps.Keys(s.tallies), compareNames) }
