package schemas

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/segmentio/encoding/json"

	"escalier/clustering"
)

// An Assignment is a message of the assignments topic: the cluster of one reading.
type Assignment struct {
	Model     string
	Window    int64
	Partition int32
	Offset    int64
	Sensor    string
	// Time is in microseconds since the Unix epoch, or NoTime.
	Time int64
	clustering.Assignment
}

// AppendAvro adds the assignment to dst in AssignmentSchema.
func (a *Assignment) AppendAvro(dst []byte, framing Framing) []byte {
	dst = appendText(append(dst, framing...), a.Model)
	dst = binary.AppendVarint(dst, a.Window)
	dst = binary.AppendVarint(dst, int64(a.Partition))
	dst = binary.AppendVarint(dst, a.Offset)
	dst = appendText(dst, a.Sensor)
	dst = appendOptionalLong(dst, a.Time, NoTime)
	dst = appendOptionalLong(dst, int64(a.Cluster), int64(clustering.NoCluster))
	dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(a.Score))
	if a.Outlier {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendJSON adds the assignment to dst as one line of JSON, with the fields of AssignmentSchema.
func (a *Assignment) AppendJSON(dst []byte) ([]byte, error) {
	var cluster *clustering.ClusterID
	if a.Cluster != clustering.NoCluster {
		cluster = &a.Cluster
	}
	return json.Append(dst, &struct {
		Model     string                `json:"model"`
		Window    int64                 `json:"window"`
		Partition int32                 `json:"partition"`
		Offset    int64                 `json:"offset"`
		Sensor    string                `json:"sensor"`
		Time      *time.Time            `json:"time"`
		Cluster   *clustering.ClusterID `json:"cluster_id"`
		Score     float32               `json:"score"`
		Outlier   bool                  `json:"outlier"`
	}{a.Model, a.Window, a.Partition, a.Offset, a.Sensor, TimeOf(a.Time), cluster, min(a.Score, math.MaxFloat32), a.Outlier}, 0)
}
