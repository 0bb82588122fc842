// Package sensors follows each sensor of a stream, and says when it strays, recovers or falls silent.
package sensors

import (
	"cmp"
	"slices"
	"time"

	"escalier/clustering"
)

// Options bound and tune a Fleet.
type Options struct {
	// Max is the most sensors to follow between windows. Past it, the longest unheard are forgotten.
	Max int
	// SilentAfter is the event time without a reading that makes a sensor silent. Zero learns it.
	SilentAfter time.Duration
}

// A Window is a run of readings that the model has just learnt.
type Window struct {
	// Now is the stream's event time in microseconds, or schemas.NoTime.
	Now int64
	// Heard and Assignments have an entry per reading, and Values a row.
	Heard       []Heard
	Values      []float64
	Assignments []clustering.Assignment
	Clusters    []clustering.Cluster
	// Ranges are the fleet's ranges from before the window.
	Ranges []clustering.Range
}

// Heard says who sent a reading, and when by its own clock.
type Heard struct {
	Sensor int32
	Time   int64
}

// Kind is what happened to a sensor.
type Kind string

// The things that happen to a sensor.
const (
	Strayed   Kind = "strayed"
	Silent    Kind = "silent"
	Recovered Kind = "recovered"
)

// A Finding is a change in a sensor's state.
type Finding struct {
	Kind    Kind
	Sensor  string
	Reading []float64
	// Score is above 1 when the reading is out of bounds.
	Score float64
	// Blamed lists the features that are out of bounds, worst first.
	Blamed []int
}

// A sensor is all that is known of one sensor.
type sensor struct {
	last    []float64
	cluster clustering.ClusterID
	habit
	pulse
	// inWindow is set while the sensor is listed in Fleet.heard.
	inWindow bool
}

// A Fleet holds the sensors of one model. Index 0 stands for readings that name no sensor.
type Fleet struct {
	features int
	options  Options
	// names has an empty entry at each index in free.
	names   []string
	indexes map[string]int32
	free    []int32
	recent  [256]int32
	// sensors is nil, or too short, for those that no window has held yet.
	sensors []*sensor
	// places holds the live clusters as of the last window.
	places map[clustering.ClusterID]*place
	rhythm rhythm
	// readings counts all readings, and nextRollCall is the count at which to look at every sensor again.
	readings, nextRollCall int64

	heard    []int32
	findings []Finding
}

// NewFleet returns a fleet without sensors.
func NewFleet(features int, options Options) *Fleet {
	return &Fleet{features: features, options: options, names: []string{""}, indexes: map[string]int32{"": 0}, rhythm: newRhythm(features)}
}

// Index returns a small number for the sensor, valid until Evict forgets it.
func (f *Fleet) Index(name []byte) int32 {
	if len(name) == 0 {
		return 0
	}
	// Sensors are mostly numbered, so the end of a name tells them apart faster than a map does.
	guess := &f.recent[name[len(name)-1]+10*name[max(len(name)-2, 0)]+100*byte(len(name))]
	if f.names[*guess] != string(name) {
		*guess = f.intern(name)
	}
	return *guess
}

func (f *Fleet) intern(name []byte) int32 {
	index, ok := f.indexes[string(name)]
	if ok {
		return index
	}
	if len(f.free) > 0 {
		index, f.free = f.free[0], f.free[1:]
	} else {
		index, f.names = int32(len(f.names)), append(f.names, "")
	}
	f.names[index] = string(name)
	f.indexes[f.names[index]] = index
	return index
}

// Name is the inverse of Index.
func (f *Fleet) Name(index int32) string { return f.names[index] }

// Has reports whether Name takes the index.
func (f *Fleet) Has(index int32) bool { return index >= 0 && int(index) < len(f.names) }

// Review takes in a window. The findings are valid until the next call.
func (f *Fleet) Review(w Window) []Finding {
	f.findings, f.heard = f.findings[:0], f.heard[:0]
	f.sensors = append(f.sensors, make([]*sensor, max(0, len(f.names)-len(f.sensors)))...)
	f.welcomePlaces(w.Clusters)
	w.Ranges = f.ranges(&w)
	for i, heard := range w.Heard {
		f.readings++
		if heard.Sensor == 0 {
			continue
		}
		s := f.hear(heard.Sensor)
		values := w.Values[i*f.features : (i+1)*f.features]
		s.beat(heard.Time, f.readings)
		f.judge(heard.Sensor, s, values, w.Assignments[i], w.Ranges)
		copy(s.last, values)
		s.cluster = w.Assignments[i].Cluster
	}
	f.settleSuspects(w.Ranges)
	for _, index := range f.heard {
		s := f.sensors[index]
		s.inWindow, s.heardAt = false, w.Now
		f.considerRecovery(index, s, w.Ranges)
	}
	f.movePlaces(w.Clusters)
	if f.readings >= f.nextRollCall {
		f.nextRollCall = f.readings + int64(len(f.sensors)/4)
		f.rollCall(w.Now)
		f.rhythm.observe(f.shareAway(), &w)
	}
	return f.findings
}

func (f *Fleet) hear(index int32) *sensor {
	s := f.sensors[index]
	if s == nil {
		s = f.newSensor()
		f.sensors[index] = s
	}
	if !s.inWindow {
		s.inWindow, f.heard = true, append(f.heard, index)
	}
	return s
}

func (f *Fleet) newSensor() *sensor {
	return &sensor{last: make([]float64, f.features), habit: newHabit(f.features)}
}

func (f *Fleet) report(kind Kind, index int32, reading []float64, v verdict) {
	f.findings = append(f.findings, *f.finding(kind, index, reading, v))
}

func (f *Fleet) finding(kind Kind, index int32, reading []float64, v verdict) *Finding {
	return &Finding{kind, f.names[index], slices.Clone(reading), v.score, v.blamed}
}

// Evict forgets the longest unheard sensors if there are too many, sparing those that inUse names.
func (f *Fleet) Evict(inUse func(keep func(index int32))) {
	excess := len(f.indexes) - 1 - f.options.Max
	if excess <= 0 {
		return
	}
	kept := make([]bool, len(f.names))
	inUse(func(index int32) { kept[index] = true })
	var candidates []int32
	for index, s := range f.sensors {
		if s != nil && !kept[index] {
			candidates = append(candidates, int32(index))
		}
	}
	slices.SortFunc(candidates, func(a, b int32) int { return cmp.Compare(f.sensors[a].position, f.sensors[b].position) })
	// Making extra room keeps this rare.
	for _, index := range candidates[:min(len(candidates), excess+f.options.Max/8)] {
		delete(f.indexes, f.names[index])
		f.names[index], f.sensors[index], f.free = "", nil, append(f.free, index)
	}
	slices.Sort(f.free)
}
