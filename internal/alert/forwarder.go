// Package alert forwards events to Prometheus Alertmanager or a webhook, as alerts that fire and resolve.
//
// A notice is delivered before it is saved, so a crash can repeat one but never lose one.
package alert

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	// saveInterval spaces out the saves that only move the bookmark.
	saveInterval = 10 * time.Second
	// idleSaveInterval keeps the brokers from forgetting a quiet forwarder's transactional id.
	idleSaveInterval = time.Hour
)

// A receiver is where notices go.
type receiver interface {
	// deliver returns once the receiver has them all, however long it is away.
	deliver(ctx context.Context, notices []notice) error
	// remind repeats the firing alerts to a receiver that would forget them. It tries once.
	remind(ctx context.Context, notices []notice)
}

type forwarder struct {
	settings *config.Settings
	receiver receiver
	client   *wire.Client
	topic    string
	warned   map[string]bool

	// mutex guards firing, and is held while sending: a reminder must not overtake a resolution.
	mutex  sync.Mutex
	firing board
}

// Forward runs until ctx ends or, with UntilEnd, until the events do.
func Forward(ctx context.Context, settings *config.Settings) (err error) {
	f := &forwarder{settings: settings, warned: map[string]bool{}}
	switch {
	case settings.Webhook != "":
		f.topic = cmp.Or(settings.AlertTopic, settings.Group+"-webhook")
		f.receiver, err = newWebhook(settings.Alert)
	case len(settings.Alertmanagers) > 0:
		f.topic = cmp.Or(settings.AlertTopic, settings.Group+"-alertmanager")
		f.receiver = alertmanager{settings.Alert, settings.Group}
	default:
		err = config.Invalid("alertmanager", "or webhook must say where the alerts go")
	}
	if err != nil {
		return err
	}
	if f.client, err = wire.Dial(ctx, settings.Bus); err != nil {
		return err
	}
	defer f.client.Close()

	ctx, stop := context.WithCancel(ctx)
	var reminding sync.WaitGroup
	defer reminding.Wait()
	defer stop()
	reminding.Go(func() { f.keepAlive(ctx) })
	return wire.Retry(ctx, func(err error) { slog.Warn("waiting for Kafka", "error", err) }, func() error { return f.resume(ctx) })
}

// keepAlive goes on while Kafka is away.
func (f *forwarder) keepAlive(ctx context.Context) {
	for ticks := time.Tick(f.settings.Resend); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			f.remind(ctx)
		}
	}
}

func (f *forwarder) remind(ctx context.Context) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.receiver.remind(ctx, f.firing.firing())
}

// resume takes up the saved state and follows the events from there.
func (f *forwarder) resume(ctx context.Context) error {
	saved, err := openStore(ctx, f.client, f.topic)
	if err != nil {
		return err
	}
	firing, mark, err := saved.load(ctx, f.client)
	if err != nil {
		return err
	}
	f.mutex.Lock()
	f.firing = firing
	f.mutex.Unlock()
	f.remind(ctx)

	subscription, err := events.Subscribe(ctx, f.settings.Bus, f.settings.OutputTopic, events.Options{Range: f.settings.Range, Resume: mark.Position})
	if err != nil {
		return err
	}
	defer subscription.Close()
	slog.Info("forwarding events", "topic", f.settings.OutputTopic, "state", f.topic, "firing", len(firing.firing()))
	return f.follow(ctx, subscription, saved, mark)
}

func (f *forwarder) follow(ctx context.Context, subscription *events.Subscription, saved *store, mark bookmark) error {
	var notices []notice
	var savedAt time.Time
	for ended := false; ; {
		position := subscription.Position()
		moved := !maps.Equal(position.Next, mark.Next)
		if age := time.Since(savedAt); len(notices) > 0 || ended || moved && age > saveInterval || age > idleSaveInterval {
			mark.Position, savedAt = position, time.Now()
			// What was delivered is saved even while stopping, so that a restart does not repeat it.
			if err := saved.save(context.WithoutCancel(ctx), notices, mark); err != nil || ended {
				return err
			}
		}
		deliveries, err := subscription.Poll(ctx)
		if ended = errors.Is(err, events.ErrEnd); err != nil && !ended {
			return err
		}
		if notices, err = f.handle(ctx, deliveries, mark.Began); err != nil {
			return err
		}
	}
}

// handle applies events to the board, and delivers the notices that result.
func (f *forwarder) handle(ctx context.Context, deliveries []events.Delivery, began time.Time) (notices []notice, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i := range deliveries {
		e := &deliveries[i].Event
		f.checkRules(e)
		notices = append(notices, f.firing.resolve(e)...)
		switch {
		case !chosen(f.settings.Rules, e):
		case isHistory(deliveries[i], began, f.settings.MaxAge):
			f.warnOnce("events older than max-age fire no alert; to replay history, set max-age to 0 with a new alert-topic")
		default:
			notices = append(notices, f.firing.fire(e, time.Now()))
		}
	}
	return notices, f.receiver.deliver(ctx, notices)
}

// isHistory takes an event's age when it was written, or when the forwarder first ran if that was
// later. So an event does not grow too old by waiting for us or for the receiver.
func isHistory(d events.Delivery, began time.Time, maxAge time.Duration) bool {
	happened := d.Written
	if d.Time != nil {
		happened = *d.Time
	}
	return maxAge > 0 && max(d.Written.Sub(happened), began.Sub(happened)) > maxAge
}

// checkRules warns of a misspelt feature, which would keep its rule from ever firing. A cluster's
// centre has every feature, whereas a reading may lack some.
func (f *forwarder) checkRules(e *schemas.Event) {
	if e.Cluster != nil {
		for _, name := range strangers(f.settings.Rules, e) {
			f.warnOnce("a rule names " + name + ", which is not a feature of the events")
		}
	}
}

func (f *forwarder) warnOnce(warning string) {
	if !f.warned[warning] {
		f.warned[warning] = true
		slog.Warn(warning)
	}
}
