//go:build integration

// Command learner times one of our algorithms with options given as KEY=VALUE. The peers' learners take
// the same arguments and answer in the same way:
//
//	learner POINTS ASSIGNMENTS FEATURES WINDOW CLASSES SECONDS ALGORITHM [OPTION...]
//
// POINTS is a file of rows of little-endian doubles. CLASSES lists the true number of classes in
// each window, which ours ignore. A learner teaches new models the whole stream until it has used
// SECONDS of CPU time, writes each row's cluster to ASSIGNMENTS as a little-endian int64, and prints
// its records per CPU-second.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"escalier/clustering"
	"escalier/config"
	"escalier/internal/setup"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	var (
		features, window   int
		classes, algorithm string
		seconds            float64
	)
	if _, err := fmt.Sscan(strings.Join(args[min(2, len(args)):], " "), &features, &window, &classes, &seconds, &algorithm); err != nil {
		return fmt.Errorf("arguments: %w", err)
	}
	values, err := readPoints(args[0])
	if err != nil {
		return err
	}
	given := map[string]string{"algorithm": algorithm}
	for _, option := range args[7:] {
		key, value, _ := strings.Cut(option, "=")
		given[key] = value
	}
	settings, err := config.New(given)
	if err != nil {
		return err
	}
	options, err := setup.Pipeline(settings, make([]string, features), algorithm)
	if err != nil {
		return err
	}

	assignments := make([]byte, 0, 8*len(values)/features)
	passes, start := 0, cpuSeconds()
	for ; passes == 0 || cpuSeconds()-start < seconds; passes++ {
		model, err := options.NewModel(1)
		if err != nil {
			return err
		}
		if assignments, err = teach(assignments[:0], model, values, window*features); err != nil {
			return err
		}
	}
	fmt.Println(strconv.FormatFloat(float64(passes*len(values)/features)/(cpuSeconds()-start), 'f', 0, 64))
	return os.WriteFile(args[1], assignments, 0o600)
}

func readPoints(path string) ([]float64, error) {
	raw, err := os.ReadFile(path)
	values := make([]float64, len(raw)/8)
	_, decoding := binary.Decode(raw, binary.LittleEndian, values)
	return values, errors.Join(err, decoding)
}

// teach learns the values a window at a time, and appends each row's cluster to assignments.
func teach(assignments []byte, model *clustering.Model, values []float64, windowValues int) ([]byte, error) {
	for window := range slices.Chunk(values, windowValues) {
		result, err := model.Learn(clustering.Window{Values: window})
		if err != nil {
			return nil, err
		}
		for _, assignment := range result.Assignments {
			assignments = binary.LittleEndian.AppendUint64(assignments, uint64(assignment.Cluster))
		}
	}
	return assignments, nil
}

// cpuSeconds counts every thread, the garbage collector's included.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
