package schemas

import "math"

// NoTime is the time of a reading that has none.
const NoTime int64 = math.MinInt64

// MaxFeatures is the most features that a reading may have.
const MaxFeatures = 1024

// MaxSensorLength is the longest sensor id or message key, in bytes.
const MaxSensorLength = 256

// A Record is one message of a topic or one data row of a file, after decoding.
type Record struct {
	Partition int32
	// Offset is the Kafka offset, or the file's data row counted from 1.
	Offset int64
	// Key is the message key. It names the model when there is one per key.
	Key []byte
	// Readings counts the readings that the record gave: none if it was rejected or filtered out.
	Readings int32
	// Rejection says why the record could not be read, or is nil.
	Rejection *Rejection
}

// A Rejection is the reason why a record gave no reading.
type Rejection struct {
	// Reason is one of a few fixed words, fit for a metric label.
	Reason string
	// Detail names the cause for a person.
	Detail string
}

func (r *Rejection) Error() string { return r.Detail }

// A Batch is a run of decoded records with their readings, which are stored by column and in the
// records' order. Byte slices may point into the source's buffer: copy what must outlive the batch.
type Batch struct {
	Records []Record
	// Sensors holds each reading's sensor id, empty if there is none.
	Sensors [][]byte
	// Times holds each reading's time in microseconds since the Unix epoch, or NoTime.
	Times []int64
	// Values holds a row of features per reading. A missing value is NaN; none is infinite, and
	// every row has at least one value.
	Values []float64
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{b.Records[:0], b.Sensors[:0], b.Times[:0], b.Values[:0]}
}
