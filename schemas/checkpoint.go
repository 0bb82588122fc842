package schemas

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// CheckpointFormat is the newest version of the checkpoint format that this program reads, and the
// one that it writes.
const CheckpointFormat = 1

// The reasons why a checkpoint cannot be read.
var (
	ErrDamagedCheckpoint = errors.New("the checkpoint is damaged")
	ErrNewerCheckpoint   = errors.New("the checkpoint is from a newer escalier")
)

// A Manifest heads a task's checkpoint. It says where the task stands in the input and vouches for
// the pieces that hold its models.
type Manifest struct {
	Saved time.Time `json:"saved"`

	// Scope, Algorithm and Features are what the models were made with. A task that has no model yet
	// has no Features.
	Scope     string   `json:"scope"`
	Algorithm string   `json:"algorithm"`
	Features  []string `json:"features"`
	// NamedFeatures is how the settings spelt the features, if they named them.
	NamedFeatures []string `json:"named_features,omitempty"`

	// TopicID is Kafka's id of the input topic, empty on brokers that have none.
	TopicID string `json:"topic_id"`
	// Partitions is the input's partition count when the task began.
	Partitions int `json:"partitions"`
	// Next holds the offset to read next from each of the task's partitions.
	Next map[int32]int64 `json:"next_offsets"`

	// FirstClusterID is the least id that the task may give out; it rises at a reset or an import.
	// NextClusterID is above every id that it has given out.
	FirstClusterID int64 `json:"first_cluster_id"`
	NextClusterID  int64 `json:"next_cluster_id"`

	// Records counts the input records so far, of which Rejected became dead letters. Streak counts
	// the latest records among which nearly all were rejected.
	Records  int64 `json:"records"`
	Rejected int64 `json:"rejected"`
	Streak   int64 `json:"rejection_streak"`
	// Gaps counts the times that the task was told to go on although input was lost, and Skipped the
	// offsets that were lost, where that is known.
	Gaps    int64 `json:"gaps"`
	Skipped int64 `json:"skipped_offsets"`

	// Pieces counts the checkpoint's pieces, and Digest is the sum of their hashes.
	Pieces int    `json:"pieces"`
	Digest uint64 `json:"digest,string"`
}

// manifestEnvelope is the part of the encoding that no later format may change.
type manifestEnvelope struct {
	Format   int             `json:"format"`
	Checksum uint32          `json:"crc32"`
	Manifest json.RawMessage `json:"manifest"`
}

// EncodeManifest returns m as one line of JSON, with the format's version and a checksum.
func EncodeManifest(m *Manifest) ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(manifestEnvelope{CheckpointFormat, crc32.ChecksumIEEE(body), body})
}

// DecodeManifest undoes EncodeManifest. Its error is ErrDamagedCheckpoint or ErrNewerCheckpoint.
func DecodeManifest(data []byte) (*Manifest, error) {
	var envelope manifestEnvelope
	if err := json.Unmarshal(data, &envelope); err != nil || envelope.Format < 1 {
		return nil, fmt.Errorf("%w: its manifest cannot be read", ErrDamagedCheckpoint)
	}
	if envelope.Format > CheckpointFormat {
		return nil, fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewerCheckpoint, envelope.Format, CheckpointFormat)
	}
	var m Manifest
	if crc32.ChecksumIEEE(envelope.Manifest) != envelope.Checksum || json.Unmarshal(envelope.Manifest, &m) != nil {
		return nil, fmt.Errorf("%w: its manifest fails its checksum", ErrDamagedCheckpoint)
	}
	return &m, nil
}
