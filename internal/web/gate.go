package web

import (
	"context"
	"iter"
	"net/http"
	"time"

	"escalier/internal/pipeline"
)

const (
	// patience is how long a request waits for the tasks.
	patience = 5 * time.Second
	// restPerHold is how much longer the tasks are left alone than they were held up.
	restPerHold = 49
	// shortestRest lets debts add up to a span that is worth a timer.
	shortestRest = 10 * time.Millisecond
)

var errBusy = refuse(http.StatusServiceUnavailable, "the service is too busy to answer, or is waiting for the bus: try again")

type pipelines = iter.Seq[*pipeline.Pipeline]

// A gate lets one caller at a time look at the pipelines, and rests in between, so that any number
// of clients together take at most a fiftieth of a task's time.
type gate struct {
	pipelines pipelines
	// turn holds the rest that is still owed, while no one is looking.
	turn chan time.Duration
}

func newGate(all pipelines) *gate {
	g := &gate{pipelines: all, turn: make(chan time.Duration, 1)}
	g.turn <- 0
	return g
}

// look returns what read makes of the pipelines. If that takes too long it gives up, while read may
// still run: read must share nothing that it writes.
func look[T any](ctx context.Context, g *gate, read func(pipelines) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var value T
	done := make(chan error, 1)
	select {
	case owed := <-g.turn:
		go g.pass(owed, func(all pipelines) {
			var err error
			value, err = read(all)
			done <- err
		})
	case <-ctx.Done():
		return none, errBusy
	}
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, errBusy
	}
}

func (g *gate) pass(owed time.Duration, read func(pipelines)) {
	read(func(yield func(*pipeline.Pipeline) bool) {
		g.pipelines(func(p *pipeline.Pipeline) bool {
			defer func(began time.Time) { owed += restPerHold * time.Since(began) }(time.Now())
			return yield(p)
		})
	})
	if owed >= shortestRest {
		// The limit is for a look that only seemed long, because the process was paused.
		time.Sleep(min(owed, patience/2))
		owed = 0
	}
	g.turn <- owed
}
