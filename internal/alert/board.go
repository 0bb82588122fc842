package alert

import (
	"net/url"
	"slices"
	"time"

	"escalier/schemas"
)

// An alert is an event that a rule chose. It fires until another event resolves it.
type alert struct {
	// Event is the latest that fired it.
	Event schemas.Event `json:"event"`
	// Since is when it first fired, by the wall clock.
	Since time.Time `json:"since"`
}

// key is the same for the events that fire one alert.
func (a *alert) key() string {
	return url.PathEscape(a.Event.Model) + "/" + a.Event.Subject() + "/" + a.Event.Type
}

// fleeting reports whether the alert is news that no later event ends, and so is told once.
func (a *alert) fleeting() bool { return a.Event.Type == schemas.ClusterDisappeared }

// endedBy takes an event of the alert's own model.
func (a *alert) endedBy(e *schemas.Event) bool {
	own := &a.Event
	switch {
	case e.Summary != nil && e.Window < own.Window: // The model was reset.
		return true
	case own.Finding != nil:
		return e.Finding != nil && e.Sensor == own.Sensor &&
			(e.Type == schemas.SensorRecovered || e.Type == schemas.SensorStrayed && own.Type == schemas.SensorSilent)
	case e.Summary != nil:
		return !slices.ContainsFunc(e.Clusters, func(c schemas.Cluster) bool { return c.ClusterID == own.ClusterID })
	case e.Type == schemas.ClusterDisappeared:
		return e.ClusterID == own.ClusterID
	}
	return slices.Contains(e.Parents, own.ClusterID) && !slices.Contains(e.Children, own.ClusterID)
}

// A notice tells that an alert fires or, with resolvedBy, that it has ended.
type notice struct {
	*alert
	resolvedBy *schemas.Event
}

// A board holds the firing alerts, by model and key.
type board map[string]map[string]*alert

func (b board) put(a *alert) {
	if b[a.Event.Model] == nil {
		b[a.Event.Model] = map[string]*alert{}
	}
	b[a.Event.Model][a.key()] = a
}

// fire raises an alert for the event, or renews the one that is firing.
func (b board) fire(e *schemas.Event, now time.Time) notice {
	a := &alert{*e, now}
	if earlier := b[e.Model][a.key()]; earlier != nil {
		a.Since = earlier.Since
	}
	if !a.fleeting() {
		b.put(a)
	}
	return notice{alert: a}
}

// resolve removes the alerts that the event ends.
func (b board) resolve(e *schemas.Event) (notices []notice) {
	firing := b[e.Model]
	var ended []string
	for key, a := range firing {
		if a.endedBy(e) {
			ended = append(ended, key)
		}
	}
	slices.Sort(ended)
	for _, key := range ended {
		notices = append(notices, notice{firing[key], e})
		delete(firing, key)
	}
	if len(firing) == 0 {
		delete(b, e.Model)
	}
	return notices
}

func (b board) firing() (notices []notice) {
	for _, alerts := range b {
		for _, a := range alerts {
			notices = append(notices, notice{alert: a})
		}
	}
	return notices
}
