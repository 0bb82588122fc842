// Package web lets people and programs see into the service: probes, metrics, a JSON API and a live
// page. It also writes that page as a file's report.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"escalier/consumer"
	"escalier/internal/metrics"
	"escalier/internal/pipeline"
	"escalier/internal/web/history"
)

// clientTimeout is how long a client may take to send a request, or to receive an answer.
const clientTimeout = 15 * time.Second

var liveLimits = history.Limits{Readings: 2000, Lives: 120, Events: 100}

// A Service is what a Server shows. A *consumer.Service is one.
type Service interface {
	Status() consumer.Status
	Inspect(look func(task int32, p *pipeline.Pipeline))
}

// A Server shows a service over HTTP.
type Server struct {
	listener net.Listener
	http     *http.Server
	stop     context.CancelFunc
	running  sync.WaitGroup

	service atomic.Pointer[Service]
	gate    *gate
	history *history.History
	metrics *metrics.Metrics
	pulse   pulse
	// census is the latest that a scrape got.
	census atomic.Pointer[pipeline.Census]
}

// Listen serves at a HOST:PORT until Close. The server is not ready until it has a service to Watch.
func Listen(address string) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{listener: listener, stop: stop, history: history.New(liveLimits)}
	s.gate = newGate(s.pipelines)
	s.census.Store(&pipeline.Census{})
	s.metrics = metrics.New(s.state)
	s.http = &http.Server{
		Handler: s.routes(address), ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	s.running.Go(func() { s.pulse.take(ctx, s.status) })
	s.running.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the HTTP listener failed", "error", err)
		}
	})
	return s, nil
}

// URL is the address of the page.
func (s *Server) URL() string {
	address := *s.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + "/"
}

// Observer must be among the options of the service that the server watches.
func (s *Server) Observer() consumer.Observer {
	return consumer.Observer{
		Window: func(_ int32, window *pipeline.Closed, took time.Duration) {
			s.metrics.Window(window, took)
			s.history.Record(window)
		},
		Commit: func(commit consumer.Commit) {
			s.metrics.Commit(commit)
			s.pulse.records.Add(int64(commit.Records))
		},
	}
}

// Watch shows this service from now on.
func (s *Server) Watch(service Service) { s.service.Store(&service) }

// Close drops the listener and its clients.
func (s *Server) Close() {
	s.stop()
	_ = s.http.Close() // Nothing is left to do with a listener that does not close.
	s.running.Wait()
}

func (s *Server) routes(address string) http.Handler {
	data := http.NewServeMux()
	data.HandleFunc("GET /{$}", servePage)
	data.Handle("/api/", limitClients(s.api()))

	// Probes and scrapes come under any name, and say nothing of the input.
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/readyz", s.serveReadiness)
	mux.Handle("/metrics", s.metrics)
	mux.Handle("/", guardLoopback(data, address, s.listener.Addr().(*net.TCPAddr).IP))
	return mux
}

func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	status := describeStatus(s.status())
	if !status.Ready {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintln(w, status.State)
}

func (s *Server) status() consumer.Status {
	if service := s.service.Load(); service != nil {
		return (*service).Status()
	}
	return consumer.Status{}
}

// pipelines yields those of the service. Each one's task waits during its turn.
func (s *Server) pipelines(yield func(*pipeline.Pipeline) bool) {
	if service, wanted := s.service.Load(), true; service != nil {
		(*service).Inspect(func(_ int32, p *pipeline.Pipeline) { wanted = wanted && yield(p) })
	}
}

// state answers even while a task is stuck on the bus, which is when a scrape matters most.
func (s *Server) state() metrics.State {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if census, err := look(ctx, s.gate, takeCensus); err == nil {
		s.census.Store(&census)
	}
	return metrics.State{Status: s.status(), Census: *s.census.Load()}
}

func takeCensus(all pipelines) (sum pipeline.Census, _ error) {
	for p := range all {
		census := p.Census()
		sum.Models += census.Models
		sum.Clusters += census.Clusters
		sum.Sensors += census.Sensors
		sum.Strayed += census.Strayed
		sum.Silent += census.Silent
	}
	return sum, nil
}
