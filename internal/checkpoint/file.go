package checkpoint

import (
	"encoding/json"
	"fmt"

	"escalier/schemas"
)

// exported is a checkpoint as a line of an export file. It does not name the group, so that it can
// be imported into another.
type exported struct {
	Task     int32             `json:"task"`
	Manifest json.RawMessage   `json:"checkpoint"`
	Pieces   map[string][]byte `json:"pieces"`
}

// MarshalJSON exports a verified checkpoint.
func (c *Checkpoint) MarshalJSON() ([]byte, error) {
	out := exported{c.Location.Task, c.records[manifestName], map[string][]byte{}}
	for name, value := range c.records {
		if name != manifestName && value != nil {
			out.Pieces[name] = value
		}
	}
	return json.Marshal(out)
}

// UnmarshalJSON imports a checkpoint, which is then to be verified. Of its location it sets the task.
func (c *Checkpoint) UnmarshalJSON(data []byte) error {
	var in exported
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	if in.Pieces == nil {
		return fmt.Errorf("%w: it has no list of pieces", schemas.ErrDamagedCheckpoint)
	}
	in.Pieces[manifestName] = in.Manifest
	c.Location.Task, c.records = in.Task, in.Pieces
	return nil
}
