//go:build integration

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/prometheus/procfs"

	"escalier/internal/kafkatest"
)

const (
	// cache keeps the peers between runs, and rules says how to fetch and compile them.
	cache = ".cache/bench"
	rules = "bench/peers.mk"
)

// build returns the path of one of our commands, built as it is released.
func (b *bench) build(source string) string {
	binary := filepath.Join(b.scratch, filepath.Base(source))
	b.once(source, func() {
		b.run("env", "CGO_ENABLED=0", "go", "build", "-tags", "integration", "-o", binary, source)
	})
	return binary
}

// escalier returns a command line of the product.
func (b *bench) escalier(args ...string) []string {
	return append([]string{b.build("./cmd/escalier")}, args...)
}

// java returns a command line with the peers on the class path.
func (b *bench) java(args ...string) []string {
	b.once("java", func() { b.run("make", "-f", rules, cache+"/classes") })
	return append([]string{"java", "-Djava.io.tmpdir=" + b.scratch, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", cache + "/classes:" + cache + "/jars/*"}, args...)
}

// python returns a command line in an environment with River.
func (b *bench) python(args ...string) []string {
	b.once("python", func() { b.run("make", "-f", rules, cache+"/python") })
	return append([]string{cache + "/python/bin/python"}, args...)
}

// machine says what the figures were measured on.
func (b *bench) machine() string {
	cpus := must(must(procfs.NewDefaultFS()).CPUInfo())
	firstLine := func(command ...string) string {
		line, _, _ := strings.Cut(b.run(command...).printed, "\n")
		return line
	}
	t := newTable(2, "Part", "Version")
	t.row("Processor", fmt.Sprintf("%s, %d cores", cpus[0].ModelName, runtime.NumCPU()))
	t.row("Go", runtime.Version())
	t.row("Java", firstLine(b.java("--version")...))
	t.row("Apache Kafka", kafkatest.Version)
	t.row("Peers", strings.Join([]string{jar("moa"), jar("kafka-streams"), jar("avro"), strings.TrimSpace(string(must(os.ReadFile("bench/river/requirements.txt"))))}, ", "))
	t.row("Python", firstLine(b.python("--version")...))
	return t.String()
}

// jar returns the name and version of a fetched library.
func jar(name string) string {
	paths := must(filepath.Glob(cache + "/jars/" + name + "-[0-9]*.jar"))
	return strings.TrimSuffix(filepath.Base(strings.Join(paths, "")), ".jar")
}
