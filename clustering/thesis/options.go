package thesis

import (
	"errors"

	"escalier/clustering/internal/param"
)

// Options are the algorithm's parameters. Start from Defaults.
type Options struct {
	// Population is the number of window points and clones that evolve beside the prototypes.
	Population int
	// Generations is the length of each window's evolution.
	Generations int
	// CloneShare is the part of the population that is cloned from the prototypes.
	CloneShare float64
	// WeightThreshold is T_w: an individual recognises the points whose weight exceeds it.
	WeightThreshold float64
	// MinVariance and MaxVariance bound σ², for features that span one unit.
	// Without a floor, fitness diverges on a single point.
	MinVariance, MaxVariance float64
	// Extraction is f_ext, the least fitness of a prototype, as a share of the population's mean.
	Extraction float64
	// Niche is K: two individuals share a niche within a squared distance of K·min(σ²).
	Niche float64
	// Retention is the share of a prototype's weight that outlives a window. At 1, as published,
	// a prototype is forgotten only when the others have outgrown it.
	Retention float64
	// Refine polishes the prototypes with the maximal density estimator.
	Refine bool
}

// Defaults returns the thesis's parameters for its Gaussian set and, where it gives none, those of
// the ECSAGO program that it extends.
func Defaults() Options {
	return Options{
		Population: 80, Generations: 30, CloneShare: 0.4, WeightThreshold: 0.3,
		MinVariance: 0.0005, MaxVariance: 0.05, Extraction: 0.25, Niche: 13.8, Retention: 1,
	}
}

func (o Options) validate() error {
	return errors.Join(
		param.Within("Population", o.Population, 2, 10_000),
		param.Within("Generations", o.Generations, 0, 10_000),
		param.Within("CloneShare", o.CloneShare, 0, 0.9),
		param.Within("WeightThreshold", o.WeightThreshold, 0.001, 0.999),
		param.Within("MinVariance", o.MinVariance, 1e-12, 1e12),
		param.Within("MaxVariance", o.MaxVariance, o.MinVariance, 1e12),
		param.Within("Extraction", o.Extraction, 0, 1),
		param.Within("Niche", o.Niche, 0.1, 1000),
		param.Within("Retention", o.Retention, 0, 1),
	)
}
