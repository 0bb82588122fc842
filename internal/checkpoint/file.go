package checkpoint

import "encoding/json"

// exported is a checkpoint as a line of an export file. It does not name the group, so that it can
// be imported into another.
type exported struct {
	Task     int32             `json:"task"`
	Manifest json.RawMessage   `json:"checkpoint"`
	Pieces   map[string][]byte `json:"pieces"`
}

// MarshalJSON exports a verified checkpoint.
func (c *Checkpoint) MarshalJSON() ([]byte, error) {
	out := exported{c.Location.Task, c.records[manifestName].value, map[string][]byte{}}
	for name, e := range c.records {
		if name != manifestName && e.value != nil {
			out.Pieces[name] = e.value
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
	*c = *New(Location{Task: in.Task})
	c.add(manifestName, in.Manifest)
	for name, value := range in.Pieces {
		if name != manifestName {
			c.add(name, value)
		}
	}
	return nil
}
