//go:build integration

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/prometheus/procfs"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/internal/kafkatest"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A broker is the one Apache Kafka of a run. It is our child, so that its CPU time can be read.
type broker struct {
	*wire.Client
	address string
	bus     config.Bus
	process procfs.Proc
}

func (b *bench) kafka() *broker {
	b.once("kafka", func() {
		check(os.Setenv("ESCALIER_TEST_KAFKA", "jars"))
		cluster := must(kafkatest.Launch(b.ctx, kafkatest.Options{}))
		b.cleanups = append(b.cleanups, func() { _ = cluster.Close() })
		address := cluster.Addrs()[0]
		bus := must(config.New(map[string]string{"brokers": address})).Bus
		b.broker = &broker{must(wire.Dial(b.ctx, bus)), address, bus, must(child("kafka.Kafka"))}
		b.cleanups = append(b.cleanups, b.broker.Close)
	})
	return b.broker
}

// child finds the child process that has this argument.
func child(argument string) (procfs.Proc, error) {
	for _, process := range must(procfs.AllProcs()) {
		if stat, err := process.Stat(); err == nil && stat.PPID == os.Getpid() && slices.Contains(must(process.CmdLine()), argument) {
			return process, nil
		}
	}
	return procfs.Proc{}, fmt.Errorf("no child process runs %s", argument)
}

func (k *broker) cpuSeconds() float64 { return must(k.process.Stat()).CPUTime() }

// confineBroker keeps all of the broker's threads to a list of cores.
func (b *bench) confineBroker(cores string) {
	b.run("taskset", "--all-tasks", "--pid", "--cpu-list", cores, strconv.Itoa(b.kafka().process.PID))
}

// A deployment is a new group on a topic.
type deployment struct {
	topic
	group string
}

func deploy(t topic) deployment { return deployment{t, kafkatest.Name("bench")} }

func (d deployment) events() string { return d.group + "-events" }

// serve returns the command line of the service.
func (b *bench) serve(d deployment, flags ...string) []string {
	return append(b.escalier("run", "--brokers", b.kafka().address, "--group", d.group, "--input-topic", d.name), flags...)
}

// drain measures the service on a whole topic, from its start to its exit.
func (b *bench) drain(t topic, flags ...string) usage {
	d := deploy(t)
	used := b.run(append(b.serve(d, flags...), "--until-end")...)
	b.audit(d)
	return used
}

// audit fails unless the committed events count every record of the input once.
func (b *bench) audit(d deployment) {
	subscription := must(events.Subscribe(b.ctx, b.kafka().bus, d.events(), events.Options{Range: config.Range{UntilEnd: true}}))
	defer subscription.Close()
	var counted int64
	for {
		deliveries, err := subscription.Poll(b.ctx)
		if errors.Is(err, events.ErrEnd) {
			break
		}
		check(err)
		for _, event := range deliveries {
			if event.Type == schemas.WindowClosed {
				counted += event.Records
			}
		}
	}
	if counted != int64(d.records) {
		check(fmt.Errorf("the events of %s count %d records of %d", d.name, counted, d.records))
	}
}
