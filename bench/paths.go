//go:build integration

package main

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"escalier/internal/kafkatest"
)

var perKey = []string{"--scope", "key"}

// scaling multiplies one dimension of a synthetic stream by ten.
func (b *bench) scaling() string {
	t := newTable(1, "Ten times the", "From", "CPU", "To", "CPU", "Cost", "Peak memory")
	for _, c := range []struct {
		name  string
		from  int
		shape func(n int) blobs
		flags []string
	}{
		{"records", 400_000, func(n int) blobs { return blobs{n, 4, 5, 50} }, nil},
		{"features", 12, func(n int) blobs { return blobs{200_000, n, 5, 50} }, nil},
		{"clusters", 5, func(n int) blobs { return blobs{400_000, 4, n, 50} }, nil},
		{"sensors", 5000, func(n int) blobs { return blobs{1_000_000, 4, 5, n} }, nil},
		{"keys, with 1,000 records each", 300, manyKeys, perKey},
	} {
		small, large := b.blobs(c.shape(c.from)), b.blobs(c.shape(10*c.from))
		before := median(func() usage { return b.drain(small, c.flags...) })
		after := b.drain(large, c.flags...)
		t.row(c.name, strconv.Itoa(c.from), seconds(before.cpu), strconv.Itoa(10*c.from), seconds(after.cpu),
			ratio(after.cpu, before.cpu), mebibytes(after.memory))
	}
	return t.String()
}

func manyKeys(keys int) blobs {
	return blobs{records: keys * defaultWindow, features: 4, clusters: 5, sensors: keys}
}

// paths measures the service away from its usual settings, and its restarts.
func (b *bench) paths() string {
	t := newTable(1, "Service", "Rate", "Peak memory")
	row := func(name string, input topic, used usage) {
		t.row(name, figure(input.rate(used)), mebibytes(used.memory))
	}
	intel, short, wide := b.intel(1), b.blobs(blobs{200_000, 4, 5, 50}), b.blobs(blobs{100_000, 128, 5, 50})
	row("Intel log, defaults", intel, median(func() usage { return b.drain(intel) }))
	row("Intel log, ten open pages", intel, median(func() usage { return b.watched(intel) }))
	row("Intel log, assignments topic", intel, b.drain(intel, "--assignments-topic", kafkatest.Name("assignments")))
	row("Intel log, JSON events", intel, b.drain(intel, "--output-format", "json"))
	row("Intel log, window 1,000,000", intel, b.drain(intel, "--window", "1000000"))
	row("Intel log, window 5m", intel, b.drain(intel, "--window", "5m"))
	row("Synthetic, window 10", short, b.drain(short, "--window", "10"))
	row("Synthetic, 128 features", wide, b.drain(wide))

	restarts := newTable(1, "Restart", "Wall time", "CPU", "Peak memory")
	restart := func(name string, input topic, flags ...string) (first usage) {
		d := deploy(input)
		command := append(b.serve(d, flags...), "--until-end")
		first, again := b.run(command...), b.run(command...)
		b.audit(d)
		restarts.row(name, seconds(again.wall), seconds(again.cpu), mebibytes(again.memory))
		return first
	}
	restart("One model, after the Intel log", intel)
	keyed := b.blobs(manyKeys(3000))
	row("Synthetic, 3,000 keys", keyed, restart("3,000 models", keyed, perKey...))
	return t.String() + "\n" + restarts.String()
}

// watched drains a topic while ten pages would be asking for their view, each once a second.
func (b *bench) watched(input topic) usage {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	ctx, cancel := context.WithCancel(b.ctx)
	defer cancel()
	answered := make(chan bool, 1)
	go func() {
		ever := false
		for ; ctx.Err() == nil; time.Sleep(time.Second / 10) {
			ever = fetch(ctx, "http://"+address+"/api/view?x=0&y=1") || ever
		}
		answered <- ever
	}()
	used := b.drain(input, "--http", address)
	if cancel(); !<-answered {
		check(errors.New("the page never answered"))
	}
	return used
}

// fetch reports whether a request succeeded. It cannot before the service listens, or after.
func fetch(ctx context.Context, url string) bool {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}
