// Package prose words events for people. Users' text comes out free of control characters.
package prose

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"escalier/schemas"
)

// maxValues is how many features a line names. JSON has them all.
const maxValues = 8

// Line is an event on one line, in columns: time, model, window, type and Sentence.
func Line(e *schemas.Event) string {
	when := "-"
	if e.Time != nil {
		when = e.Time.UTC().Format(time.DateTime)
	}
	return fmt.Sprintf("%s  %s #%-4d %-19s  %s", when, Text(e.Model), e.Window, Text(e.Type), Sentence(e))
}

// Sentence says what an event is about.
func Sentence(e *schemas.Event) string {
	switch {
	case e.Finding != nil:
		return finding(e.Type, e.Finding)
	case e.Cluster != nil:
		return cluster(e)
	case e.Summary != nil:
		return summary(e.Summary)
	}
	return ""
}

func finding(kind string, f *schemas.Finding) string {
	sensor, reading := "sensor "+Text(f.Sensor), values(f.Reading, f.Features)
	switch kind {
	case schemas.SensorStrayed:
		return fmt.Sprintf("%s strayed in %s (score %s): %s", sensor, list(f.Features, Text), number(f.Score), reading)
	case schemas.SensorSilent:
		return fmt.Sprintf("%s is silent, last seen at %s", sensor, reading)
	}
	return fmt.Sprintf("%s is back at %s", sensor, reading)
}

func cluster(e *schemas.Event) string {
	sentence := fmt.Sprintf("cluster %d, %s at %s", e.ClusterID, count(e.Size, "reading"), values(e.Center, nil))
	if len(e.Parents) == 0 {
		return sentence
	}
	id := func(id int64) string { return strconv.FormatInt(id, 10) }
	return fmt.Sprintf("%s -> %s: %s", list(e.Parents, id), list(e.Children, id), sentence)
}

func summary(s *schemas.Summary) string {
	parts := []string{count(s.Records, "record"), count(int64(len(s.Clusters)), "cluster"), count(s.Outliers, "outlier")}
	if s.Rejected > 0 {
		parts = append(parts, fmt.Sprint(s.Rejected, " rejected"))
	}
	if s.Late > 0 {
		parts = append(parts, fmt.Sprint(s.Late, " late"))
	}
	return strings.Join(parts, ", ")
}

// values lists some features first, then the others by name.
func values(all schemas.Values, first []string) string {
	var pairs []string
	seen := map[string]bool{}
	for _, name := range slices.Concat(first, slices.Sorted(maps.Keys(all))) {
		if value, ok := all[name]; ok && !seen[name] && len(pairs) < maxValues {
			pairs, seen[name] = append(pairs, Text(name)+"="+number(value)), true
		}
	}
	if len(all) > len(pairs) {
		pairs = append(pairs, fmt.Sprintf("and %d more", len(all)-len(pairs)))
	}
	return strings.Join(pairs, " ")
}

func list[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, ", ")
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// number keeps five digits, and all those before the point.
func number(value float64) string {
	if size := math.Abs(value); size >= 1e4 && size < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 5, 64)
}

// Text returns a user's text as it is, or quoted with escapes if any of it would not print as itself.
func Text(text string) string {
	if quoted := strconv.Quote(text); text == "" || len(quoted) != len(text)+2 {
		return quoted
	}
	return text
}

// Printable replaces whatever would not print as itself, in a sentence that may quote users' text.
func Printable(sentence string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, sentence)
}
