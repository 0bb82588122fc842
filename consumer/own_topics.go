package consumer

import (
	"fmt"
	"strings"

	"escalier/internal/wire"
)

// ownTopics lists the topics that the service writes, the checkpoints first.
func (d *deployment) ownTopics(inputPartitions int) []wire.TopicSpec {
	s, tasks, plain := d.settings, d.scope.tasks(inputPartitions), map[string]string{"cleanup.policy": "delete"}
	specs := []wire.TopicSpec{
		{Name: s.CheckpointTopic, Partitions: tasks, Config: checkpointConfig},
		{Name: s.OutputTopic, Partitions: tasks, Config: plain},
		{Name: s.DeadLetterTopic, Partitions: 1, Config: plain},
	}
	if s.AssignmentsTopic != "" {
		specs = append(specs, wire.TopicSpec{Name: s.AssignmentsTopic, Partitions: inputPartitions, Config: plain})
	}
	return specs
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
