package consumer

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"sync"
	"time"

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

// A backoff is the length of the next pause between attempts.
type backoff time.Duration

func newBackoff() *backoff {
	first := backoff(200 * time.Millisecond)
	return &first
}

// wait pauses, with jitter so that members do not retry in step, and doubles the next pause.
func (b *backoff) wait(ctx context.Context) {
	const longest = backoff(5 * time.Second)
	sleep(ctx, time.Duration(*b/2+rand.N(*b/2)))
	*b = min(2**b, longest)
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
