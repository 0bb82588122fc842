package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"escalier/config"
	"escalier/internal/checkpoint"
	"escalier/internal/pipeline"
	"escalier/internal/wire"
	"escalier/schemas"
)

// State gives access to a deployment's checkpoints. Reading them does not disturb the service.
// Changing them is refused while it runs.
type State struct{ deployment }

// OpenState connects to the bus.
func OpenState(ctx context.Context, settings *config.Settings) (*State, error) {
	client, err := wire.Dial(ctx, settings.Bus)
	if err != nil {
		return nil, err
	}
	s := &State{newDeployment(settings, slog.Default())}
	s.client = client
	return s, nil
}

// Close disconnects.
func (s *State) Close() { s.client.Close() }

// A Stored is one task's checkpoint.
type Stored struct {
	Task  int32
	Bytes int
	// Manifest is nil if it cannot be read. Err says why the checkpoint cannot be used, if it cannot.
	Manifest *schemas.Manifest
	Err      error

	checkpoint *checkpoint.Checkpoint
}

// Each visits the checkpoint of every task that has one.
func (s *State) Each(ctx context.Context, visit func(Stored) error) error {
	topic, err := s.client.Describe(ctx, s.settings.CheckpointTopic)
	if err != nil && !errors.Is(err, wire.ErrNoTopic) {
		return err
	}
	for task := range int32(topic.Partitions) {
		c, err := s.peek(ctx, task)
		if err != nil {
			return err
		}
		if c.Size() == 0 {
			continue
		}
		stored := Stored{Task: task, Bytes: c.Size(), checkpoint: c}
		stored.Manifest, _ = c.Manifest() // Verify meets the same error
		_, stored.Err = c.Verify()
		if err := visit(stored); err != nil {
			return err
		}
	}
	return nil
}

// Models describes a checkpoint's models by name. It uses the checkpoint up.
func (s *State) Models(stored Stored) (map[string]pipeline.ModelState, error) {
	if stored.Err != nil || len(stored.Manifest.Features) == 0 {
		return nil, advise(stored.Err)
	}
	settings := *s.settings
	settings.Scope, settings.Algorithm = stored.Manifest.Scope, stored.Manifest.Algorithm
	d := newDeployment(&settings, s.log)
	units, _ := stored.checkpoint.Open()
	p, err := d.newPipeline(stored.Task, stored.Manifest, units, nil)
	if err != nil {
		return nil, err
	}
	models := map[string]pipeline.ModelState{}
	for _, name := range p.Models() {
		models[name], _ = p.Describe(name)
	}
	return models, nil
}

// Export writes the checkpoint as a line of JSON. It refuses one that is damaged.
func (s Stored) Export(w io.Writer) error {
	if s.Err != nil {
		return fmt.Errorf("task %d: %w", s.Task, s.Err)
	}
	return json.NewEncoder(w).Encode(s.checkpoint)
}
