package setup

import (
	"escalier/clustering"
	"escalier/clustering/cdenstream"
	"escalier/clustering/denstream"
	"escalier/clustering/escalier"
	"escalier/clustering/rdenstream"
	"escalier/clustering/sdstream"
	"escalier/clustering/thesis"
	"escalier/config"
)

// Algorithm returns a fresh instance of the algorithm that the settings choose.
func Algorithm(settings *config.Settings) (clustering.Algorithm, error) {
	if err := settings.CheckParameters(); err != nil {
		return nil, err
	}
	parameters := &settings.Algorithms
	density := densityOptions(parameters)
	if settings.Algorithm == "sdstream" {
		density.Horizon = parameters.Last
	}
	// Each is within its own bounds by now, so only how mu stands to beta or the horizon can be wrong.
	if err := density.Validate(); err != nil {
		return nil, config.Invalid("mu", "%v", err)
	}
	switch settings.Algorithm {
	case "escalier":
		return escalier.New(), nil
	case "escalier-thesis":
		return thesis.New(thesisOptions(parameters)), nil
	case "denstream":
		return denstream.New(density), nil
	case "sdstream":
		return sdstream.New(density, parameters.HistogramError), nil
	case "rdenstream":
		return rdenstream.New(density, parameters.History), nil
	case "cdenstream":
		constraints := cdenstream.Constraints{MustLink: pairs(parameters.MustLink), CannotLink: pairs(parameters.CannotLink)}
		if err := constraints.Validate(); err != nil {
			return nil, config.Invalid("cannot-link", "%v", err)
		}
		return cdenstream.New(density, constraints), nil
	}
	return nil, config.Invalid("algorithm", "%q is unknown", settings.Algorithm)
}

func thesisOptions(p *config.Algorithms) thesis.Options {
	return thesis.Options{
		Population: p.Population, Generations: p.Generations, CloneShare: p.CloneShare,
		WeightThreshold: p.WeightThreshold, MinVariance: p.MinVariance, MaxVariance: p.MaxVariance,
		Extraction: p.Extraction, Niche: p.Niche, Retention: p.Retention, Refine: p.Refine,
	}
}

func densityOptions(p *config.Algorithms) denstream.Options {
	return denstream.Options{
		Epsilon: p.Epsilon, Mu: p.Mu, Beta: p.Beta, Reach: p.Reach, NeighborShare: p.NeighborShare,
		Horizon: p.Horizon, Capacity: p.MicroClusters,
	}
}

func pairs(given []config.SensorPair) (all [][2]string) {
	for _, pair := range given {
		all = append(all, pair)
	}
	return all
}
