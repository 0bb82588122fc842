package pipeline

import (
	"iter"

	"escalier/clustering"
	"escalier/internal/sensors"
)

// Features names the values of a reading.
func (p *Pipeline) Features() []string { return p.options.Features }

func (p *Pipeline) models() []*stream {
	if p.options.PerKey {
		return p.keys.ordered
	}
	return []*stream{p.main}
}

func (p *Pipeline) find(model string) *stream {
	if !p.options.PerKey && model == p.main.name {
		return p.main
	}
	return p.keys.streams[model]
}

// Models lists the names of the models in order.
func (p *Pipeline) Models() []string {
	names := make([]string, len(p.models()))
	for i, s := range p.models() {
		names[i] = s.name
	}
	return names
}

// A Census counts over all of a pipeline's models.
type Census struct{ Models, Clusters, Sensors, Strayed, Silent int }

// Census counts what the pipeline holds now.
func (p *Pipeline) Census() Census {
	census := Census{Models: len(p.models())}
	for _, s := range p.models() {
		known, strayed, silent := s.fleet.Count()
		census.Clusters += s.fleet.Clusters()
		census.Sensors, census.Strayed, census.Silent = census.Sensors+known, census.Strayed+strayed, census.Silent+silent
	}
	return census
}

// A ModelState is a copy of what a model knows now.
type ModelState struct {
	Features []string
	// Windows counts the closed windows, and Pending the readings that wait for the next.
	Windows  int64
	Pending  int
	Sensors  int
	Clusters []clustering.Cluster
}

// Describe reports on a model, if there is one of that name.
func (p *Pipeline) Describe(model string) (ModelState, bool) {
	s := p.find(model)
	if s == nil {
		return ModelState{}, false
	}
	known, _, _ := s.fleet.Count()
	return ModelState{p.options.Features, s.number, s.open.len(), known, s.model.Clusters()}, true
}

// Sensors yields the sensors that a model's windows have held, in no particular order.
func (p *Pipeline) Sensors(model string) iter.Seq[sensors.Status] {
	return func(yield func(sensors.Status) bool) {
		if s := p.find(model); s != nil {
			s.fleet.Statuses(yield)
		}
	}
}

// Sensor reports on one sensor of a model, if a window has held it.
func (p *Pipeline) Sensor(model, id string) (sensors.Status, bool) {
	s := p.find(model)
	if s == nil {
		return sensors.Status{}, false
	}
	return s.fleet.Status(id)
}

// Score places a reading, a value or NaN per feature, without learning from it.
func (p *Pipeline) Score(model string, values []float64) (clustering.Assignment, bool) {
	s := p.find(model)
	if s == nil {
		return clustering.Assignment{}, false
	}
	return s.model.Score(values), true
}
