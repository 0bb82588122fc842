//go:build integration

package main

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"escalier/internal/wire"
)

// service compares escalier run with Kafka Streams on the Intel log.
func (b *bench) service() string {
	t := newTable(2, "Input, window", "Service", "Rate", "escalier's lead", "Rate once warm", "Lead once warm", "Peak memory", "Times escalier's")
	for _, c := range []struct {
		name, format, window string
		input                topic
		heaps                []string
	}{
		{"Avro, 10,000", "avro", "10000", b.intel(1), []string{"", "-Xmx128m"}},
		{"Avro, 1,000", "avro", "1000", b.intel(1), []string{""}},
		{"JSON, 1,000", "json", "1000", b.intelJSON(), []string{""}},
	} {
		ours := median(func() usage { return b.drain(c.input, "--window", c.window) })
		rate := c.input.rate(ours)
		t.row(c.name, "**escalier**", figure(rate), "", "", "", mebibytes(ours.memory), "")
		for _, heap := range c.heaps {
			theirs := b.streams(c.input, c.format, c.window, heap)
			t.row("", "Kafka Streams "+heap, figure(c.input.rate(theirs)), ratio(rate, c.input.rate(theirs)),
				figure(theirs.number()), ratio(rate, theirs.number()), mebibytes(theirs.memory), ratio(theirs.memory, ours.memory))
		}
	}
	return t.String()
}

// streams runs the peer on a whole topic, with the JVM's own heap size unless there is a flag for it.
func (b *bench) streams(input topic, format, window, heap string) usage {
	d := deploy(input)
	must(b.kafka().Ensure(b.ctx, wire.TopicSpec{Name: d.events(), Partitions: 1}))
	args := []string{heap, "Service", b.kafka().address, d.group, d.name, format, window, strconv.Itoa(d.records)}
	used := b.run(b.java(slices.DeleteFunc(args, func(arg string) bool { return arg == "" })...)...)
	b.audit(d)
	return used
}

// cores times the service and the broker together on one core, and then on two.
func (b *bench) cores() string {
	t := newTable(1, "Work", "One core", "Two cores", "Speed-up", "Broker's share of the CPU")
	tiny := b.blobs(blobs{records: 1000, features: 4, clusters: 5, sensors: 50})
	cases := []struct {
		name  string
		input topic
		flags []string
	}{
		{"Avro, one task", b.intel(1), nil},
		{"Avro, one task, window 10,000", b.intel(1), []string{"--window", "10000"}},
		{"JSON, one task", b.intelJSON(), nil},
		{"Avro, four tasks", b.intel(4), []string{"--scope", "partition"}},
	}
	defer b.confineBroker(fmt.Sprint("0-", runtime.NumCPU()-1))
	startUp := median(func() usage { return b.drain(tiny) }).wall
	for _, c := range cases {
		one, _ := b.confined("0", c.input, c.flags)
		two, share := b.confined("0,1", c.input, c.flags)
		t.row(c.name, seconds(one-startUp), seconds(two-startUp), ratio(one-startUp, two-startUp), fmt.Sprintf("%.0f%%", 100*share))
	}
	t.row("Start-up, left out above", "", seconds(startUp), "", "")
	return t.String()
}

// confined returns the median wall time of three runs on some cores, and the broker's share of their CPU time.
func (b *bench) confined(cores string, input topic, flags []string) (wall, brokerShare float64) {
	b.confineBroker(cores)
	var walls []float64
	var ours, brokers float64
	for range 3 {
		d, before := deploy(input), b.kafka().cpuSeconds()
		used := b.run(slices.Concat([]string{"taskset", "--cpu-list", cores}, b.serve(d, flags...), []string{"--until-end"})...)
		walls, ours, brokers = append(walls, used.wall), ours+used.cpu, brokers+b.kafka().cpuSeconds()-before
		b.audit(d)
	}
	slices.Sort(walls)
	return walls[1], brokers / (ours + brokers)
}
