package web

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
	"escalier/schemas"
)

// markupName would end the page's scripts and run its own, if it were not kept as text.
const markupName = `</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">`

// A rig is a service of one real pipeline and no bus, with a server that watches it.
type rig struct {
	t      testing.TB
	server *Server
	// also is a second sink.
	also func(*pipeline.Closed) error

	mu       sync.Mutex
	pipeline *pipeline.Pipeline
	random   *rand.Rand
	rows     int64
	// adding holds the time that each feed took in the pipeline, and observing each window in the observer.
	adding, observing []time.Duration

	statusMu sync.Mutex
	status   consumer.Status
}

func listen(t testing.TB) *Server {
	server, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

func newRig(t testing.TB, values map[string]string, features ...string) *rig {
	settings, err := config.New(values)
	require.NoError(t, err)
	options, err := setup.Pipeline(settings, features, "readings")
	require.NoError(t, err)
	r := &rig{
		t: t, server: listen(t), random: rand.New(rand.NewPCG(1, 2)), also: func(*pipeline.Closed) error { return nil },
		status: consumer.Status{Joined: true, Tasks: []consumer.TaskStatus{{Lag: 42}}},
	}
	observer := r.server.Observer()
	r.pipeline, err = pipeline.New(options, func(window *pipeline.Closed) error {
		began := time.Now()
		observer.Window(0, window, time.Millisecond)
		r.observing = append(r.observing, time.Since(began))
		return r.also(window)
	})
	require.NoError(t, err)
	r.server.Watch(r)
	return r
}

func (r *rig) Status() consumer.Status {
	r.statusMu.Lock()
	defer r.statusMu.Unlock()
	return r.status
}

func (r *rig) setStatus(status consumer.Status) {
	r.statusMu.Lock()
	defer r.statusMu.Unlock()
	r.status = status
}

func (r *rig) Inspect(look func(int32, *pipeline.Pipeline)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	look(0, r.pipeline)
}

// feed adds readings of 20 sensors in turn: the even ones near 10 in every feature, the odd ones near
// 50. Sensor 0 has the name first, and reads fault too high in its first feature.
func (r *rig) feed(key string, readings int, first string, fault float64) {
	var batch schemas.Batch
	for i := range readings {
		r.rows++
		name, offset := fmt.Sprintf("s%02d", i%20), 0.0
		if i%20 == 0 {
			name, offset = first, fault
		}
		batch.Records = append(batch.Records, schemas.Record{Offset: r.rows, Key: []byte(key), Readings: 1})
		batch.Sensors, batch.Times = append(batch.Sensors, []byte(name)), append(batch.Times, 1.7e15+r.rows*1e6)
		for range r.pipeline.Features() {
			batch.Values, offset = append(batch.Values, float64(10+40*(i%2))+r.random.NormFloat64()+offset), 0
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	began := time.Now()
	require.NoError(r.t, r.pipeline.Add(&batch, time.Time{}))
	r.adding = append(r.adding, time.Since(began))
}

// feedUntilStrayed leaves the named sensor strayed, after one reading that is sure to be an outlier.
func (r *rig) feedUntilStrayed(key, sensor string) {
	r.feed(key, 8000, sensor, 0)
	r.feed(key, 1000, sensor, 500)
	r.feed(key, 1, sensor, 5000)
	r.feed(key, 999, sensor, 500)
}

// call sends a body with POST, and none with GET. The path has no leading slash.
func call(t testing.TB, server *Server, path, body string, edits ...func(*http.Request)) (status int, answer string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, server.URL()+path, strings.NewReader(body))
	require.NoError(t, err)
	for _, edit := range edits {
		edit(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func fetch[T any](t testing.TB, server *Server, path, body string) (value T) {
	t.Helper()
	status, answer := call(t, server, path, body)
	require.Equal(t, http.StatusOK, status, answer)
	require.NoError(t, json.Unmarshal([]byte(answer), &value))
	return value
}
