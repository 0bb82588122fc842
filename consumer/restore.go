package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"escalier/internal/checkpoint"
	"escalier/internal/wire"
	"escalier/schemas"
)

const resetAdvice = "start afresh with `escalier state reset` (add --keep-position to go on from the same offsets)"

// restore takes the task over and returns a worker that stands where the checkpoint says, with the
// units of its models. The worker commits under commitCtx.
func (t *task) restore(ctx, commitCtx context.Context) (*worker, checkpoint.Units, error) {
	topics, err := t.prepareTopics(ctx)
	if err != nil {
		return nil, nil, err
	}
	if int(t.id) >= topics.input.Partitions {
		return nil, nil, errInputChanged
	}
	transactor, stored, err := t.seize(ctx, t.id)
	if err != nil {
		return nil, nil, err
	}
	at, unsaved, err := t.resume(ctx, stored, topics.input)
	if err != nil {
		return nil, nil, fmt.Errorf("task %d of group %s: %w", t.id, t.settings.Group, err)
	}
	units, writer := stored.Open()
	t.checkpointSize.Store(int64(writer.Size()))
	w := newWorker(commitCtx, t, topics, transactor, writer)
	w.moveTo(*at)
	if unsaved {
		err = w.commitAndWait()
	}
	return w, units, err
}

// resume returns the manifest to go on from. It is unsaved if it holds a decision that the next owner
// would not take again in the same way.
func (t *task) resume(ctx context.Context, stored *checkpoint.Checkpoint, input wire.Topic) (at *schemas.Manifest, unsaved bool, err error) {
	if stored.Size() == 0 {
		at, err = t.firstManifest(ctx, input)
		unsaved = wire.Place(t.settings.From) != wire.Earliest
	} else {
		at, err = t.savedManifest(ctx, stored, input)
	}
	if err != nil {
		return nil, false, err
	}
	at.Scope, at.Algorithm = string(t.scope), t.settings.Algorithm
	gaps := at.Gaps
	err = t.place(ctx, at, input)
	return at, unsaved || at.Gaps > gaps, err
}

func (t *task) savedManifest(ctx context.Context, stored *checkpoint.Checkpoint, input wire.Topic) (*schemas.Manifest, error) {
	at, err := stored.Verify()
	if err != nil {
		return nil, advise(err)
	}
	if len(at.Features) == 0 {
		if _, err := t.firstTask(ctx, input); err != nil {
			return nil, err
		}
	}
	if err := t.checkFit(at, input); err != nil {
		return nil, err
	}
	return at, t.warnOfMovedOffsets(ctx, at)
}

// warnOfMovedOffsets tells someone who used Kafka's tools on the group that this had no effect.
func (t *task) warnOfMovedOffsets(ctx context.Context, at *schemas.Manifest) error {
	committed, err := t.client.GroupOffsets(ctx, t.settings.Group, t.settings.InputTopic)
	for partition, next := range at.Next {
		if offset, known := committed[partition]; known && offset != next && at.Scope != "" {
			t.log.Warn("the group's offset is not the checkpoint's, which counts; `escalier state reset` moves both",
				"partition", partition, "group_offset", offset, "checkpoint_offset", next)
		}
	}
	return err
}

// firstManifest places a task that has never run, and refuses one that has lost its checkpoint.
func (t *task) firstManifest(ctx context.Context, input wire.Topic) (*schemas.Manifest, error) {
	first, err := t.firstTask(ctx, input)
	if err != nil {
		return nil, err
	}
	committed, err := t.client.GroupOffsets(ctx, t.settings.Group, input.Name)
	if err != nil {
		return nil, err
	}
	for partition := range committed {
		if t.scope.taskOf(partition) == t.id {
			return nil, fmt.Errorf("the group has read partition %d before, but topic %s holds no checkpoint for it: name the --checkpoint-topic that it used, run `escalier state import` on an export, or %s",
				partition, t.settings.CheckpointTopic, resetAdvice)
		}
	}
	at := &schemas.Manifest{TopicID: input.ID, Partitions: input.Partitions, FirstClusterID: 1, NextClusterID: 1}
	// A partition that was added later is read whole, wherever the group once began.
	if first == nil || int(t.id) < first.Partitions {
		at.Next, err = t.client.Offsets(ctx, input.Name, wire.Place(t.settings.From))
	}
	return at, err
}

// advise adds what to do about a checkpoint that cannot be read.
func advise(err error) error {
	switch {
	case errors.Is(err, schemas.ErrNewerCheckpoint):
		return fmt.Errorf("%w: upgrade escalier, or %s", err, resetAdvice)
	case err != nil:
		return fmt.Errorf("%w: run `escalier state import` on an export, or %s", err, resetAdvice)
	}
	return nil
}

// firstTask returns task 0's manifest, or nil, to another task that has no model yet. It refuses to
// let that task begin beside a checkpoint that does not fit.
func (t *task) firstTask(ctx context.Context, input wire.Topic) (*schemas.Manifest, error) {
	if t.id == 0 {
		return nil, nil
	}
	stored, err := t.peek(ctx, 0)
	if err != nil || stored.Size() == 0 {
		return nil, err
	}
	first, err := stored.Manifest()
	if err != nil {
		return nil, advise(err)
	}
	return first, t.checkFit(first, input)
}

// checkFit refuses a checkpoint that was made for other work.
func (t *task) checkFit(at *schemas.Manifest, input wire.Topic) error {
	differs := func(setting, was, is string) error {
		return fmt.Errorf("the checkpoint was made with --%s %s, not %s: go back to that, choose another --group, or %s", setting, was, is, resetAdvice)
	}
	features := t.settings.Features
	switch {
	case at.Scope != "" && at.Scope != string(t.scope):
		return differs("scope", at.Scope, string(t.scope))
	case len(at.Features) == 0:
		return nil
	case at.Algorithm != t.settings.Algorithm:
		return differs("algorithm", at.Algorithm, t.settings.Algorithm)
	case len(features) > 0 && !sameNames(features, at.Features) && !sameNames(features, at.NamedFeatures):
		return differs("features", strings.Join(at.Features, ","), strings.Join(features, ","))
	case t.scope == scopeKey && at.Partitions != input.Partitions:
		return fmt.Errorf("topic %s has %d partitions instead of %d, so under --scope key the keys have moved away from their models: %s",
			input.Name, input.Partitions, at.Partitions, resetAdvice)
	}
	return nil
}

func sameNames(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// place makes at.Next cover just the task's partitions, with offsets that the input still holds.
func (t *task) place(ctx context.Context, at *schemas.Manifest, input wire.Topic) error {
	starts, err := t.client.Offsets(ctx, input.Name, wire.Earliest)
	if err != nil {
		return err
	}
	ends, err := t.client.Offsets(ctx, input.Name, wire.HighWatermark)
	if err != nil {
		return err
	}
	saved := maps.Clone(at.Next)
	if recreated(at.TopicID, input.ID) {
		if err := t.goOnDespite(at, 0, "topic %s was deleted and created again since the checkpoint", input.Name); err != nil {
			return err
		}
		saved = nil
	}
	at.TopicID, at.Next = input.ID, map[int32]int64{}
	for _, p := range t.scope.partitionsOf(t.id, input.Partitions) {
		next, known := saved[p]
		switch {
		case !known:
			next = starts[p]
		case next < starts[p]:
			err = t.goOnDespite(at, starts[p]-next, "offsets %d to %d of partition %d were removed before they were read, by retention or by hand", next, starts[p]-1, p)
			next = starts[p]
		case next > ends[p]:
			err = t.goOnDespite(at, 0, "partition %d ends at offset %d, before the checkpoint's %d: it was truncated or created again", p, ends[p], next)
			next = starts[p]
		}
		if err != nil {
			return err
		}
		at.Next[p] = next
	}
	return nil
}

// recreated compares topic ids, which old brokers do not have.
func recreated(was, is string) bool { return was != "" && is != "" && was != is }

// goOnDespite counts a loss of input if the settings say to skip it, and is an error otherwise.
func (t *task) goOnDespite(at *schemas.Manifest, skipped int64, format string, args ...any) error {
	loss := fmt.Sprintf(format, args...)
	if t.settings.LostInput != "skip" {
		return fmt.Errorf("%s: run once with --lost-input skip to keep the models and go on from the earliest record there is, or start afresh with `escalier state reset`", loss)
	}
	t.log.Warn("going on although input was lost", "loss", loss, "skipped", skipped)
	at.Gaps++
	at.Skipped += skipped
	return nil
}
