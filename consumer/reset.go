package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/segmentio/kafka-go"

	"escalier/internal/checkpoint"
	"escalier/internal/wire"
	"escalier/schemas"
)

// Reset discards the models, and has the tasks start again where the setting from says or, with
// keepPosition, where they were. Cluster ids go on above all that were used.
func (s *State) Reset(ctx context.Context, keepPosition bool) error {
	past, err := s.survey(ctx)
	if err != nil {
		return err
	}
	start, err := s.client.Offsets(ctx, s.settings.InputTopic, wire.Place(s.settings.From))
	if err != nil {
		return err
	}
	for partition, offset := range past.next {
		if _, exists := start[partition]; exists && keepPosition {
			start[partition] = offset
		}
	}
	return s.replace(ctx, past, start, nil)
}

// Import replaces the checkpoints with exported ones, once it has verified them all. A task that the
// export lacks starts afresh at the earliest offsets.
func (s *State) Import(ctx context.Context, r io.Reader) error {
	imported, err := readExport(r)
	if err != nil {
		return err
	}
	past, err := s.survey(ctx)
	if err != nil {
		return err
	}
	start, err := s.client.Offsets(ctx, s.settings.InputTopic, wire.Earliest)
	if err != nil {
		return err
	}
	for task, r := range imported {
		for partition := range r.manifest.Next {
			if _, exists := start[partition]; !exists || task < 0 || int(task) >= len(start) {
				return fmt.Errorf("the export is of a topic with more partitions than the %d of %s", len(start), s.settings.InputTopic)
			}
		}
		if r.manifest.Scope != "" {
			s.scope = scope(r.manifest.Scope)
		}
		past.tasks = max(past.tasks, int(task)+1)
	}
	return s.replace(ctx, past, start, imported)
}

// A replacement is a task's new checkpoint.
type replacement struct {
	manifest schemas.Manifest
	units    checkpoint.Units
}

func readExport(r io.Reader) (map[int32]replacement, error) {
	imported := map[int32]replacement{}
	for lines := json.NewDecoder(r); ; {
		var c checkpoint.Checkpoint
		if err := lines.Decode(&c); errors.Is(err, io.EOF) && len(imported) > 0 {
			return imported, nil
		} else if err != nil {
			return nil, fmt.Errorf("not a whole export of checkpoints: %w", err)
		}
		manifest, err := c.Verify()
		if err != nil {
			return nil, fmt.Errorf("task %d of the export: %w", c.Location.Task, err)
		}
		units, _ := c.Open()
		imported[c.Location.Task] = replacement{*manifest, units}
	}
}

// history is what can be told of a deployment's past, even from damaged checkpoints.
type history struct {
	// tasks is above every task that has a checkpoint, and unusedID above every cluster id.
	tasks    int
	unusedID int64
	// next holds the offsets reached: the checkpoints', or where those are unreadable the group's.
	next map[int32]int64
}

func (s *State) survey(ctx context.Context) (h history, err error) {
	if h.next, err = s.client.GroupOffsets(ctx, s.settings.Group, s.settings.InputTopic); err != nil {
		return h, err
	}
	unaccounted, unreadable := maps.Clone(h.next), false
	err = s.Each(ctx, func(stored Stored) error {
		h.tasks = int(stored.Task) + 1
		if stored.Manifest == nil {
			unreadable = true
			return nil
		}
		h.unusedID = max(h.unusedID, stored.Manifest.NextClusterID)
		if stored.Manifest.Scope != "" {
			maps.Copy(h.next, stored.Manifest.Next)
		}
		for partition := range stored.Manifest.Next {
			delete(unaccounted, partition)
		}
		return nil
	})
	// With a manifest its counter is lost. The time in microseconds has grown faster than any counter,
	// and is still exact as a JSON number.
	if unreadable || len(unaccounted) > 0 {
		h.unusedID = max(h.unusedID, time.Now().UnixMicro())
	}
	return h, err
}

// replace rewrites every task's checkpoint, each in one transaction. A task without a replacement
// gets a blank manifest at start, which suits any scope, algorithm and features.
func (s *State) replace(ctx context.Context, past history, start map[int32]int64, replacements map[int32]replacement) error {
	input, err := s.client.Describe(ctx, s.settings.InputTopic)
	if err != nil {
		return err
	}
	tasks := max(past.tasks, s.scope.tasks(input.Partitions))
	if _, err := s.prepareTopic(ctx, s.checkpointSpec(tasks)); err != nil {
		return err
	}
	next := maps.Clone(start)
	for _, r := range replacements {
		if r.manifest.Scope != "" {
			maps.Copy(next, r.manifest.Next)
		}
	}
	if err := s.moveIdleGroup(ctx, next); err != nil {
		return err
	}
	for task := range int32(tasks) {
		r, given := replacements[task]
		if !given {
			r.manifest = schemas.Manifest{TopicID: input.ID, Partitions: input.Partitions, Next: start}
		}
		r.manifest.Saved = time.Now().UTC()
		r.manifest.FirstClusterID = max(r.manifest.FirstClusterID, past.unusedID, 1)
		r.manifest.NextClusterID = max(r.manifest.NextClusterID, r.manifest.FirstClusterID)
		if err := s.overwrite(ctx, task, r); err != nil {
			return fmt.Errorf("task %d is unchanged, so run the command again: %w", task, err)
		}
	}
	return nil
}

// moveIdleGroup sets the group's offsets, which Kafka lets an outsider do only while it has no member.
func (s *State) moveIdleGroup(ctx context.Context, next map[int32]int64) error {
	err := s.client.CommitOffsets(ctx, s.progress(next))
	if errors.Is(err, kafka.UnknownMemberId) || errors.Is(err, kafka.IllegalGeneration) || errors.Is(err, kafka.RebalanceInProgress) {
		return fmt.Errorf("group %s is running: stop it first (a killed member counts until its session times out)", s.settings.Group)
	}
	return err
}

func (s *State) overwrite(ctx context.Context, task int32, r replacement) error {
	transactor, old, err := s.seize(ctx, task)
	if err != nil {
		return err
	}
	out := newOutbox(1, func(p *parcel, s *seal) error { return p.deliver(ctx, transactor, s) })
	if _, err := old.Erase(out.add).Save(r.manifest, maps.All(r.units), out.add); err != nil {
		return err
	}
	out.send(&seal{})
	return out.wait()
}
