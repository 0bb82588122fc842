package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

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
	input                            wire.Topic
	events, deadLetters, assignments ownTopic
}

type ownTopic struct {
	wire.Topic
	// messageLimit is the size of the largest record that the topic takes.
	messageLimit int
}

// ownTopics lists the topics that the service writes, the checkpoints first.
func (d *deployment) ownTopics(inputPartitions int) []wire.TopicSpec {
	s, tasks, plain := d.settings, d.scope.tasks(inputPartitions), map[string]string{"cleanup.policy": "delete"}
	specs := []wire.TopicSpec{
		d.checkpointSpec(tasks),
		{Name: s.OutputTopic, Partitions: tasks, Config: plain},
		{Name: s.DeadLetterTopic, Partitions: 1, Config: plain},
	}
	if s.AssignmentsTopic != "" {
		specs = append(specs, wire.TopicSpec{Name: s.AssignmentsTopic, Partitions: inputPartitions, Config: plain})
	}
	return specs
}

func (d *deployment) checkpointSpec(tasks int) wire.TopicSpec {
	return wire.TopicSpec{Name: d.settings.CheckpointTopic, Partitions: tasks, Config: checkpointConfig}
}

// prepareTopics creates the deployment's own topics where they are missing.
func (d *deployment) prepareTopics(ctx context.Context) (t topics, err error) {
	s := d.settings
	if t.input, err = d.client.Describe(ctx, s.InputTopic); err != nil {
		return t, fmt.Errorf("input %w", err)
	}
	own := map[string]ownTopic{}
	for _, spec := range d.ownTopics(t.input.Partitions) {
		if own[spec.Name], err = d.prepareTopic(ctx, spec); err != nil {
			return t, err
		}
	}
	t.events, t.deadLetters, t.assignments = own[s.OutputTopic], own[s.DeadLetterTopic], own[s.AssignmentsTopic]
	return t, nil
}

// prepareTopic creates a topic or checks it, and gives the checkpoint topic the partitions it lacks.
func (d *deployment) prepareTopic(ctx context.Context, spec wire.TopicSpec) (topic ownTopic, err error) {
	if topic.Topic, err = d.client.Ensure(ctx, spec); err != nil {
		return topic, err
	}
	settings, err := d.client.TopicConfig(ctx, spec.Name)
	if _, denied := errors.AsType[*wire.DeniedError](err); denied {
		d.log.Warn("cannot check the topic's cleanup.policy", "topic", spec.Name, "error", err)
	} else if err := cmp.Or(err, checkPolicy(spec, settings)); err != nil {
		return topic, err
	}
	if topic.messageLimit, err = strconv.Atoi(settings["max.message.bytes"]); err != nil {
		topic.messageLimit = defaultMessageLimit
	}
	if spec.Name == d.settings.CheckpointTopic && topic.Partitions < spec.Partitions {
		if err := d.client.AddPartitions(ctx, spec.Name, spec.Partitions); err != nil {
			return topic, fmt.Errorf("checkpoint topic %q has %d partitions and needs %d, one per task: %w", spec.Name, topic.Partitions, spec.Partitions, err)
		}
	}
	return topic, nil
}

// checkPolicy refuses a topic whose cleanup.policy would lose what is written to it.
func checkPolicy(spec wire.TopicSpec, settings map[string]string) error {
	policy, known := settings["cleanup.policy"]
	if wanted := spec.Config["cleanup.policy"]; wanted == "compact" && known && policy != wanted {
		return fmt.Errorf("checkpoint topic %q has cleanup.policy=%s, so retention would delete the models: set cleanup.policy=compact on it, or name another --checkpoint-topic", spec.Name, policy)
	} else if wanted != "compact" && strings.Contains(policy, "compact") {
		return fmt.Errorf("topic %q has cleanup.policy=%s, so all but the last record of each key would be lost: set cleanup.policy=delete on it", spec.Name, policy)
	}
	return nil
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
