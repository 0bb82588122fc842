package config

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

// Algorithms holds the parameters of the algorithms other than the default. The tag "for" names
// the algorithms that read a setting.
type Algorithms struct {
	Population      int     `key:"population" default:"80" min:"2" max:"10000" for:"escalier-thesis" help:"escalier-thesis: window points and clones that evolve beside the prototypes."`
	Generations     int     `key:"generations" default:"30" min:"0" max:"10000" for:"escalier-thesis" help:"escalier-thesis: generations per window."`
	CloneShare      float64 `key:"clone-share" default:"0.4" min:"0" max:"0.9" for:"escalier-thesis" help:"escalier-thesis: share of the population that is cloned from the prototypes."`
	WeightThreshold float64 `key:"weight-threshold" default:"0.3" min:"0.001" max:"0.999" for:"escalier-thesis" help:"escalier-thesis: weight above which an individual recognises a point."`
	MinVariance     float64 `key:"min-variance" default:"0.0005" min:"1e-12" max:"1e12" for:"escalier-thesis" help:"escalier-thesis: least variance of an individual, for features that span one unit."`
	MaxVariance     float64 `key:"max-variance" default:"0.05" min:"1e-12" max:"1e12" for:"escalier-thesis" help:"escalier-thesis: greatest variance of an individual, for features that span one unit."`
	Extraction      float64 `key:"extraction" default:"0.25" min:"0" max:"1" for:"escalier-thesis" help:"escalier-thesis: least fitness of a prototype, as a share of the population's mean."`
	Niche           float64 `key:"niche" default:"13.8" min:"0.1" max:"1000" for:"escalier-thesis" help:"escalier-thesis: squared width of a niche, in variances."`
	Retention       float64 `key:"retention" default:"1" min:"0" max:"1" for:"escalier-thesis" help:"escalier-thesis: share of a prototype's weight that outlives a window."`
	Refine          bool    `key:"refine" default:"false" for:"escalier-thesis" help:"escalier-thesis: polish the prototypes with the maximal density estimator."`

	Epsilon       float64 `key:"epsilon" default:"0" min:"0" max:"1e12" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: greatest radius of a micro-cluster, in scaled units (0: estimated from the data)."`
	Mu            float64 `key:"mu" default:"0" min:"0" max:"1e6" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: weight above which a micro-cluster is a core (0: 7, and more in step with a longer horizon or last)."`
	Beta          float64 `key:"beta" default:"0.3" min:"0" max:"1" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: share of mu above which a micro-cluster is no outlier."`
	Reach         float64 `key:"reach" default:"0" min:"0" max:"100" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: distance within which micro-clusters are neighbours, in multiples of their radius (0: estimated from the data)."`
	NeighborShare float64 `key:"neighbor-share" default:"1" min:"0" max:"1" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: share of its neighbours' weight that counts towards making a micro-cluster a core."`
	Horizon       int     `key:"horizon" default:"750" min:"10" max:"10000000" for:"denstream rdenstream cdenstream" help:"DenStream family but sdstream: readings over which a weight fades by a factor e."`
	MicroClusters int     `key:"micro-clusters" default:"1024" min:"8" max:"4096" for:"denstream sdstream rdenstream cdenstream" help:"DenStream family: most micro-clusters that are kept."`

	Last           int          `key:"last" default:"1500" min:"10" max:"10000000" for:"sdstream" help:"sdstream: number of newest readings that count."`
	HistogramError float64      `key:"histogram-error" default:"0.2" min:"0.01" max:"1" for:"sdstream" help:"sdstream: share by which a micro-cluster's count may exceed the truth."`
	History        int          `key:"history" default:"256" min:"0" max:"100000" for:"rdenstream" help:"rdenstream: most pruned micro-clusters that are kept for the retrospect."`
	MustLink       []SensorPair `key:"must-link" for:"cdenstream" help:"cdenstream: pairs of sensors, as A:B, that are always one cluster."`
	CannotLink     []SensorPair `key:"cannot-link" for:"cdenstream" help:"cdenstream: pairs of sensors, as A:B, that are never one cluster."`
}

func (a *Algorithms) settle() error {
	if a.MaxVariance < a.MinVariance {
		return Invalid("max-variance", "%v is below min-variance, %v", a.MaxVariance, a.MinVariance)
	}
	return nil
}

// CheckParameters refuses a parameter that was changed although the chosen algorithm would ignore it.
func (s *Settings) CheckParameters() error {
	var problems []error
	untouched := new(Settings).declarations()
	for i, d := range s.declarations() {
		readers := strings.Fields(d.tag.Get("for"))
		if len(readers) == 0 || slices.Contains(readers, s.Algorithm) {
			continue
		}
		problems = append(problems, untouched[i].assign(d.tag.Get("default")))
		if !reflect.DeepEqual(d.field.Interface(), untouched[i].field.Interface()) {
			problems = append(problems, Invalid(d.key, "is a parameter of %s, but the algorithm is %s", strings.Join(readers, ", "), s.Algorithm))
		}
	}
	return errors.Join(problems...)
}

// A SensorPair names two sensors.
type SensorPair [2]string

// UnmarshalText reads A:B, or A|B for names that have colons of their own.
func (p *SensorPair) UnmarshalText(text []byte) error {
	names := strings.Split(string(text), "|")
	if len(names) == 1 {
		names = strings.Split(string(text), ":")
	}
	if len(names) == 2 {
		*p = SensorPair{strings.TrimSpace(names[0]), strings.TrimSpace(names[1])}
	}
	if p[0] == "" || p[1] == "" {
		return errors.New("is not two sensors as A:B, or as A|B if their names have colons")
	}
	return nil
}
