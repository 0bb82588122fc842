package checkpoint

import (
	"bytes"
	"context"

	"escalier/internal/record"
)

// firstStride is how many offsets Load reads before it first looks whether it has everything.
const firstStride = 1024

// A Log is the partition that holds a checkpoint.
type Log struct {
	// Start and End bound the offsets to consider. No transaction of the task may span End.
	Start, End int64
	// Read visits the committed records from one offset up to another, in order.
	Read func(ctx context.Context, from, to int64, visit func(*record.Message)) error
}

// Load reads a checkpoint. It works back from the log's end in growing strides and stops as soon as
// the manifest's pieces are all there, so the time that it takes does not depend on the history
// before them. An absent or damaged checkpoint is read to the start.
func Load(ctx context.Context, location Location, log Log) (*Checkpoint, error) {
	c, prefix := New(location), []byte(location.prefix())
	for to, stride := log.End, int64(firstStride); to > log.Start; to, stride = to-stride, stride*2 {
		older := map[string][]byte{}
		err := log.Read(ctx, max(log.Start, to-stride), to, func(m *record.Message) {
			name, ours := bytes.CutPrefix(m.Key, prefix)
			if _, superseded := c.records[string(name)]; ours && !superseded {
				older[string(name)] = bytes.Clone(m.Value)
			}
		})
		if err != nil {
			return nil, err
		}
		for name, value := range older {
			if name != manifestName {
				value = unpackPiece(value)
			}
			c.add(name, value)
		}
		if _, err := c.Verify(); err == nil {
			break
		}
	}
	return c, nil
}
