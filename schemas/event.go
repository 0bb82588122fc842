package schemas

import (
	"math"
	"net/url"
	"strconv"
	"time"
)

// The types of event.
const (
	WindowClosed       = "window.closed"
	ClusterAppeared    = "cluster.appeared"
	ClusterMoved       = "cluster.moved"
	ClusterSplit       = "cluster.split"
	ClusterMerged      = "cluster.merged"
	ClusterDisappeared = "cluster.disappeared"
	ClusterReturned    = "cluster.returned"
	SensorStrayed      = "sensor.strayed"
	SensorSilent       = "sensor.silent"
	SensorRecovered    = "sensor.recovered"
)

// An Event is something that a window showed. Exactly one of Cluster, Summary and Finding is set,
// for the types cluster.*, window.closed and sensor.* in turn.
type Event struct {
	// ID is equal for two events only if they say the same thing of the same input.
	ID   string `json:"id"`
	Type string `json:"type"`
	// Model names the topic, partition or key.
	Model string `json:"model"`
	// Window counts from 1 per model.
	Window int64 `json:"window"`
	// Time is the window's event time, nil if the readings have none.
	Time *time.Time `json:"time"`

	*Cluster
	// A split or merge removes its Parents from the live clusters and then adds its Children.
	Parents  []int64 `json:"parents,omitempty"`
	Children []int64 `json:"children,omitempty"`

	*Summary
	*Finding
}

// Values maps feature names to values in the sensors' own units. Missing ones are left out.
type Values map[string]float64

// NamedValues pairs features with values, leaving out those that are not finite.
func NamedValues(features []string, values []float64) Values {
	named := make(Values, len(values))
	for i, value := range values {
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			named[features[i]] = value
		}
	}
	return named
}

// A Cluster is a cluster as of one window.
type Cluster struct {
	ClusterID int64  `json:"cluster_id"`
	Center    Values `json:"center"`
	// Spread holds standard deviations. A Summary leaves it out.
	Spread Values `json:"spread,omitempty"`
	// Size counts the window's readings in the cluster.
	Size int64 `json:"size"`
}

// A Summary accounts for a window's input and lists every live cluster.
type Summary struct {
	// Every input record is counted in one window, in Records or in Rejected.
	Records  int64 `json:"records"`
	Rejected int64 `json:"rejected"`
	// Readings counts what the records gave: a record may hold several readings, part of one, or none.
	Readings int64 `json:"readings"`
	// Late counts the readings of a time window that belong to another time.
	Late     int64         `json:"late"`
	Outliers int64         `json:"outliers"`
	Clusters []Cluster     `json:"clusters"`
	Offsets  []OffsetRange `json:"offsets"`
	// Note says why there is no cluster, or what else the model has to report.
	Note string `json:"note,omitempty"`
}

// An OffsetRange bounds a window's records in one partition, both ends included.
type OffsetRange struct {
	Partition int32 `json:"partition"`
	First     int64 `json:"first"`
	Last      int64 `json:"last"`
}

// A Finding is about one sensor.
type Finding struct {
	Sensor string `json:"sensor"`
	// Reading is the one that raised the event, or a silent sensor's last.
	Reading Values `json:"reading"`
	// Score is above 1 for a reading outside the fleet's range or the sensor's usual clusters.
	Score float64 `json:"score"`
	// Features names those to blame, worst first.
	Features []string `json:"features"`
}

// TimeOf converts microseconds since the Unix epoch to UTC. It gives nil for NoTime and for a
// year that RFC 3339 cannot write.
func TimeOf(micros int64) *time.Time {
	moment := time.UnixMicro(micros).UTC()
	if micros == NoTime || moment.Year() < 0 || moment.Year() > 9999 {
		return nil
	}
	return &moment
}

// The content types of events and assignments.
const (
	AvroContentType = "application/avro"
	JSONContentType = "application/json"
)

// A Header is a Kafka record header.
type Header struct{ Key, Value string }

// CloudEventsHeaders returns the event's attributes in the binary mode of the CloudEvents Kafka binding.
func (e *Event) CloudEventsHeaders(contentType string) []Header {
	headers := []Header{
		{"content-type", contentType},
		{"ce_specversion", "1.0"},
		{"ce_id", e.ID},
		{"ce_source", "/escalier/" + url.PathEscape(e.Model)},
		{"ce_type", e.Type},
	}
	if e.Time != nil {
		headers = append(headers, Header{"ce_time", e.Time.Format(time.RFC3339Nano)})
	}
	if subject := e.Subject(); subject != "" {
		headers = append(headers, Header{"ce_subject", subject})
	}
	return headers
}

// Subject is "cluster/ID" or "sensor/ID", escaped as in a URL, and empty for window.closed.
func (e *Event) Subject() string {
	switch {
	case e.Cluster != nil:
		return "cluster/" + strconv.FormatInt(e.ClusterID, 10)
	case e.Finding != nil:
		return "sensor/" + url.PathEscape(e.Sensor)
	}
	return ""
}
