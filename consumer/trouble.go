package consumer

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"

	"escalier/internal/wire"
)

// A passing error is one that the bus does not know to be temporary, but the service does.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// recoverable reports whether trying again from the fence may get past err.
func recoverable(err error) bool {
	var outOfRange *wire.OutOfRangeError // the next restore finds out why
	return wire.Transient(err) || wire.Fenced(err) || errors.Is(err, wire.ErrNoTopic) ||
		errors.As(err, &outOfRange) || errors.As(err, &passing{})
}

// unreachable reports whether nothing answered at an address.
func unreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial" || errors.Is(err, context.DeadlineExceeded)
}

// newBackoff gives pauses that double from at most 200 ms to at most 5 s, with jitter so that members
// do not retry in step.
func newBackoff() backoff.BackOff {
	return backoff.NewExponentialBackOff(backoff.WithInitialInterval(150*time.Millisecond), backoff.WithMaxInterval(3750*time.Millisecond),
		backoff.WithMultiplier(2), backoff.WithRandomizationFactor(1./3), backoff.WithMaxElapsedTime(0))
}

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// A problem is the trouble that something is waiting out. It is safe for concurrent use.
type problem struct {
	mu     sync.Mutex
	text   string
	logged time.Time
}

// report records the trouble, and logs it when it begins and then twice a minute.
func (p *problem) report(log *slog.Logger, what string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.text == "" || time.Since(p.logged) > 30*time.Second {
		log.Warn(what, "error", err)
		p.logged = time.Now()
	}
	p.text = what + ": " + err.Error()
}

func (p *problem) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = ""
}

func (p *problem) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text
}
