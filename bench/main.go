//go:build integration

// Command bench measures escalier beside its peers, and prints the tables of docs/benchmarks.md.
// It runs in the repository's root, on Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// A section makes one marked part of the page.
type section struct {
	name    string
	measure func(*bench) string
}

var sections = []section{
	{"machine", (*bench).machine},
	{"clustering", (*bench).clustering},
	{"river", (*bench).river},
	{"service", (*bench).service},
	{"latency", (*bench).latency},
	{"cores", (*bench).cores},
	{"scaling", (*bench).scaling},
	{"paths", (*bench).paths},
	{"commands", (*bench).commands},
}

// A bench holds what the measurements share. Its methods give up through check.
type bench struct {
	ctx context.Context
	// data is the folder of data sets, and scratch one that lasts as long as the run.
	data, scratch string
	// prepared names the steps that once has done.
	prepared map[string]bool
	cleanups []func()
	broker   *broker
	topics   map[string]topic
}

func main() {
	data := flag.String("data", os.Getenv("ESCALIER_DATA"), "folder of the data sets (default $ESCALIER_DATA)")
	write := flag.Bool("write", false, "also rewrite the tables in "+pagePath)
	tune := flag.Bool("tune", false, "first search for the peers' settings that "+tunedPath+" lacks")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: bench [FLAG...] [TABLE...]\nTables: %v\n", sections)
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen, ok := choose(flag.Args())
	if !ok || *data == "" {
		flag.Usage()
		os.Exit(2)
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
	if err := run(*data, chosen, *tune, *write); err != nil {
		log.Fatal(err)
	}
}

func (s section) String() string { return s.name }

// choose returns the named sections, or all if there are no names.
func choose(names []string) (chosen []section, ok bool) {
	for _, name := range names {
		at := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if at < 0 {
			return nil, false
		}
		chosen = append(chosen, sections[at])
	}
	if chosen == nil {
		return sections, true
	}
	return chosen, true
}

func run(data string, chosen []section, tune, write bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scratch, err := os.MkdirTemp("", "escalier-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := &bench{ctx: ctx, data: data, scratch: scratch, prepared: map[string]bool{}, topics: map[string]topic{}}
	defer b.close()
	if tune {
		if err := attempt(b.tune); err != nil {
			return err
		}
	}
	var failures error
	for _, s := range chosen {
		start := time.Now()
		err := attempt(func() {
			check(ctx.Err())
			text := s.measure(b)
			fmt.Printf("## %s\n\n%s\n", s.name, text)
			if write {
				check(os.WriteFile(pagePath, must(replaceSection(must(os.ReadFile(pagePath)), s.name, text)), 0o644))
			}
		})
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		log.Printf("%s took %.0f s", s.name, time.Since(start).Seconds())
	}
	return failures
}

// once does a step the first time that its name comes up.
func (b *bench) once(name string, step func()) {
	if !b.prepared[name] {
		step()
		b.prepared[name] = true
	}
}

func (b *bench) close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
}

// A failure is the panic with which check abandons a table, as a test's Fatal does.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// attempt returns the error that ended work, if any.
func attempt(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
