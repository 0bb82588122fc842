package alert

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"escalier/config"
	"escalier/internal/prose"
)

const (
	// lease is how long Alertmanager keeps an alert firing without a reminder. It is long, so that a
	// restart of ours does not pass for a recovery.
	lease            = time.Hour
	alertsPerRequest = 256
)

// An alertmanager is the instances of one Alertmanager cluster, spoken to through API v2.
type alertmanager struct {
	settings config.Alert
	group    string
}

type postableAlert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt"`
}

func (a alertmanager) deliver(ctx context.Context, notices []notice) error {
	for chunk := range slices.Chunk(notices, alertsPerRequest) {
		if err := persist(ctx, func() error { return a.send(ctx, chunk) }); err != nil {
			return err
		}
	}
	return nil
}

func (a alertmanager) remind(ctx context.Context, notices []notice) {
	for chunk := range slices.Chunk(notices, alertsPerRequest) {
		if err := a.send(ctx, chunk); err != nil {
			slog.Warn("could not repeat the firing alerts", "error", err)
			return
		}
	}
}

// send goes to every instance, as Prometheus does, and succeeds if one takes the alerts.
func (a alertmanager) send(ctx context.Context, notices []notice) error {
	alerts := make([]postableAlert, len(notices))
	for i, n := range notices {
		alerts[i] = a.postable(n, time.Now())
	}
	body, err := json.Marshal(alerts)
	if err != nil {
		return err
	}
	outcomes := make([]error, len(a.settings.Alertmanagers))
	var sending sync.WaitGroup
	for i, base := range a.settings.Alertmanagers {
		sending.Go(func() {
			outcomes[i] = post(ctx, strings.TrimSuffix(base, "/")+"/api/v2/alerts", a.settings.Authorization, nil, body)
		})
	}
	sending.Wait()
	if err = errors.Join(outcomes...); err != nil && slices.Contains(outcomes, nil) {
		slog.Warn("an instance of Alertmanager missed some alerts", "error", err)
		return nil
	}
	return err
}

func (a alertmanager) postable(n notice, now time.Time) postableAlert {
	e := &n.Event
	labels := map[string]string{"alertname": alertName(e.Type), "severity": "warning", "group": a.group, "model": e.Model}
	if e.Finding != nil {
		labels["sensor"] = e.Sensor
	} else {
		labels["cluster_id"] = strconv.FormatInt(e.ClusterID, 10)
	}
	annotations := map[string]string{"summary": prose.Sentence(e), "event_id": e.ID}
	if e.Time != nil {
		annotations["event_time"] = e.Time.Format(time.RFC3339)
	}
	ends := now.Add(lease)
	if n.resolvedBy != nil {
		annotations["resolved_by"], ends = n.resolvedBy.Type, now
	}
	// Alertmanager refuses an alert that ends before it starts, as one would after the clock is set back.
	return postableAlert{labels, annotations, slices.MinFunc([]time.Time{n.Since.Round(0), ends}, time.Time.Compare), ends}
}

// alertName turns sensor.strayed into EscalierSensorStrayed.
func alertName(eventType string) string {
	name := "Escalier"
	for _, word := range strings.FieldsFunc(eventType, func(r rune) bool { return r == '.' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}
