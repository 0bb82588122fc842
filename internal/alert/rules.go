package alert

import (
	"path"
	"slices"
	"strings"

	"escalier/config"
	"escalier/schemas"
)

// chosen reports whether any rule picks the event.
func chosen(rules []config.Rule, e *schemas.Event) bool {
	return slices.ContainsFunc(rules, func(rule config.Rule) bool {
		return hasType(rule, e) && !slices.ContainsFunc(rule.Conditions, func(c config.Condition) bool { return !holds(c, e) })
	})
}

// hasType lets a wildcard stand only for the events that begin something.
func hasType(rule config.Rule, e *schemas.Event) bool {
	if e.Type == schemas.WindowClosed || e.Type == schemas.SensorRecovered || e.Type == schemas.ClusterDisappeared {
		return rule.Type == e.Type
	}
	matches, _ := path.Match(rule.Type, e.Type)
	return matches
}

// holds is false if the event lacks the field.
func holds(c config.Condition, e *schemas.Event) bool {
	value, ok := field(e, c.Field)
	switch {
	case !ok:
		return false
	case value == c.Limit:
		return strings.HasSuffix(c.Operator, "=")
	}
	return value < c.Limit == strings.HasPrefix(c.Operator, "<")
}

func field(e *schemas.Event, name string) (value float64, ok bool) {
	feature := strings.TrimPrefix(name, "feature:")
	switch {
	case name == "window":
		return float64(e.Window), true
	case e.Finding != nil && name == "score":
		return e.Score, true
	case e.Finding != nil:
		value, ok = e.Reading[feature]
	case e.Cluster != nil && name == "size":
		return float64(e.Size), true
	case e.Cluster != nil:
		value, ok = e.Center[feature]
	}
	return value, ok
}

// strangers returns the fields that the rules name and that a cluster's event does not have.
func strangers(rules []config.Rule, e *schemas.Event) (names []string) {
	for _, rule := range rules {
		for _, c := range rule.Conditions {
			if _, ok := field(e, c.Field); !ok && c.Field != "score" {
				names = append(names, c.Field)
			}
		}
	}
	return names
}
