package pipeline

import (
	"slices"
	"time"

	"escalier/internal/sensors"
	"escalier/schemas"
)

const (
	// maxVoters bounds a clock's state. Further sensors share a vote.
	maxVoters = 256
	// agreement is how far a time may lie ahead of the clock and still be the stream's latest.
	agreement = int64(24 * time.Hour / time.Microsecond)
	// present is the year 2020. Of two clocks that disagree wildly, the one nearer to it is believed:
	// unset clocks start in 1970, and broken ones read far ahead.
	present = 1_577_836_800_000_000
)

// A clock tells a stream's event time by a vote among the sensors heard lately, so that one with a
// wrong date moves nothing, however often it reports.
type clock struct {
	// times holds each voter's last time, and heard the value of readings when it came (0: never).
	times, heard []int64
	readings     int64
}

func (c *clock) observe(sensor int32, time int64) {
	if time == schemas.NoTime {
		return
	}
	voter := int(sensor) % maxVoters
	for voter >= len(c.times) {
		c.times, c.heard = append(c.times, 0), append(c.heard, 0)
	}
	c.readings++
	c.times[voter], c.heard[voter] = time, c.readings
}

// votes appends the times of the voters heard lately.
func (c *clock) votes(times []int64) []int64 {
	since := max(0, c.readings-int64(64+8*len(c.times)))
	for voter, heard := range c.heard {
		if heard > since {
			times = append(times, c.times[voter])
		}
	}
	return times
}

// mayHaveReached is a quick test that is true whenever the median is at or past the moment.
func (c *clock) mayHaveReached(moment int64) bool {
	lead := 0
	for _, time := range c.votes(make([]int64, 0, maxVoters)) {
		if time >= moment {
			lead++
		} else {
			lead--
		}
	}
	return lead >= 0
}

// read returns the time that most sensors have reached and the latest that agrees with it, or NoTime twice.
func (c *clock) read() (median, latest int64) {
	times := c.votes(make([]int64, 0, maxVoters))
	if len(times) == 0 {
		return schemas.NoTime, schemas.NoTime
	}
	slices.Sort(times)
	median = times[(len(times)-1)/2]
	if upper := times[len(times)/2]; upper-median > sensors.Era && upper-present < present-median {
		median = upper
	}
	beyond, _ := slices.BinarySearch(times, median+agreement+1)
	return median, times[beyond-1]
}
