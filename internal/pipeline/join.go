package pipeline

import (
	"maps"
	"math"
	"slices"
	"time"

	"escalier/schemas"
)

// guessedJoin is the span for a stream that has only had single measurements, which mean nothing
// together unless they are joined.
const guessedJoin = time.Minute

func (s *stream) joinSpan() time.Duration {
	if s.windows.Join == 0 && !s.whole {
		return guessedJoin
	}
	return s.windows.Join
}

func isSingleMeasurement(values []float64) bool {
	present := 0
	for _, value := range values {
		if !math.IsNaN(value) {
			present++
		}
	}
	return present == 1 && len(values) > 1
}

func (s *stream) stopGuessingJoins() {
	if s.whole = true; s.windows.Join == 0 {
		s.releaseJoins(never)
	}
}

// A join is a sensor's reading while its measurements are still arriving, one per record.
// It has the time of the first and the position of the last.
type join struct {
	row
	values []float64
}

// join adds measurements to their sensor's reading. That is passed on when it is complete, when a
// feature comes again, or when the next measurement is too far from it in time.
func (s *stream) join(r row, values []float64) {
	j := s.joins[r.sensor]
	if j != nil && !j.takes(r, values, s.joinSpan().Microseconds()) {
		s.push(j.row, j.values)
		j = nil
	}
	if j == nil {
		if s.joins == nil {
			s.joins = map[int32]*join{}
		}
		j = &join{r, slices.Clone(values)}
		s.joins[r.sensor] = j
	} else {
		j.absorb(r, values)
	}
	if !slices.ContainsFunc(j.values, math.IsNaN) {
		s.push(j.row, j.values)
		delete(s.joins, r.sensor)
	}
	if len(s.joins) > max(s.pipeline.options.Sensors.Max, 1) {
		s.releaseJoins(never)
	}
}

func (j *join) takes(r row, values []float64, span int64) bool {
	if r.time != schemas.NoTime && j.time != schemas.NoTime && max(r.time-j.time, j.time-r.time) > span {
		return false
	}
	for f, value := range values {
		if !math.IsNaN(value) && !math.IsNaN(j.values[f]) {
			return false
		}
	}
	return true
}

func (j *join) absorb(r row, values []float64) {
	j.partition, j.offset, j.records = r.partition, r.offset, j.records+r.records
	for f, value := range values {
		if !math.IsNaN(value) {
			j.values[f] = value
		}
	}
}

// releaseJoins passes on the incomplete readings that began before the moment.
func (s *stream) releaseJoins(before int64) {
	if len(s.joins) == 0 {
		return
	}
	for _, sensor := range slices.Sorted(maps.Keys(s.joins)) {
		if j := s.joins[sensor]; before == never || (j.time != schemas.NoTime && j.time < before) {
			s.push(j.row, j.values)
			delete(s.joins, sensor)
			s.openChanged = true
		}
	}
}
