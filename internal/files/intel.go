package files

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"escalier/config"
	"escalier/internal/decode"
)

// intelLine matches date, time, epoch, mote and four values, or the first few of them.
var intelLine = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)? \d+( \d*( [-+.e\d]*){0,4})? *$`)

// isIntelLog recognises the layout of the Intel Berkeley Research Lab's log, which has no header.
func isIntelLog(lines [][]byte) bool {
	lines = lines[:min(len(lines), 100)]
	matches, whole := 0, false
	for _, line := range lines {
		if intelLine.Match(line) {
			matches++
			whole = whole || len(bytes.Fields(line)) > 4 && bytes.Count(line, []byte(" ")) >= 7
		}
	}
	return whole && intelLine.Match(lines[0]) && 2*matches > len(lines)
}

func intelTable(input *config.Input, label string) *decode.Table {
	columns := []string{"date", "time", "epoch", "moteid", "temperature", "humidity", "light", "voltage"}
	if len(input.Features) == 0 {
		input.Features = slices.DeleteFunc(slices.Clone(columns[4:]), func(name string) bool { return name == label })
	}
	if input.Time == "" || input.Time == "time" {
		input.Time = "date,time"
	}
	input.ID = cmp.Or(input.ID, "moteid")
	// Single spaces part the fields: a missing value is an empty one.
	d := &dialect{delimiter: ' ', required: len(columns), width: len(columns)}
	return &decode.Table{Columns: columns, Split: d.row, Delimiter: d.delimiter, Notation: '.'}
}
