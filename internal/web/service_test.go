package web

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/kafkatest"
	"escalier/internal/lab"
	"escalier/internal/replay"
	"escalier/internal/wire"
)

var quiet = slog.New(slog.DiscardHandler)

// labOnBus replays the simulated lab to an embedded broker. It returns the number of records, and
// a maker of settings that read them.
func labOnBus(t testing.TB) (int64, func(map[string]string) *config.Settings) {
	brokers := kafkatest.Embedded(t).ListenAddrs()[0]
	settingsWith := func(more map[string]string) *config.Settings {
		values := map[string]string{"brokers": brokers}
		maps.Copy(values, more)
		settings, err := config.New(values)
		require.NoError(t, err)
		return settings
	}
	settings := settingsWith(nil)
	client, err := wire.Dial(t.Context(), settings.Bus)
	require.NoError(t, err)
	defer client.Close()
	totals, err := replay.Publish(t.Context(), client, settings.InputTopic, lab.New(time.Unix(1.7e9, 0)), settings.Replay)
	require.NoError(t, err)
	return totals.Readings, settingsWith
}

func watched(server *Server, settings *config.Settings) *consumer.Service {
	service := consumer.New(settings, consumer.Options{Logger: quiet, Observer: server.Observer()})
	server.Watch(service)
	return service
}

func TestAfterARestartThePageShowsTheRestoredClusters(t *testing.T) {
	records, settings := labOnBus(t)
	before := listen(t)
	require.NoError(t, watched(before, settings(map[string]string{"until-end": "true"})).Run(t.Context()))
	_, text := call(t, before, "metrics", "")
	require.Contains(t, text, fmt.Sprintf("\nescalier_records_total %d\n", records))
	last := before.history.Snapshot("readings", nil)

	after := listen(t)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, watched(after, settings(nil)).Run(ctx)) })
	defer running.Wait()
	defer stop()
	require.Eventually(t, func() bool { return describeStatus(after.status()).State == "working" }, time.Minute, 10*time.Millisecond)

	v := fetch[update](t, after, "api/view?x=0&y=1", "").View
	require.NotEmpty(t, v.Clusters)
	var want, got []string
	for _, life := range last.Lives {
		if life.Last == v.Window {
			want = append(want, fmt.Sprint(life.ID, life.Center))
		}
	}
	for _, cluster := range v.Clusters {
		got = append(got, fmt.Sprint(cluster.ID, cluster.Center))
	}
	assert.ElementsMatch(t, want, got)
	require.NotEmpty(t, v.Troubled)
	assert.Equal(t, lab.FailingSensor, v.Troubled[0].Sensor)
	_, text = call(t, after, "metrics", "")
	assert.Contains(t, text, fmt.Sprintf("\nescalier_clusters %d\n", len(want)))
}

// BenchmarkWatchedService works off the simulated lab without --http, and then with several audiences.
// They take turns, so that the ratios of their times hold on a busy machine.
func BenchmarkWatchedService(b *testing.B) {
	audiences := []struct {
		name  string
		watch func(context.Context, *Server)
	}{
		{"off", nil},
		{"nobody", func(context.Context, *Server) {}},
		// A run is short, so this page asks ten times as often as a real one.
		{"page", func(ctx context.Context, s *Server) { poll(ctx, s, 100*time.Millisecond) }},
		{"stalled", stall},
	}
	_, settings := labOnBus(b)
	took := make([]time.Duration, len(audiences))
	for b.Loop() {
		for i, audience := range audiences {
			took[i] += timeRun(b, settings(map[string]string{"until-end": "true", "group": kafkatest.Name("bench")}), audience.watch)
		}
	}
	for i, audience := range audiences[1:] {
		b.ReportMetric(float64(took[i+1])/float64(took[0]), audience.name+"/off")
	}
}

func timeRun(b *testing.B, settings *config.Settings, watch func(context.Context, *Server)) time.Duration {
	service := consumer.New(settings, consumer.Options{Logger: quiet})
	if watch != nil {
		server := listen(b)
		defer server.Close()
		ctx, stop := context.WithCancel(b.Context())
		defer stop()
		service = watched(server, settings)
		go watch(ctx, server)
	}
	began := time.Now()
	require.NoError(b, service.Run(b.Context()))
	return time.Since(began)
}

func poll(ctx context.Context, server *Server, pause time.Duration) {
	for ; ctx.Err() == nil; time.Sleep(pause) {
		if response, err := http.Get(server.URL() + "api/view?x=0&y=1"); err == nil {
			_ = response.Write(io.Discard)
			response.Body.Close()
		}
	}
}

// stall asks for more than its socket holds, and reads none of it.
func stall(ctx context.Context, server *Server) {
	if conn, err := net.Dial("tcp", server.listener.Addr().String()); err == nil {
		defer conn.Close()
		fmt.Fprint(conn, strings.Repeat("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", 100))
		<-ctx.Done()
	}
}

// BenchmarkObserver gives the observer's share of the time that a window takes to cluster.
func BenchmarkObserver(b *testing.B) {
	for _, features := range []int{4, 128} {
		b.Run(fmt.Sprint(features, "-features"), func(b *testing.B) {
			r := newRig(b, nil, numberedFeatures(features)...)
			for b.Loop() {
				r.feed("", 1000, "s00", 0)
			}
			b.ReportMetric(100*median(r.observing)/median(r.adding), "%observer")
		})
	}
}

func median(spans []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(spans))[len(spans)/2])
}
