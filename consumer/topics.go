package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"escalier/config"
	"escalier/internal/wire"
)

// watchInterval is how often the service looks at its input's identity, partitions and ends.
const watchInterval = 2 * time.Second

// defaultMessageLimit is Kafka's max.message.bytes, assumed for a topic whose settings are hidden.
const defaultMessageLimit = 1 << 20

// checkpointConfig has the broker compact early: it leaves the active segment alone, which by
// default is a gigabyte or a week long.
var checkpointConfig = map[string]string{
	"cleanup.policy":            "compact",
	"segment.bytes":             strconv.Itoa(16 << 20),
	"segment.ms":                strconv.FormatInt(time.Hour.Milliseconds(), 10),
	"min.cleanable.dirty.ratio": "0.2",
}

// topics describes the topics of a deployment. It has no assignments unless they are asked for.
type topics struct {
	input, events, deadLetters, assignments wire.Topic
	// deadLetterLimit is the size of the largest record that deadLetters takes.
	deadLetterLimit int
}

// prepareTopics creates the deployment's own topics where they are missing, and refuses one that
// would lose what is written to it.
func (d *deployment) prepareTopics(ctx context.Context) (t topics, err error) {
	s := d.settings
	if slices.Contains([]string{s.InputTopic, s.OutputTopic, s.CheckpointTopic, s.DeadLetterTopic}, s.AssignmentsTopic) {
		return t, config.Invalid("assignments-topic", "%q is already another of the service's topics", s.AssignmentsTopic)
	}
	if t.input, err = d.client.Describe(ctx, s.InputTopic); err != nil {
		return t, fmt.Errorf("input topic: %w", err)
	}
	tasks := d.scope.tasks(t.input.Partitions)
	if err := d.prepareCheckpoints(ctx, tasks); err != nil {
		return t, err
	}
	if t.events, _, err = d.prepareOutput(ctx, s.OutputTopic, tasks); err != nil {
		return t, err
	}
	if t.deadLetters, t.deadLetterLimit, err = d.prepareOutput(ctx, s.DeadLetterTopic, 1); err != nil {
		return t, err
	}
	if s.AssignmentsTopic != "" {
		t.assignments, _, err = d.prepareOutput(ctx, s.AssignmentsTopic, t.input.Partitions)
	}
	return t, err
}

func (d *deployment) prepareCheckpoints(ctx context.Context, tasks int) error {
	name := d.settings.CheckpointTopic
	topic, settings, err := d.ensure(ctx, wire.TopicSpec{Name: name, Partitions: tasks, Config: checkpointConfig})
	if err != nil {
		return err
	}
	if policy, known := settings["cleanup.policy"]; known && policy != "compact" {
		return fmt.Errorf("checkpoint topic %q has cleanup.policy=%s, so retention would delete the models: set cleanup.policy=compact on it, or name another --checkpoint-topic", name, policy)
	}
	if topic.Partitions >= tasks {
		return nil
	}
	if err := d.client.AddPartitions(ctx, name, tasks); err != nil {
		return fmt.Errorf("checkpoint topic %q has %d partitions and needs %d, one per task: %w", name, topic.Partitions, tasks, err)
	}
	return nil
}

// prepareOutput also returns the size of the largest record that the topic takes.
func (d *deployment) prepareOutput(ctx context.Context, name string, partitions int) (topic wire.Topic, limit int, err error) {
	topic, settings, err := d.ensure(ctx, wire.TopicSpec{Name: name, Partitions: partitions, Config: map[string]string{"cleanup.policy": "delete"}})
	if err != nil {
		return topic, 0, err
	}
	if policy := settings["cleanup.policy"]; strings.Contains(policy, "compact") {
		return topic, 0, fmt.Errorf("topic %q has cleanup.policy=%s, so all but the last record of each key would be lost: set cleanup.policy=delete on it", name, policy)
	}
	if limit, err := strconv.Atoi(settings["max.message.bytes"]); err == nil {
		return topic, limit, nil
	}
	return topic, defaultMessageLimit, nil
}

// ensure returns a topic and its settings, which are nil if the service may not read them.
func (d *deployment) ensure(ctx context.Context, spec wire.TopicSpec) (wire.Topic, map[string]string, error) {
	topic, err := d.client.Ensure(ctx, spec)
	if err != nil {
		return topic, nil, err
	}
	settings, err := d.client.TopicConfig(ctx, spec.Name)
	if denied := (*wire.DeniedError)(nil); errors.As(err, &denied) {
		d.log.Warn("cannot check the topic's cleanup.policy", "topic", spec.Name, "error", err)
		return topic, nil, nil
	}
	return topic, settings, err
}

// inputState is the input topic as the service last saw it.
type inputState struct {
	wire.Topic
	// ends holds each partition's last stable offset.
	ends map[int32]int64
	seen time.Time
}

func (s *Service) lookAtInput(ctx context.Context) (state *inputState, err error) {
	state = &inputState{seen: time.Now()}
	if state.Topic, err = s.client.Describe(ctx, s.settings.InputTopic); err != nil {
		return nil, err
	}
	if state.ends, err = s.client.Offsets(ctx, s.settings.InputTopic, wire.LastStable); err != nil {
		return nil, err
	}
	s.input.Store(state)
	return state, nil
}

func (s *Service) watchInput(ctx context.Context) {
	for sleep(ctx, watchInterval) {
		if _, err := s.lookAtInput(ctx); err != nil {
			s.log.Debug("cannot look at the input", "error", err) // the tasks meet and report the same trouble
		}
	}
}
