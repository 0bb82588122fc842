package micro

import (
	"cmp"
	"errors"

	"escalier/clustering"
	"escalier/clustering/snapshot"
)

const (
	// sampleSize is the number of points that initialise the micro-clusters and estimate ε.
	sampleSize = 1000
	// tuningPeriod is the number of points between estimates of ε, and tuningRate the say of each.
	tuningPeriod, tuningRate = 4 * sampleSize, 0.6
	// compactCapacity caps the micro-clusters of a compact model.
	compactCapacity = 256
)

// An Online phase is what tells one algorithm of the family from another.
type Online interface {
	// Initialize forgets everything and learns the stream's first points, if any.
	Initialize(options Options, features int, points clustering.Points)
	Insert(points clustering.Points)
	Tune(epsilon, reach float64)
	Thinning() float64
	Summarize() clustering.Summary
	Rescale(change clustering.Rescaling)
	State(c *snapshot.Codec)
}

// A stream makes a clustering.Algorithm of an Online phase, by initialising it and keeping its ε
// in step with the data.
type stream struct {
	online   Online
	given    Options
	invalid  error
	features int

	// options has the ε and the reach in force.
	options Options
	// sample holds the newest points, and their sources until initialisation.
	sample clustering.Points
	seen   int
}

// New returns the algorithm with that online phase. It refuses to start if the options are wrong, or
// if invalid, the verdict on the online phase's own parameters, is not nil.
func New(online Online, options Options, invalid error) clustering.Algorithm {
	return &stream{online: online, given: options, invalid: invalid}
}

func (s *stream) Start(about clustering.Stream) error {
	if err := errors.Join(s.given.Validate(), s.invalid); err != nil {
		return err
	}
	s.options, s.features, s.sample, s.seen = s.given, about.Features, clustering.Points{}, 0
	if about.Compact {
		s.options.Capacity = min(s.options.Capacity, compactCapacity)
	}
	s.online.Initialize(s.options, s.features, s.sample)
	return nil
}

// Learn cuts the points where ε is due, so that the size of the windows makes no difference.
func (s *stream) Learn(points clustering.Points) {
	for len(points.Values) > 0 {
		due := tuningPeriod - s.seen%tuningPeriod
		if s.seen < sampleSize {
			due = sampleSize - s.seen
		}
		part := s.cut(&points, due)
		s.remember(part)
		switch {
		case s.seen == sampleSize:
			s.initialize()
			s.sample.Sources = nil
		case s.seen > sampleSize:
			s.online.Insert(part)
		}
		if s.seen%tuningPeriod == 0 {
			s.tune(s.resolution().towards(s.estimate(), tuningRate))
		}
	}
}

// cut takes up to that many rows off the front of points.
func (s *stream) cut(points *clustering.Points, rows int) (front clustering.Points) {
	rows = min(rows, len(points.Values)/s.features)
	front.Values, points.Values = points.Values[:rows*s.features], points.Values[rows*s.features:]
	if points.Sources != nil {
		front.Sources, points.Sources = points.Sources[:rows], points.Sources[rows:]
	}
	return front
}

// remember writes points over the oldest of the sample.
func (s *stream) remember(points clustering.Points) {
	if s.seen < sampleSize {
		s.sample.Values = append(s.sample.Values, points.Values...)
		s.seen += len(points.Values) / s.features
		s.sample.Sources = append(s.sample.Sources, points.Sources...)
		s.sample.Sources = append(s.sample.Sources, make([]string, s.seen-len(s.sample.Sources))...)
		return
	}
	for values := points.Values; len(values) > 0; {
		copied := copy(s.sample.Values[s.seen%sampleSize*s.features:], values)
		values, s.seen = values[copied:], s.seen+copied/s.features
	}
}

func (s *stream) initialize() {
	s.tune(s.estimate())
	s.online.Initialize(s.options, s.features, s.sample)
}

func (s *stream) estimate() resolution {
	return estimate(s.sample.Values, s.features, s.online.Thinning())
}

// tune adopts an estimate for whichever of ε and the reach was not given.
func (s *stream) tune(r resolution) {
	s.options.Epsilon, s.options.Reach = cmp.Or(s.given.Epsilon, r.epsilon), cmp.Or(s.given.Reach, r.reach)
	s.online.Tune(s.options.Epsilon, s.options.Reach)
}

func (s *stream) resolution() resolution { return resolution{s.options.Epsilon, s.options.Reach} }

// Summarize does not wait for a full sample: until then it initialises from what there is.
func (s *stream) Summarize() clustering.Summary {
	if s.seen > 0 && s.seen < sampleSize {
		s.initialize()
	}
	summary := s.online.Summarize()
	if s.given.Reach == 0 && !summary.Binding {
		joinFringes(summary.Prototypes, s.resolution())
	}
	if len(summary.Prototypes) == 0 && s.seen > sampleSize {
		s.tune(s.estimate()) // The stream may have changed too much to wait for the next estimate.
	}
	return summary
}

func (s *stream) Rescale(change clustering.Rescaling) {
	change.Apply(s.sample.Values)
	s.online.Rescale(change)
	if s.seen >= sampleSize {
		s.tune(s.estimate())
	}
}

func (s *stream) State(c *snapshot.Codec) {
	snapshot.Slice(c, &s.sample.Values)
	snapshot.Each(c, &s.sample.Sources, func(source *string) { c.Values(source) })
	c.Values(&s.seen, &s.options.Epsilon, &s.options.Reach)
	c.Require(len(s.sample.Values) == min(s.seen, sampleSize)*s.features, "sample size")
	c.Require(s.seen >= sampleSize || len(s.sample.Sources) == s.seen, "number of sources")
	s.tune(s.resolution())
	s.online.State(c)
}
