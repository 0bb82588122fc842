package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/kafkatest"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

const secret = "a secret of the test"

// A rig is a bus with a topic of events.
type rig struct {
	*testing.T
	values map[string]string
	writer *wire.Transactor
}

func newRig(t *testing.T, values map[string]string) *rig {
	r := &rig{T: t, values: values}
	values["brokers"] = kafkatest.Embedded(t).ListenAddrs()[0]
	client, err := wire.Dial(t.Context(), r.settings(nil).Bus)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	_, err = client.Ensure(t.Context(), wire.TopicSpec{Name: "escalier-events", Partitions: 1})
	require.NoError(t, err)
	r.writer, err = client.Fence(t.Context(), "service", time.Minute)
	require.NoError(t, err)
	return r
}

func (r *rig) settings(more map[string]string) *config.Settings {
	values := maps.Clone(r.values)
	maps.Copy(values, more)
	settings, err := config.New(values)
	require.NoError(r, err)
	return settings
}

func (r *rig) publish(all ...schemas.Event) {
	for _, event := range all {
		message, err := event.AppendAvro(nil, schemas.EventFraming)
		require.NoError(r, err)
		r.writer.Add("escalier-events", &record.Message{Value: message})
	}
	require.NoError(r, r.writer.Commit(r.Context(), wire.Progress{}))
}

func (r *rig) forwardAll() error {
	return Forward(r.Context(), r.settings(map[string]string{"until-end": "true"}))
}

// start forwards in the background until stop is called.
func (r *rig) start() (stop func(), outcome <-chan error) {
	ctx, cancel := context.WithCancel(r.Context())
	settings, result, done := r.settings(nil), make(chan error, 1), make(chan struct{})
	go func() {
		result <- Forward(ctx, settings)
		close(done)
	}()
	stop = func() { cancel(); <-done }
	r.Cleanup(stop)
	return stop, result
}

// A hook is a webhook that checks signatures without the library that makes them.
type hook struct {
	// status, unless zero, is the answer to every request.
	status, turnedAway atomic.Int32
	received           chan string
}

func newHook(t *testing.T) (*hook, *rig) {
	h := &hook{received: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if status := h.status.Load(); status != 0 {
			h.turnedAway.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(int(status))
			return
		}
		body, _ := io.ReadAll(request.Body)
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s.%s", request.Header.Get("webhook-id"), request.Header.Get("webhook-timestamp"), body)
		assert.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)), request.Header.Get("webhook-signature"))
		assert.Equal(t, "Bearer token", request.Header.Get("Authorization"))
		var payload webhookPayload
		assert.NoError(t, json.Unmarshal(body, &payload))
		h.received <- payload.Status + " " + payload.Event.Sensor
	}))
	t.Cleanup(server.Close)
	return h, newRig(t, map[string]string{
		"webhook": server.URL + "/private-path", "alert-authorization": "Bearer token",
		"webhook-secret": "whsec_" + base64.StdEncoding.EncodeToString([]byte(secret)),
	})
}

func (h *hook) drain() (notices []string) {
	for len(h.received) > 0 {
		notices = append(notices, <-h.received)
	}
	return notices
}

func TestARestartNeitherRepeatsNorForgets(t *testing.T) {
	h, r := newHook(t)
	r.publish(sensorEvent(schemas.SensorStrayed, "1"), sensorEvent(schemas.SensorSilent, "2"), sensorEvent(schemas.SensorRecovered, "2"))
	require.NoError(t, r.forwardAll())
	assert.Equal(t, []string{"firing 1", "firing 2", "resolved 2"}, h.drain())

	r.publish(sensorEvent(schemas.SensorRecovered, "2"), sensorEvent(schemas.SensorRecovered, "1"))
	require.NoError(t, r.forwardAll())
	assert.Equal(t, []string{"resolved 1"}, h.drain())
}

func TestNothingIsLostInTheReceiversOutage(t *testing.T) {
	h, r := newHook(t)
	h.status.Store(http.StatusServiceUnavailable)
	r.publish(sensorEvent(schemas.SensorStrayed, "1"))
	stop, _ := r.start()
	require.Eventually(t, func() bool { return h.turnedAway.Load() >= 2 }, time.Minute, 10*time.Millisecond)
	stop()

	r.publish(sensorEvent(schemas.SensorRecovered, "1"))
	before := h.turnedAway.Load()
	r.start()
	require.Eventually(t, func() bool { return h.turnedAway.Load() > before+1 }, time.Minute, 10*time.Millisecond)
	h.status.Store(0)
	assert.Equal(t, []string{"firing 1", "resolved 1"}, []string{<-h.received, <-h.received})
}

func TestARefusalStopsTheForwarderAndLosesNothing(t *testing.T) {
	h, r := newHook(t)
	r.publish(sensorEvent(schemas.SensorStrayed, "1"))
	for _, status := range []int32{http.StatusUnauthorized, http.StatusFound} {
		h.status.Store(status)
		err := r.forwardAll()
		require.ErrorIs(t, err, errRefused)
		assert.NotContains(t, err.Error(), "private-path")
	}
	h.status.Store(0)
	require.NoError(t, r.forwardAll())
	assert.Equal(t, []string{"firing 1"}, h.drain())
}

func TestHistoryPagesOnlyOnRequest(t *testing.T) {
	h, r := newHook(t)
	old := sensorEvent(schemas.SensorStrayed, "old")
	old.Time = new(time.Now().Add(-2 * time.Hour))
	r.publish(old, sensorEvent(schemas.SensorStrayed, "new"))
	require.NoError(t, r.forwardAll())
	assert.Equal(t, []string{"firing new"}, h.drain())

	r.values["max-age"], r.values["alert-topic"] = "0", "replayed"
	require.NoError(t, r.forwardAll())
	assert.Equal(t, []string{"firing old", "firing new"}, h.drain())
}

func TestASecondForwarderTakesOver(t *testing.T) {
	h, r := newHook(t)
	_, outcome := r.start()
	r.publish(sensorEvent(schemas.SensorStrayed, "1"))
	<-h.received
	require.NoError(t, r.forwardAll())
	r.publish(sensorEvent(schemas.SensorStrayed, "2"))
	assert.ErrorContains(t, <-outcome, "another escalier alert has taken over")
}

func TestAnotherTopicIsNotTakenForTheStore(t *testing.T) {
	_, r := newHook(t)
	r.values["alert-topic"] = "escalier-events"
	assert.ErrorContains(t, r.forwardAll(), "cleanup.policy=delete")
}

func TestOneInstanceOfAlertmanagerIsEnough(t *testing.T) {
	posts := make(chan []postableAlert, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var alerts []postableAlert
		if !strings.HasPrefix(request.URL.Path, "/up/") || json.NewDecoder(request.Body).Decode(&alerts) != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		posts <- alerts
	}))
	t.Cleanup(server.Close)
	r := newRig(t, map[string]string{"alertmanager": server.URL + "/down," + server.URL + "/up/", "resend": "100ms", "rule": "*"})
	r.publish(clusterEvent(schemas.ClusterAppeared, 3, nil, nil))
	r.start()

	first, reminder := (<-posts)[0], (<-posts)[0]
	assert.Equal(t, map[string]string{
		"alertname": "EscalierClusterAppeared", "severity": "warning", "group": "escalier", "model": "lab", "cluster_id": "3",
	}, first.Labels)
	assert.Equal(t, first.StartsAt, reminder.StartsAt)
	assert.True(t, reminder.EndsAt.After(first.EndsAt))
}
