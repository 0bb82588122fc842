package consumer

import (
	"context"
	"errors"
	"time"

	"escalier/internal/checkpoint"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

// peekPatience is how long a reader that has not fenced waits for a commit that is under way.
const peekPatience = 2 * time.Second

// seize fences a task's last owner and only then reads its checkpoint, which nobody else can change
// without fencing us in turn.
func (d *deployment) seize(ctx context.Context, task int32) (transactor *wire.Transactor, stored *checkpoint.Checkpoint, err error) {
	stored, err = twiceIfDamaged(func() (*checkpoint.Checkpoint, error) {
		if transactor, err = d.client.Fence(ctx, d.transactionalID(task), d.scope.transactionTimeout()); err != nil {
			return nil, err
		}
		return d.load(ctx, task, func() bool { return true })
	})
	return transactor, stored, err
}

// peek reads a task's checkpoint without disturbing its owner.
func (d *deployment) peek(ctx context.Context, task int32) (*checkpoint.Checkpoint, error) {
	deadline := time.Now().Add(peekPatience)
	return twiceIfDamaged(func() (*checkpoint.Checkpoint, error) {
		return d.load(ctx, task, func() bool { return time.Now().Before(deadline) })
	})
}

// twiceIfDamaged rules out a false alarm: if another owner commits and the broker compacts during a
// read, pieces vanish from under it.
func twiceIfDamaged(read func() (*checkpoint.Checkpoint, error)) (*checkpoint.Checkpoint, error) {
	stored, err := read()
	if err == nil && stored.Size() > 0 {
		if _, err := stored.Verify(); errors.Is(err, schemas.ErrDamagedCheckpoint) {
			return read()
		}
	}
	return stored, err
}

// load reads the checkpoint as of the high watermark. That may lie behind the open transaction of a
// deployment that shares the topic, so load waits for the last stable offset while it is patient.
func (d *deployment) load(ctx context.Context, task int32, patient func() bool) (*checkpoint.Checkpoint, error) {
	topic := d.settings.CheckpointTopic
	var start, high, stable int64
	for at, offset := range map[int64]*int64{wire.Earliest: &start, wire.HighWatermark: &high} {
		offsets, err := d.client.Offsets(ctx, topic, at)
		if err != nil {
			return nil, err
		}
		*offset = offsets[task]
	}
	for waiting := true; waiting; waiting = stable < high && patient() {
		offsets, err := d.client.Offsets(ctx, topic, wire.LastStable)
		if err != nil {
			return nil, err
		}
		if stable = offsets[task]; stable < high {
			sleep(ctx, 50*time.Millisecond)
		}
	}
	return checkpoint.Load(ctx, d.location(task), checkpoint.Log{Start: start, End: stable,
		Read: func(ctx context.Context, from, to int64, visit func(*record.Message)) error {
			return d.client.Read(ctx, topic, task, from, to, func(m *record.Message) bool { visit(m); return true })
		}})
}

func (d *deployment) location(task int32) checkpoint.Location {
	return checkpoint.Location{Topic: d.settings.CheckpointTopic, Group: d.settings.Group, InputTopic: d.settings.InputTopic, Task: task}
}

// progress is a manifest's position as the group's offsets. They serve lag monitors, and show that a
// checkpoint has gone missing. They name no member: the transaction's epoch is the fence.
func (d *deployment) progress(next map[int32]int64) wire.Progress {
	return wire.Progress{Group: d.settings.Group, Topic: d.settings.InputTopic, Next: next}
}
