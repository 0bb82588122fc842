// Package consumer is the service: it reads a topic of readings as a member of a consumer group, and
// writes a topic of events exactly once.
//
// The work is split into tasks. A task owns some input partitions, one transactional id and one
// checkpoint. It fences whoever ran it before, restores the checkpoint, and then commits events, dead
// letters, checkpoint and offsets together. After any failure it drops what it holds and begins again
// at the fence, so that safety never depends on what the group believes.
package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/wire"
)

// Options holds what a program can pass to the service beside its settings. All of it is optional.
type Options struct {
	// Logger defaults to slog.Default.
	Logger   *slog.Logger
	Observer Observer
	// Dial opens the connections to the brokers, below TLS.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Service is one member of the group.
type Service struct {
	deployment
	options Options
	format  *decode.Format
	framing framings
	// ends holds the offsets at which an until-end run stops, and is nil otherwise.
	ends  map[int32]int64
	input atomic.Pointer[inputState]

	mu      sync.Mutex
	tasks   map[int32]*task
	joined  bool // this member has been given an assignment
	current bool // and that assignment's generation has not ended
	problem problem
}

// New returns a service that has not yet connected.
func New(settings *config.Settings, options Options) *Service {
	return &Service{deployment: newDeployment(settings, cmp.Or(options.Logger, slog.Default())), options: options, tasks: map[int32]*task{}}
}

// Run runs a new service.
func Run(ctx context.Context, settings *config.Settings, options Options) error {
	return New(settings, options).Run(ctx)
}

// Run works until ctx ends, then commits, leaves the group and returns nil. With the setting
// until-end it also returns once it has committed what its partitions held at the start. It waits
// out a bus or registry that is away; an error means that someone must act. Call it once.
func (s *Service) Run(ctx context.Context) error {
	if err := s.open(); err != nil {
		return err
	}
	defer func() {
		if s.client != nil {
			s.client.Close()
		}
	}()
	if err := s.start(ctx); err != nil {
		return unlessStopped(ctx, err)
	}
	return s.serve(ctx)
}

// open does the part of starting that needs no bus.
func (s *Service) open() (err error) {
	t := s.settings.Topics
	if name := s.settings.AssignmentsTopic; slices.Contains([]string{t.InputTopic, t.OutputTopic, t.CheckpointTopic, t.DeadLetterTopic}, name) {
		return config.Invalid("assignments-topic", "%q is already another of the service's topics", name)
	}
	s.format, err = decode.Open(s.settings.Input)
	return err
}

// start waits until the bus and the input topic are there. An until-end run, which is expected to
// finish, does not.
func (s *Service) start(ctx context.Context) error {
	defer s.problem.clear()
	for pause := newBackoff(); ; sleep(ctx, pause.NextBackOff()) {
		err := s.prepare(ctx)
		turnedAway := s.client == nil && !unreachable(err) // as by a listener that wants TLS
		if err == nil || !recoverable(err) || turnedAway || s.settings.UntilEnd || ctx.Err() != nil {
			return err
		}
		s.problem.report(s.log, "cannot start yet", err)
	}
}

func (s *Service) prepare(ctx context.Context) (err error) {
	if s.client == nil {
		if s.client, err = wire.DialWith(ctx, s.settings.Bus, s.options.Dial); err != nil {
			return err
		}
	}
	if _, err := s.prepareTopics(ctx); err != nil {
		return err
	}
	if s.framing, err = s.registerSchemas(ctx); err != nil {
		return err
	}
	input, err := s.lookAtInput(ctx)
	if err == nil && s.settings.UntilEnd {
		s.ends = input.ends
	}
	return err
}

// unlessStopped drops an error that only says that ctx has ended.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || recoverable(err)) {
		return nil
	}
	return err
}

// A deployment is a group reading an input topic: what the service and its state commands share.
type deployment struct {
	settings *config.Settings
	scope    scope
	log      *slog.Logger
	client   *wire.Client
}

func newDeployment(settings *config.Settings, log *slog.Logger) deployment {
	return deployment{settings: settings, scope: scope(settings.Scope), log: log}
}

// transactionalID is the same for every owner of a task, which is what lets one fence another. A
// topic's name holds no slash, so no two deployments share one.
func (d *deployment) transactionalID(task int32) string {
	return fmt.Sprintf("%s/%s/%d", d.settings.Group, d.settings.InputTopic, task)
}
