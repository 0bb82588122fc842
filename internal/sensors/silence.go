package sensors

import (
	"time"

	"escalier/schemas"
)

const (
	// A sensor is silent after this many of its usual gaps, and twice its longest recent one.
	missedGaps = 20
	// gapMemory is about the number of gaps that the usual one is the mean of, and leastGaps the
	// fewest that say anything.
	gapMemory, leastGaps = 64, 3
	// longestFade is the share of its longest gap that a sensor keeps with each reading.
	longestFade = 0.9998
	// shortestSilence, in microseconds, keeps delays in delivery from counting as silence.
	shortestSilence = float64(time.Minute / time.Microsecond)
	// Era is a distance between two times, in microseconds, that only a wrong date explains.
	Era = int64(365 * 24 * time.Hour / time.Microsecond)
)

// A gap is the usual and the longest recent distance between a sensor's readings.
type gap struct{ usual, longest float64 }

func (g *gap) add(length, rate float64) {
	g.usual += float64(rate * (length - g.usual))
	if g.longest *= longestFade; length > g.longest {
		g.longest = length
	}
}

func (g *gap) limit() float64 { return max(missedGaps*g.usual, 2*g.longest) }

// A pulse is how often a sensor reports. Gaps are measured in event time and in the stream's readings:
// the first is what people mean, and the second stands still when the whole stream does.
type pulse struct {
	// time is that of its last reading by its own clock, and position the fleet's count of readings then.
	time, position int64
	// heardAt is the stream's time at the end of the last window that held it.
	heardAt            int64
	inTime, inReadings gap
	gaps               int32
	silent             bool
}

func (p *pulse) beat(time, position int64) {
	if p.position > 0 {
		p.gaps = min(p.gaps+1, gapMemory)
		rate := 1 / float64(p.gaps)
		p.inReadings.add(float64(position-p.position), rate)
		if length := time - p.time; time != schemas.NoTime && p.time != schemas.NoTime && length >= 0 && length < Era {
			p.inTime.add(float64(length), rate)
		}
	}
	p.time, p.position = time, position
}

// overdue reports whether a silence of that many microseconds is too long for the sensor.
func (f *Fleet) overdue(s *sensor, silence int64) bool {
	if limit := f.options.SilentAfter; limit > 0 {
		return silence > limit.Microseconds()
	}
	return s.gaps >= leastGaps && float64(silence) > max(s.inTime.limit(), shortestSilence)
}

// rollCall reports the sensors that have stopped while others go on.
func (f *Fleet) rollCall(now int64) {
	f.reportSilent(func(s *sensor) bool {
		missed := float64(f.readings - s.position)
		if now == schemas.NoTime || s.heardAt == schemas.NoTime {
			return s.gaps >= leastGaps && missed > s.inReadings.limit()
		}
		return missed > 2*s.inReadings.usual && now-s.heardAt < Era && f.overdue(s, now-s.heardAt)
	})
}

// Abandoned reports the sensors that are silent now that the whole stream has been idle for that
// many microseconds. The findings are valid until the next call.
func (f *Fleet) Abandoned(idle int64) []Finding {
	f.findings = f.findings[:0]
	f.reportSilent(func(s *sensor) bool { return f.overdue(s, idle) })
	return f.findings
}

func (f *Fleet) reportSilent(stopped func(*sensor) bool) {
	for index, s := range f.sensors {
		if s != nil && !s.silent && stopped(s) {
			s.silent = true
			f.report(Silent, int32(index), s.last, verdict{})
		}
	}
}
