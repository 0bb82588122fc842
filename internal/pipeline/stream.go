package pipeline

import (
	"math"
	"time"

	"escalier/clustering"
	"escalier/internal/sensors"
	"escalier/schemas"
)

// never is the due time while no open reading belongs to a time window.
const never = math.MaxInt64

// A stream is one model with its windows and sensors.
type stream struct {
	pipeline *Pipeline
	windows  *Windows
	name     string

	// The learnt state changes only when a window closes.
	model *clustering.Model
	fleet *sensors.Fleet
	// past holds the readings that the next sliding window shares with the last.
	past buffer
	// number counts closed windows, and digest is a hash of all that they held.
	number int64
	digest uint64
	// size is the number of records that closes a window.
	size int

	// The open state changes with every record.
	open buffer
	// unread counts the open records that gave no reading.
	unread tally
	joins  map[int32]*join
	// whole is set once a reading has come with several values, or all.
	whole bool
	clock clock
	// due is the end of the earliest time window with an open reading. Readings before sealed are late.
	due, sealed int64
	// heard is when the last record came, on the clock of the keys.
	heard moment

	// opened and arrived are the wall times of the first and last open record. A restore resets them.
	opened, arrived time.Time
	// learntChanged and openChanged say what Changes has yet to report.
	learntChanged, openChanged bool
}

func (p *Pipeline) newStream(name string, firstID int64) (*stream, error) {
	model, err := p.options.NewModel(clustering.ClusterID(firstID))
	if err != nil {
		return nil, err
	}
	windows := &p.options.Windows
	return &stream{
		pipeline: p, windows: windows, name: name, model: model,
		fleet: sensors.NewFleet(len(p.options.Features), p.options.Sensors),
		size:  windows.firstSize(), due: never, sealed: schemas.NoTime, learntChanged: true, openChanged: true,
	}, nil
}

// add takes a record whose readings start at index first of the batch.
func (s *stream) add(record *schemas.Record, batch *schemas.Batch, first int, now time.Time) error {
	if s.opened.IsZero() {
		s.opened = now
	}
	s.arrived, s.openChanged = now, true
	newest := schemas.NoTime
	if record.Rejection != nil || record.Readings == 0 {
		s.skip(record)
	} else {
		width := len(s.pipeline.options.Features)
		r := row{offset: record.Offset, partition: record.Partition, records: 1}
		for i := first; i < first+int(record.Readings); i++ {
			r.time, r.sensor = batch.Times[i], s.fleet.Index(batch.Sensors[i])
			s.clock.observe(r.sensor, r.time)
			values := batch.Values[i*width : (i+1)*width]
			if !s.whole && !isSingleMeasurement(values) {
				s.stopGuessingJoins()
			}
			if s.joinSpan() > 0 {
				s.join(r, values)
			} else {
				s.push(r, values)
			}
			r.records, newest = 0, max(newest, r.time)
		}
		if s.windows.Length > 0 {
			if err := s.cutByTime(newest); err != nil {
				return err
			}
		}
	}
	if s.open.len()+int(s.unread.rejected) >= s.size {
		return s.closeOpen()
	}
	return nil
}

func (s *stream) skip(record *schemas.Record) {
	if record.Rejection != nil {
		s.unread.rejected++
	} else {
		s.unread.records++
	}
	s.unread.cover(record.Partition, record.Offset, record.Offset)
}

func (s *stream) push(r row, values []float64) {
	s.open.push(r, values, s.size)
	if s.windows.Length > 0 {
		s.expect(r.time)
	}
}

func (s *stream) waiting() bool { return s.open.len() > 0 || !s.unread.empty() || len(s.joins) > 0 }

// tick closes what has waited too long by the wall clock.
func (s *stream) tick(now time.Time) error {
	if !s.waiting() {
		return nil
	}
	if s.opened.IsZero() {
		s.opened, s.arrived = now, now
	}
	idle := now.Sub(s.arrived)
	if idle >= max(s.windows.MaxWait, s.joinSpan()) {
		s.releaseJoins(never)
	}
	if s.windows.Length > 0 {
		return s.tickByTime(now, idle)
	}
	if now.Sub(s.opened) >= s.windows.MaxWait && (s.open.len() > 0 || !s.unread.empty()) {
		return s.closeOpen()
	}
	return nil
}

func (s *stream) flush() error {
	s.releaseJoins(never)
	for s.waiting() {
		if err := s.closeOpen(); err != nil {
			return err
		}
	}
	return nil
}

// closeOpen closes the window in progress, whether it is complete or not.
func (s *stream) closeOpen() error {
	if s.windows.Length > 0 {
		return s.closeByTime()
	}
	return s.closeByCount()
}
