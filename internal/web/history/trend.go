package history

import (
	"slices"
	"time"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

// maxPeriods is how finely a trend is kept. It is even.
const maxPeriods = 400

// A Period sums up the windows from First to Last.
type Period struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Time is the event time of the last window, if it has one.
	Time     *time.Time `json:"time"`
	Readings int64      `json:"readings"`
	Outliers int64      `json:"outliers"`
	Rejected int64      `json:"rejected"`
}

func (p Period) join(next Period) Period {
	return Period{p.First, next.Last, next.Time, p.Readings + next.Readings, p.Outliers + next.Outliers, p.Rejected + next.Rejected}
}

// A trend covers every window so far, in periods that double in length when there are too many.
type trend struct {
	periods   []Period
	doublings int
}

func (t *trend) add(window *pipeline.Closed, s *schemas.Summary) {
	period := Period{window.Number, window.Number, window.Events[0].Time, s.Readings, s.Outliers, s.Rejected}
	if last := len(t.periods) - 1; last >= 0 && window.Number-t.periods[last].First < 1<<t.doublings {
		t.periods[last] = t.periods[last].join(period)
		return
	}
	if len(t.periods) == maxPeriods {
		for i := range maxPeriods / 2 {
			t.periods[i] = t.periods[2*i].join(t.periods[2*i+1])
		}
		t.periods, t.doublings = t.periods[:maxPeriods/2], t.doublings+1
	}
	t.periods = append(t.periods, period)
}

// rewind forgets the periods that reach this window.
func (t *trend) rewind(window int64) {
	t.periods = slices.DeleteFunc(t.periods, func(p Period) bool { return p.Last >= window })
	if len(t.periods) == 0 {
		t.doublings = 0
	}
}
