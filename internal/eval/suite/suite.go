// Package suite holds the published data sets on which the algorithms are compared, and the protocol.
package suite

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"escalier/config"
	"escalier/internal/eval"
	"escalier/internal/files"
	"escalier/internal/setup"
)

// A Set is a labelled stream and the way it is presented.
type Set struct {
	Name string
	// File is a CSV file in the data directory, with its classes in the column label.
	File string
	// Features lists the columns to use, if not all.
	Features string
	// Keep, if set, chooses the rows, and Rows, if positive, cuts them short.
	Keep    func(eval.Row) bool
	Rows    int
	Window  int
	Shuffle bool
}

// The sets of the comparison with other stream clusterers.
var (
	Intel = Set{
		Name: "Intel 200k", File: "intel/sensor_stream.csv.gz", Features: "humidity,light,temperature,voltage",
		Keep: healthyMote, Rows: 200_000, Window: 10_000,
	}
	RBF2      = Set{Name: "RBF events 2-d", File: "generated/rbf_events_2d.csv.gz", Window: 1000}
	RBF10     = Set{Name: "RBF events 10-d", File: "generated/rbf_events_10d.csv.gz", Window: 1000}
	T7        = Set{Name: "t7.10k", File: "shapes/t7.10k.csv", Window: 1000, Shuffle: true}
	S1        = Set{Name: "S1", File: "shapes/s1.csv", Window: 1000, Shuffle: true}
	Occupancy = Set{Name: "Occupancy", File: "streams/occupancy.csv", Rows: 20_000, Window: 1000}
	Gas       = Set{Name: "Gas drift", File: "streams/gas_drift.csv.gz", Rows: 5000, Window: 1000}
)

func healthyMote(row eval.Row) bool {
	mote, _ := strconv.Atoi(row.Label)
	values := row.Readings[0].Values
	humidity, temperature, voltage := values[0], values[2], values[3]
	return mote >= 1 && mote <= 54 && humidity >= 0 && humidity <= 100 &&
		temperature >= 0 && temperature <= 50 && voltage >= 2 && voltage <= 3.2
}

// Load reads the set from the data directory, in the file's order and its own units.
func (s Set) Load(ctx context.Context, directory string) (*eval.Dataset, error) {
	settings, err := config.New(map[string]string{"label": "label", "features": s.Features, "time": "none", "id": "none"})
	if err != nil {
		return nil, err
	}
	reader, err := files.Open(filepath.Join(directory, s.File), settings.Input, settings.File, nil)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data, err := eval.Load(ctx, reader)
	if err != nil {
		return nil, err
	}
	if s.Keep != nil {
		data.Rows = slices.DeleteFunc(data.Rows, func(row eval.Row) bool { return row.Rejection != nil || !s.Keep(row) })
	}
	if s.Rows > 0 {
		data.Rows = data.Rows[:min(s.Rows, len(data.Rows))]
	}
	return data, nil
}

// Settings are given by key, as a user would type them.
type Settings = map[string]string

// Run does what escalier eval does with the set's window and shuffle, a seed and further settings.
func (s Set) Run(ctx context.Context, data *eval.Dataset, seed int, given Settings, observers ...eval.Observer) (*eval.Report, error) {
	values := Settings{"window": strconv.Itoa(s.Window), "seed": strconv.Itoa(seed)}
	maps.Copy(values, given)
	settings, err := config.New(values)
	if err != nil {
		return nil, err
	}
	options, err := setup.Pipeline(settings, data.Features, s.Name)
	if err != nil {
		return nil, err
	}
	if s.Shuffle {
		data = data.Shuffled(settings.Seed)
	}
	return eval.Run(ctx, data.Source(), options, settings.NoiseLabel, observers...)
}

// MeanARI averages the overall ARI over the seeds from 1 to seeds.
func (s Set) MeanARI(ctx context.Context, data *eval.Dataset, seeds int, given Settings) (float64, error) {
	var sum float64
	for seed := 1; seed <= seeds; seed++ {
		report, err := s.Run(ctx, data, seed, given)
		if err != nil {
			return 0, err
		}
		sum += float64(report.Overall.ARI)
	}
	return sum / float64(seeds), nil
}
