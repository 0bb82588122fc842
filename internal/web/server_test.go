package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/consumer"
	"escalier/internal/pipeline"
)

func TestReadinessFollowsTheMember(t *testing.T) {
	r := newRig(t, nil, "a")
	for want, member := range map[string]consumer.Status{
		"503 joining":   {},
		"200 standby":   {Joined: true},
		"503 restoring": {Joined: true, Tasks: []consumer.TaskStatus{{}, {Restoring: true}}},
		"503 waiting":   {Joined: true, Tasks: []consumer.TaskStatus{{Problem: "broker-7 is away"}}},
		"200 working":   {Joined: true, Tasks: []consumer.TaskStatus{{}}},
	} {
		r.setStatus(member)
		code, answer := call(t, r.server, "readyz", "")
		assert.Equal(t, want+"\n", fmt.Sprint(code, " ", answer))
		code, _ = call(t, r.server, "healthz", "")
		assert.Equal(t, http.StatusOK, code)
		assert.Equal(t, want == "503 waiting", fetch[status](t, r.server, "api/status", "").Problem == "broker-7 is away")
	}
}

func TestLoopbackServesDataOnlyUnderItsOwnNames(t *testing.T) {
	server := listen(t)
	for host, want := range map[string]int{
		"localhost:1": 200, "LOCALHOST": 200, "lab.localhost": 200, "127.0.0.1:9": 200, "[::1]:9": 200,
		"rebound.example:80": 403, "localhost.example": 403, "notlocalhost": 403, "127.0.0.1.example": 403,
	} {
		for path, want := range map[string]int{"": want, "api/status": want, "healthz": 200, "readyz": 503, "metrics": 200} {
			code, _ := call(t, server, path, "", func(r *http.Request) { r.Host = host })
			assert.Equal(t, want, code, "%s/%s", host, path)
		}
	}

	answer := httptest.NewRecorder()
	guardLoopback(http.HandlerFunc(servePage), "0.0.0.0:80", net.IPv4zero).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://lab.example/", nil))
	assert.Equal(t, http.StatusOK, answer.Code, "a public listener has whatever name it is given")
}

func TestProbesAndScrapesAnswerWhileATaskIsStuck(t *testing.T) {
	r := newRig(t, nil, "a")
	call(t, r.server, "metrics", "")
	r.mu.Lock()
	defer r.mu.Unlock()
	code, _ := call(t, r.server, "readyz", "")
	assert.Equal(t, http.StatusOK, code)
	_, text := call(t, r.server, "metrics", "")
	assert.Contains(t, text, "\nescalier_lag_records 42\n")
	assert.Contains(t, text, "\nescalier_models 1\n")
}

// A stalledWriter is a client that does not read its answer until the test ends.
type stalledWriter struct {
	*httptest.ResponseRecorder
	stalled func()
	until   <-chan struct{}
}

func (w stalledWriter) Write(answer []byte) (int, error) {
	w.stalled()
	<-w.until
	return len(answer), nil
}

func TestStalledClientsHoldUpNeitherWindowsNorProbes(t *testing.T) {
	r := newRig(t, nil, "a", "b")
	r.feed("", 1000, "s00", 0)
	for range maxClients {
		stalled := make(chan struct{})
		go r.server.http.Handler.ServeHTTP(
			stalledWriter{httptest.NewRecorder(), func() { close(stalled) }, t.Context().Done()},
			httptest.NewRequest(http.MethodGet, "http://localhost/api/view?x=0&y=1", nil),
		)
		<-stalled
	}
	r.feed("", 2000, "s00", 0)
	_, text := call(t, r.server, "metrics", "")
	assert.Contains(t, text, "\nescalier_readings_total 3000\n")
	code, answer := call(t, r.server, "api/clusters", "")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	assert.Contains(t, answer, "already under way")
}

func TestEagerClientsGetAFiftiethOfATasksTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		var held time.Duration
		g := newGate(func(yield func(*pipeline.Pipeline) bool) { yield(nil) })
		hold := func(all pipelines) (time.Duration, error) {
			for range all {
				time.Sleep(100 * time.Microsecond)
				held += 100 * time.Microsecond
			}
			return held, ctx.Err()
		}
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() {
				for ctx.Err() == nil {
					_, _ = look(ctx, g, hold)
				}
			})
		}
		clients.Wait()
		<-g.turn
		assert.InEpsilon(t, 10*time.Second/50, held, 0.01)
	})
}

func TestListenNamesAnAddressInUse(t *testing.T) {
	_, err := Listen(strings.Trim(strings.TrimPrefix(listen(t).URL(), "http:"), "/"))
	require.ErrorContains(t, err, "--http: listen tcp")
}
