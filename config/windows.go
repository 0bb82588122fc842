package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxWindow is the most records that a window may hold.
const MaxWindow = 5_000_000

// Windows says how readings are batched.
type Windows struct {
	Window   Span          `key:"window" default:"1000" help:"Size of a window: a count of records, a span of event time such as 5m, or auto to follow the rate of change."`
	Slide    Span          `key:"slide" help:"Step between overlapping windows, in the window's unit (default: no overlap)."`
	Lateness time.Duration `key:"lateness" default:"0" min:"0" help:"Event time for which a time window stays open past its end."`
	MaxWait  time.Duration `key:"max-wait" default:"30s" min:"0" help:"Longest that the service keeps a window open while it waits for records (0: never close one early)."`
	Join     time.Duration `key:"join" default:"0" min:"0" help:"Join a sensor's single measurements into one reading if they lie within this span of event time (0: a minute, but only until a record has several)."`
}

func (w *Windows) settle() error {
	switch window, slide := w.Window, w.Slide; {
	case window == Span{}:
		return Invalid("window", "must not be empty")
	case w.Lateness > 0 && window.Time == 0:
		return Invalid("lateness", "needs a window of event time, such as --window 5m")
	case slide == Span{}:
		return nil
	case window.Auto || slide.Auto || (window.Time == 0) != (slide.Time == 0):
		return Invalid("slide", "and the window must both be counts or both be spans of time")
	case slide.Count > window.Count || slide.Time > window.Time:
		return Invalid("slide", "must not be longer than the window")
	case slide.Time > 0 && window.Time%slide.Time != 0, slide.Count > 0 && window.Count%slide.Count != 0:
		return Invalid("slide", "must divide the window evenly")
	}
	return nil
}

// A Span is a number of records, a length of event time, or left to escalier. At most one is set.
type Span struct {
	Count int
	Time  time.Duration
	Auto  bool
}

// UnmarshalText reads 1000, 5m or auto.
func (s *Span) UnmarshalText(text []byte) error {
	if count, err := strconv.Atoi(string(text)); err == nil && count >= 1 && count <= MaxWindow {
		*s = Span{Count: count}
	} else if length, err := time.ParseDuration(string(text)); err == nil && length >= time.Millisecond {
		*s = Span{Time: length}
	} else if strings.EqualFold(string(text), "auto") {
		*s = Span{Auto: true}
	} else {
		return fmt.Errorf("is not a count from 1 to %d, a span of time such as 5m, or auto", MaxWindow)
	}
	return nil
}
