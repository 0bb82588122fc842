package pipeline

import (
	"time"

	"escalier/clustering"
	"escalier/internal/sensors"
)

// Options describe a Pipeline.
type Options struct {
	// Name is the model's name. With PerKey, that model only counts the records that no key takes.
	Name     string
	Features []string
	// NewModel makes an empty model whose cluster ids start at firstID.
	NewModel func(firstID clustering.ClusterID) (*clustering.Model, error)
	// FirstClusterID is the least id that a new cluster gets, also after Restore.
	FirstClusterID int64
	// Fingerprint stands for the settings in event ids.
	Fingerprint string

	Windows Windows
	Sensors sensors.Options

	// PerKey keeps a model per record key, up to MaxKeys, each until it has been idle for KeyExpiry
	// of event time (0: for ever).
	PerKey    bool
	MaxKeys   int
	KeyExpiry time.Duration
}

// Windows says where windows end: by event time if Length is set, otherwise by Count.
type Windows struct {
	// Count is the records in a window; the most, if Length is set; the first size, if Auto is.
	Count int
	// Auto shortens count windows while the stream changes and lengthens them while it does not.
	Auto bool
	// Length is the event time that a window spans, and Lateness how much longer it stays open.
	Length, Lateness time.Duration
	// Overlap is the number of steps in a sliding window; 0 and 1 mean that windows do not overlap.
	Overlap int
	// MaxWait is how long Tick lets a window wait for records (0: for ever).
	MaxWait time.Duration
	// Join merges a sensor's readings that lie within this span and share no feature. If it is 0,
	// they are joined only for as long as none has come with several values.
	Join time.Duration
}

func (w *Windows) steps() int { return max(w.Overlap, 1) }

// step is the event time between the ends of two time windows, in microseconds.
func (w *Windows) step() int64 { return w.Length.Microseconds() / int64(w.steps()) }
