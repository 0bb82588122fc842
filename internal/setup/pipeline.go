// Package setup turns settings into the options of the packages that must not depend on them.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"escalier/clustering"
	"escalier/config"
	"escalier/internal/pipeline"
	"escalier/internal/sensors"
)

// firstAutoWindow is the size at which --window auto starts.
const firstAutoWindow = 1000

// maxWindowValues bounds the memory of a window, at 2 GiB of values.
const maxWindowValues = 1 << 28

// PipelineSections lists the settings that Pipeline reads, beside the scope and its keys.
func PipelineSections() []config.Section {
	return []config.Section{config.Windows{}, config.Model{}, config.Algorithms{}, config.Sensors{}}
}

// Pipeline returns the options for a pipeline whose model has that name.
func Pipeline(settings *config.Settings, features []string, name string) (pipeline.Options, error) {
	scales, err := scales(settings.Scales, features)
	if err != nil {
		return pipeline.Options{}, err
	}
	if settings.Window.Count*len(features) > maxWindowValues {
		return pipeline.Options{}, config.Invalid("window", "holds at most %d records of %d features", maxWindowValues/len(features), len(features))
	}
	perKey := settings.Scope == "key"
	return pipeline.Options{
		Name:     name,
		Features: features,
		NewModel: func(firstID clustering.ClusterID) (*clustering.Model, error) {
			algorithm, err := Algorithm(settings)
			if err != nil {
				return nil, err
			}
			return clustering.New(algorithm, len(features), clustering.Options{
				Seed: settings.Seed, Granularity: settings.Granularity, FirstID: firstID, Scales: scales, Compact: perKey,
			})
		},
		Fingerprint: fmt.Sprintf("%q %v %v %v %v", features, settings.Model, settings.Algorithms, settings.Window, settings.Slide),
		Windows:     windows(settings.Windows, len(features)),
		Sensors:     sensors.Options{Max: settings.MaxSensors, SilentAfter: settings.SilentAfter},
		PerKey:      perKey,
		MaxKeys:     settings.MaxKeys,
		KeyExpiry:   settings.KeyExpiry,
	}, nil
}

func windows(w config.Windows, features int) pipeline.Windows {
	windows := pipeline.Windows{
		Count: w.Window.Count, Auto: w.Window.Auto, Length: w.Window.Time,
		Lateness: w.Lateness, MaxWait: w.MaxWait, Join: w.Join,
	}
	switch {
	case w.Window.Auto:
		windows.Count = firstAutoWindow
	case w.Window.Time > 0:
		windows.Count = min(config.MaxWindow, maxWindowValues/features)
	}
	switch {
	case w.Slide.Count > 0:
		windows.Overlap = w.Window.Count / w.Slide.Count
	case w.Slide.Time > 0:
		windows.Overlap = int(w.Window.Time / w.Slide.Time)
	}
	return windows
}

// scales returns a scale per feature, 0 where it is to be learnt.
func scales(given []config.Scale, features []string) ([]float64, error) {
	scales := make([]float64, len(features))
	var others float64
	for _, scale := range given {
		at := slices.Index(features, scale.Feature)
		if at < 0 {
			at = slices.IndexFunc(features, func(feature string) bool { return strings.EqualFold(feature, scale.Feature) })
		}
		switch {
		case scale.Feature == "":
			others = scale.Range
		case at < 0:
			return nil, config.Invalid("scale", "%q is not one of the features %q", scale.Feature, features)
		default:
			scales[at] = scale.Range
		}
	}
	for f := range scales {
		if scales[f] == 0 {
			scales[f] = others
		}
	}
	return scales, nil
}
