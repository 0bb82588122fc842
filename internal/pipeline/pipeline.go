// Package pipeline turns decoded records into events: it batches readings into windows, runs a model
// on each, and follows the sensors. It does no I/O and reads no clock, so a file and a topic with
// the same readings give the same events.
package pipeline

import (
	"errors"
	"time"

	"escalier/schemas"
)

// ErrNoTimes is returned when event time is needed and the readings have none.
var ErrNoTimes = errors.New("the window is a span of event time, but the readings have none: name its field with --time, or give --window a count")

// A Sink receives each closed window, which is valid only during the call.
type Sink func(*Closed) error

// A Pipeline holds the models of one task. It is not safe for concurrent use, and must be dropped
// after any error.
type Pipeline struct {
	options Options
	sink    Sink
	// main is the only stream, or with PerKey the one that counts records without a model.
	main *stream
	keys keys
	// nextID lies above every cluster id so far, those of expired models included.
	nextID int64
	closed Closed
	warned []string
}

// New returns an empty pipeline.
func New(options Options, sink Sink) (*Pipeline, error) {
	p := &Pipeline{options: options, sink: sink, nextID: max(options.FirstClusterID, 1)}
	p.keys.streams = map[string]*stream{}
	var err error
	p.main, err = p.newStream(options.Name, p.nextID)
	return p, err
}

// Add takes the records of a batch, which arrived at now, and closes the windows that they complete.
// It sets the Rejection of a record that it refuses itself.
func (p *Pipeline) Add(batch *schemas.Batch, now time.Time) error {
	first := 0
	for i := range batch.Records {
		record := &batch.Records[i]
		end := first + int(record.Readings)
		s := p.main
		if p.options.PerKey {
			var err error
			if s, err = p.route(record, batch.Times[first:end]); err != nil {
				return err
			}
		}
		if err := s.add(record, batch, first, now); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// Tick closes the windows that have waited too long. Call it only when the input is read to its end:
// in a backlog, nothing is waiting for records.
func (p *Pipeline) Tick(now time.Time) error {
	if p.options.Windows.MaxWait == 0 {
		return nil
	}
	return p.each(func(s *stream) error { return s.tick(now) })
}

// Flush closes every window that holds a record.
func (p *Pipeline) Flush() error { return p.each((*stream).flush) }

func (p *Pipeline) each(visit func(*stream) error) error {
	for _, s := range p.keys.ordered {
		if err := visit(s); err != nil {
			return err
		}
	}
	return visit(p.main)
}

// NextClusterID returns an id above all that the pipeline has used.
func (p *Pipeline) NextClusterID() int64 { return p.nextID }
