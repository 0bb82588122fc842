package consumer

import (
	"fmt"
	"time"
)

// A scope says what one model covers, and so how the input's partitions fall into tasks.
type scope string

const (
	scopeTopic     scope = "topic"
	scopePartition scope = "partition"
	scopeKey       scope = "key"
)

// tasks returns how many tasks an input of so many partitions makes. They are numbered from zero.
func (s scope) tasks(partitions int) int {
	if s == scopeTopic {
		return 1
	}
	return partitions
}

// taskOf returns the task that reads a partition.
func (s scope) taskOf(partition int32) int32 {
	if s == scopeTopic {
		return 0
	}
	return partition
}

// partitionsOf returns the partitions that a task reads, in ascending order.
func (s scope) partitionsOf(task int32, partitions int) []int32 {
	var owned []int32
	for p := range int32(partitions) {
		if s.taskOf(p) == task {
			owned = append(owned, p)
		}
	}
	return owned
}

// transactionTimeout bounds how long a dead task with no successor holds up the events' readers. It
// must also suffice to write every model, which with thousands of keys can take minutes.
func (s scope) transactionTimeout() time.Duration {
	if s == scopeKey {
		return 5 * time.Minute
	}
	return time.Minute
}

// modelName names a task's model. Under scopeKey the keys name the models instead.
func (s scope) modelName(topic string, task int32) string {
	if s == scopeTopic {
		return topic
	}
	return fmt.Sprintf("%s/%d", topic, task)
}
