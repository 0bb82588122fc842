//go:build integration

package main

import (
	"path/filepath"

	"escalier/internal/kafkatest"
)

// commands measures the other commands, each against the first row of its group.
func (b *bench) commands() string {
	t := newTable(1, "Command", "CPU", "Against the first", "Wall time", "Peak memory")
	var first usage
	row := func(name string, used usage) {
		t.row(name, seconds(used.cpu), ratio(used.cpu, first.cpu), seconds(used.wall), mebibytes(used.memory))
	}
	thrice := func(command ...string) usage { return median(func() usage { return b.run(command...) }) }

	csv := b.unpacked("intel/sensor_stream.csv.gz")
	onCSV := func(command string, flags ...string) []string {
		return append(b.escalier(command, csv, "--features", "temperature,humidity,light,voltage"), flags...)
	}
	first = thrice("mawk", "-F,", "{ t += $2; h += $3; l += $4; v += $5 } END { print t, h, l, v }", csv)
	row("**`mawk` adds up four columns of the Intel CSV**", first)
	row("`cluster --window 10000`", thrice(onCSV("cluster", "--window", "10000")...))
	row("`cluster`", thrice(onCSV("cluster")...))
	row("`cluster --window 10000 --assignments`", b.run(onCSV("cluster", "--window", "10000", "--assignments", filepath.Join(b.scratch, "assignments.csv"))...))
	row("`eval --window 10000`", b.run(onCSV("eval", "--window", "10000", "--label", "label")...))
	row("`cluster --window 10000` on the log, which it sorts", thrice(b.escalier("cluster", b.intelLog(), "--window", "10000")...))

	var d deployment
	first = median(func() usage {
		d = deploy(b.intel(1))
		return b.run(b.serve(d, "--until-end")...)
	})
	brokers := "--brokers=" + b.kafka().address
	row("**`run` on the Intel log**", first)
	row("`replay` of the log, which it sorts", median(func() usage {
		return b.run(b.escalier("replay", b.intelLog(), brokers, "--input-topic", kafkatest.Name("replayed"))...)
	}))
	row("`tail` of that run's events", thrice(b.escalier("tail", brokers, "--group", d.group, "--until-end")...))
	row("`tail --json`", thrice(b.escalier("tail", brokers, "--group", d.group, "--until-end", "--json")...))
	return t.String()
}
