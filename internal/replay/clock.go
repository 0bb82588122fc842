package replay

import (
	"log/slog"
	"time"

	"escalier/config"
	"escalier/schemas"
)

const (
	// minPause keeps a paced replay from sending its readings one by one.
	minPause = 20 * time.Millisecond
	// A gap in the readings is skipped if it exceeds maxGap and would take longer than maxPause:
	// one sensor with its clock in 1970 must not hold up the rest.
	maxGap, maxPause = 24 * time.Hour, 10 * time.Second
)

// A pacer maps the readings' times onto the wall clock.
type pacer struct {
	speed float64
	// latest is the greatest time so far, and at is when it was due.
	latest int64
	at     time.Time
}

func (p *pacer) due(micros int64, now time.Time) (time.Time, error) {
	switch {
	case p.at.IsZero() && micros == schemas.NoTime:
		return now, config.Invalid("speed", "needs readings with times: name their column with time")
	case p.at.IsZero():
		p.latest, p.at = micros, now
	case micros > p.latest:
		gap := (float64(micros) - float64(p.latest)) * float64(time.Microsecond)
		if pause := gap / p.speed; gap <= float64(maxGap) || pause <= float64(maxPause) {
			p.at = p.at.Add(time.Duration(pause))
		} else {
			slog.Info("skipping a gap in the readings", "from", time.UnixMicro(p.latest).UTC(), "to", time.UnixMicro(micros).UTC())
		}
		p.latest = micros
	}
	return p.at, nil
}

const (
	// runLength is how many messages may share a timestamp when their order matters.
	runLength = 32
	// maxLead stays within the hour by which Kafka lets a timestamp be early.
	maxLead = 30 * time.Minute
)

// A stamper gives Kafka timestamps. They are the time of sending, since retention would soon
// remove messages stamped with old readings' times.
//
// The service merges partitions by timestamp, and thousands of readings leave in one millisecond.
// So that several partitions keep the source's order, each short run of messages gets a millisecond
// of its own, even if that puts it ahead of the clock.
type stamper struct {
	ordered bool
	count   int64
	now     time.Time
	last    int64
}

// resume reads the clock, which next does not.
func (s *stamper) resume() { s.now = time.Now() }

func (s *stamper) age() time.Duration { return time.Since(s.now) }

func (s *stamper) next() int64 {
	if s.count == 0 {
		s.resume()
	}
	now := s.now.UnixMilli()
	if s.ordered && s.count%runLength == 0 {
		s.last = min(s.last+1, now+maxLead.Milliseconds())
	}
	s.count++
	s.last = max(s.last, now)
	return s.last
}
