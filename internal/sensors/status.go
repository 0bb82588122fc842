package sensors

import "escalier/clustering"

// A Status is a sensor's present state.
type Status struct {
	Sensor          string
	Cluster         clustering.ClusterID
	Strayed, Silent bool
	// Reading is its last, and belongs to the fleet: it is valid until the next Review.
	Reading []float64
	// Time is that of the last reading, in microseconds, or schemas.NoTime.
	Time int64
}

func (s *sensor) status(name string) Status {
	return Status{name, s.cluster, s.strayed, s.silent, s.last, s.time}
}

// Statuses yields every sensor that a window has held.
func (f *Fleet) Statuses(yield func(Status) bool) {
	for index, s := range f.sensors {
		if s != nil && !yield(s.status(f.names[index])) {
			return
		}
	}
}

// Status describes one sensor, if a window has held it.
func (f *Fleet) Status(name string) (Status, bool) {
	if index := int(f.indexes[name]); index < len(f.sensors) && f.sensors[index] != nil {
		return f.sensors[index].status(name), true
	}
	return Status{}, false
}

// Count returns the number of sensors, and of those that have strayed and that are silent.
func (f *Fleet) Count() (known, strayed, silent int) {
	for status := range f.Statuses {
		known++
		if status.Strayed {
			strayed++
		}
		if status.Silent {
			silent++
		}
	}
	return known, strayed, silent
}

// Clusters returns the number of clusters that were alive after the last window.
func (f *Fleet) Clusters() int { return len(f.places) }
