package pipeline

import (
	"time"

	"escalier/internal/sensors"
	"escalier/schemas"
)

// horizon is how far behind the clock a reading may lie and merely be late, in microseconds.
func (w *Windows) horizon() int64 { return (max(time.Hour, 2*w.Length) + w.Lateness).Microseconds() }

// floor returns the last end of a window at or before the moment. Windows are aligned to the epoch.
func (w *Windows) floor(moment int64) int64 {
	step := w.step()
	return moment - (moment%step+step)%step
}

// expect brings the due time forward if a reading belongs to an earlier window that is still open.
func (s *stream) expect(time int64) {
	if time != schemas.NoTime && time >= s.sealed && time < s.due-s.windows.step() {
		s.due = s.windows.floor(time) + s.windows.step()
	}
}

func (s *stream) findDue() {
	s.due = never
	for _, r := range s.open.rows {
		s.expect(r.time)
	}
}

// cutByTime closes the windows that the clock has passed, now that a reading of that time has come.
func (s *stream) cutByTime(time int64) error {
	if s.clock.readings == 0 {
		return ErrNoTimes
	}
	// A reading that still waits for its other measurements must not be made late.
	delay := (s.windows.Lateness + s.joinSpan()).Microseconds()
	switch {
	case time == schemas.NoTime:
	case time-delay >= s.due && s.clock.mayHaveReached(s.due+delay):
		now, _ := s.clock.read()
		if s.sealed == schemas.NoTime && now-s.due > sensors.Era {
			// The stream began with a sensor whose clock was never set.
			s.reseal(now)
		}
		s.releaseJoins(now - s.joinSpan().Microseconds())
		for s.due <= now-delay {
			if err := s.closeByTime(); err != nil {
				return err
			}
		}
		s.sealed = max(s.sealed, s.windows.floor(now-delay))
	case time+s.windows.horizon() < s.sealed && !s.clock.mayHaveReached(s.sealed-s.windows.horizon()):
		// Most sensors are far behind, so it is the stream's time that went back.
		now, _ := s.clock.read()
		s.reseal(now)
	}
	return nil
}

// reseal makes only those readings late that lie far behind now.
func (s *stream) reseal(now int64) {
	s.sealed = s.windows.floor(now - s.windows.horizon())
	s.findDue()
}

// tickByTime closes windows once the input has been idle, but lets a window that is still running
// by the wall clock finish. Readings that come later for the same span get a window of their own.
func (s *stream) tickByTime(now time.Time, idle time.Duration) error {
	w := s.windows
	if s.open.len() == 0 && !s.unread.empty() && now.Sub(s.opened) >= w.MaxWait+w.Length {
		return s.closeByTime()
	}
	for idle >= w.MaxWait && (s.open.len() > 0 || !s.unread.empty()) {
		running := s.due != never && now.Add(-w.Lateness).UnixMicro() < s.due
		if running && idle < w.MaxWait+w.Length+w.Lateness {
			break
		}
		if err := s.closeByTime(); err != nil {
			return err
		}
	}
	return nil
}

// closeByTime closes the earliest window. Readings that are late or misdated go into it too.
func (s *stream) closeByTime() error {
	now, _ := s.clock.read()
	// Where sensors report seldom, the clock lags behind the latest of them by hours.
	end, ahead := s.due, now+agreement+s.windows.horizon()
	if now != schemas.NoTime && end-s.windows.step() > ahead {
		end = s.windows.floor(now) + s.windows.step()
	}
	start, stepStart := end-s.windows.Length.Microseconds(), end-s.windows.step()
	s.past.move(nil, func(time int64) bool { return time < start || time >= end })
	seen, late, full := s.past.len(), 0, s.open.len() >= s.size
	s.open.move(&s.past, func(time int64) bool { return time < end || time > ahead || full })
	for _, r := range s.past.rows[seen:] {
		if r.time < stepStart || r.time >= end {
			late++
		}
	}
	if end == never {
		end = schemas.NoTime
	}
	_, err := s.learn(seen, now, end, late)
	if s.windows.steps() > 1 {
		s.past.keepLast(s.size)
	} else {
		s.recycle()
	}
	s.findDue()
	return err
}
