package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"escalier/internal/wire"
)

// leaveTimeout bounds the wait to leave the group, which kafka-go does only after a pending join.
const leaveTimeout = 2 * time.Second

// errFinished ends an until-end run.
var errFinished = errors.New("finished")

// A member keeps a service's tasks in line with what the group gives it. Tasks run on through a
// rebalance, and only one that has moved is stopped: its new owner's fence makes that safe.
type member struct {
	*Service
	balancer balancer
	stop     context.CancelCauseFunc
	running  sync.WaitGroup
}

// serve takes part in the group until ctx ends, a task fails or an until-end run is finished.
func (s *Service) serve(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	m := &member{Service: s, balancer: balancer{scope: s.scope}, stop: stop}
	group, err := kafka.NewConsumerGroup(m.groupConfig())
	if err != nil {
		return err
	}
	m.running.Go(func() { s.watchInput(ctx) })
	for ctx.Err() == nil {
		m.nextGeneration(ctx, group)
	}
	m.running.Wait() // the last commits come first, so that the next owners need not redo them
	leave(group)
	if cause := context.Cause(ctx); !errors.Is(cause, errFinished) && !errors.Is(cause, context.Cause(parent)) {
		return cause
	}
	return nil
}

func (m *member) groupConfig() kafka.ConsumerGroupConfig {
	return kafka.ConsumerGroupConfig{
		ID:                     m.settings.Group,
		Brokers:                m.client.Brokers(),
		Dialer:                 m.client.Dialer(),
		Topics:                 []string{m.settings.InputTopic},
		GroupBalancers:         []kafka.GroupBalancer{&m.balancer},
		SessionTimeout:         m.settings.SessionTimeout,
		RebalanceTimeout:       m.settings.SessionTimeout,
		HeartbeatInterval:      m.settings.SessionTimeout / 10,
		JoinGroupBackoff:       time.Second,
		WatchPartitionChanges:  m.scope != scopeTopic, // the one task of scopeTopic sees to that itself
		PartitionWatchInterval: watchInterval,
	}
}

func leave(group *kafka.ConsumerGroup) {
	left := make(chan error, 1)
	go func() { left <- group.Close() }()
	select {
	case <-left:
	case <-time.After(leaveTimeout):
	}
}

// nextGeneration joins the group's next generation and returns when that ends.
func (m *member) nextGeneration(ctx context.Context, group *kafka.ConsumerGroup) {
	generation, err := group.Next(ctx)
	if err != nil {
		m.joinFailed(ctx, err)
		return
	}
	m.problem.clear()
	var given []int32
	for _, partition := range generation.Assignments[m.settings.InputTopic] {
		given = append(given, m.scope.taskOf(int32(partition.ID)))
	}
	slices.Sort(given)
	given = slices.Compact(given)
	m.balancer.claim.Store(&claim{Generation: generation.ID, Tasks: given})
	m.reconcile(ctx, given)

	ended := make(chan struct{})
	generation.Start(func(ctx context.Context) {
		<-ctx.Done()
		close(ended)
	})
	select {
	case <-ended:
	case <-ctx.Done():
	}
	m.mu.Lock()
	m.current = false
	m.mu.Unlock()
}

func (m *member) joinFailed(ctx context.Context, err error) {
	err = wire.Denied(err, wire.ACL{Operation: "Read", Resource: "Group", Name: m.settings.Group})
	var denied *wire.DeniedError
	switch {
	case ctx.Err() != nil, errors.Is(err, kafka.RebalanceInProgress):
	case errors.Is(err, kafka.InconsistentGroupProtocol):
		m.stop(fmt.Errorf("group %q has members with another --scope, or that are not escalier: stop them, or choose another --group", m.settings.Group))
	case errors.Is(err, kafka.InvalidSessionTimeout):
		m.stop(fmt.Errorf("the broker refuses a --session-timeout of %v: see its group.min.session.timeout.ms and group.max.session.timeout.ms", m.settings.SessionTimeout))
	case errors.As(err, &denied), errors.Is(err, kafka.SASLAuthenticationFailed):
		m.stop(err)
	case errors.Is(err, kafka.GroupCoordinatorNotAvailable), errors.Is(err, kafka.NotCoordinatorForGroup),
		errors.Is(err, kafka.GroupLoadInProgress), errors.Is(err, kafka.UnknownMemberId):
		m.log.Debug("joining the group again", "error", err) // routine on a new or restarted cluster
	default:
		m.problem.report(m.log, "cannot join the group", err)
	}
}

// reconcile stops the tasks that have moved away and starts those that have come.
func (m *member) reconcile(ctx context.Context, given []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed := !m.joined
	for id, t := range m.tasks {
		if !slices.Contains(given, id) {
			t.cancel()
			delete(m.tasks, id)
			changed = true
		}
	}
	for _, id := range given {
		if m.tasks[id] == nil {
			m.tasks[id] = m.startTask(ctx, id)
			changed = true
		}
	}
	m.joined, m.current = true, true
	if changed && len(given) == 0 {
		m.log.Info("standing by")
	} else if changed {
		m.log.Info("assigned", "tasks", given)
	}
	m.stopIfFinished()
}

func (m *member) startTask(ctx context.Context, id int32) *task {
	t := &task{Service: m.Service, id: id, log: m.log.With("task", id)}
	t.restoring.Store(true)
	ctx, t.cancel = context.WithCancel(ctx)
	m.running.Go(func() {
		err := t.run(ctx)
		if err != nil && !errors.Is(err, errFinished) {
			m.stop(err)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		t.finished = errors.Is(err, errFinished)
		m.stopIfFinished()
	})
	return t
}

// stopIfFinished ends an until-end run that has tasks and has finished them all. It needs m.mu.
func (m *member) stopIfFinished() {
	for _, t := range m.tasks {
		if !t.finished {
			return
		}
	}
	if len(m.tasks) > 0 {
		m.stop(errFinished)
	}
}

// awaitMembership returns once this member is in the group's current generation, or ctx has ended. A
// task calls it before it fences, or one that has lost its place would keep fencing its successor.
func (s *Service) awaitMembership(ctx context.Context) {
	for {
		s.mu.Lock()
		current := s.current
		s.mu.Unlock()
		if current || !sleep(ctx, 50*time.Millisecond) {
			return
		}
	}
}
