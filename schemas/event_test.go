package schemas

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/require"

	"escalier/clustering"
)

var noon = time.Date(2004, 3, 1, 12, 0, 0, 5000, time.UTC)

func sampleEvents() []Event {
	center := Values{"temperature": 21.5, "humidity": 40, "light": 3e-15, "a \"b\"": -1}
	return []Event{
		{ID: "a", Type: WindowClosed, Model: "readings", Window: 1, Time: &noon, Summary: &Summary{
			Records: 9, Rejected: 1, Readings: 8, Late: 3, Outliers: 2,
			Clusters: []Cluster{{ClusterID: 4, Center: center, Size: 8}}, Offsets: []OffsetRange{{2, 10, 19}}, Note: "why",
		}},
		{ID: "b", Type: WindowClosed, Model: "m", Window: 2, Summary: &Summary{Clusters: []Cluster{}, Offsets: []OffsetRange{}}},
		{ID: "c", Type: ClusterSplit, Model: "m", Window: 3, Cluster: &Cluster{4, center, center, 7}, Parents: []int64{4}, Children: []int64{5, 6}},
		{ID: "d", Type: SensorStrayed, Model: "m", Window: 4, Finding: &Finding{"<script>", center, 2.5, []string{"temperature"}}},
	}
}

func encodings(t testing.TB, event *Event) [][]byte {
	text, err := event.AppendJSON(nil)
	require.NoError(t, err)
	single, err := event.AppendAvro(nil, EventFraming)
	require.NoError(t, err)
	confluent, err := event.AppendAvro(nil, ConfluentFraming(7))
	require.NoError(t, err)
	return [][]byte{text, single, confluent}
}

func TestEventsSurviveEveryEncoding(t *testing.T) {
	for _, event := range sampleEvents() {
		for _, message := range encodings(t, &event) {
			decoded, err := DecodeEvent(message)
			require.NoError(t, err)
			require.Equal(t, event, decoded)
		}
	}
}

func TestEqualEventsAreEqualBytes(t *testing.T) {
	event := sampleEvents()[2]
	for range 20 {
		require.Equal(t, encodings(t, &event), encodings(t, &event))
	}
}

func TestEventJSONIsPlain(t *testing.T) {
	require.Equal(t,
		`{"id":"b","type":"window.closed","model":"m","window":2,"time":null,"records":0,"rejected":0,"readings":0,"late":0,"outliers":0,"clusters":[],"offsets":[]}`,
		string(encodings(t, &sampleEvents()[1])[0]))
}

func TestDecodeEventRefusesOtherMessages(t *testing.T) {
	avro := encodings(t, &sampleEvents()[0])[1]
	for _, message := range []string{"", "hello", `{"type":"cluster.appeared"}`, `{"temperature":3}`, string(avro[:20]), string(avro) + "x"} {
		_, err := DecodeEvent([]byte(message))
		require.ErrorContains(t, err, "not an escalier event", "%q", message)
	}
}

func FuzzDecodeEvent(f *testing.F) {
	for _, event := range sampleEvents() {
		for _, message := range encodings(f, &event) {
			f.Add(message)
		}
	}
	// A list of parents that claims a billion items.
	f.Add(append([]byte(slices.Clone(EventFraming)), 0, 0, 0, 0, 0, 0, 0, 0, 0, valueBranch, 0xFE, 0xFF, 0xFF, 0xFF, 0x07))
	f.Fuzz(func(t *testing.T, message []byte) {
		event, err := DecodeEvent(message)
		if err != nil {
			return
		}
		for _, again := range encodings(t, &event) {
			_, err := DecodeEvent(again)
			require.NoError(t, err)
		}
	})
}

func TestEventsAreAvro(t *testing.T) {
	for _, event := range sampleEvents() {
		native, rest, err := eventCodec.NativeFromSingle(encodings(t, &event)[1])
		require.NoError(t, err)
		require.Empty(t, rest)
		rewritten, err := eventCodec.SingleFromNative(nil, native)
		require.NoError(t, err)
		decoded, err := DecodeEvent(rewritten)
		require.NoError(t, err)
		require.Equal(t, event, decoded)
	}
}

func TestReadingsAreAvro(t *testing.T) {
	encoder := NewReadingEncoder([]string{"temperature", "light"})
	native, rest, err := readingCodec.NativeFromSingle(encoder.Append(nil, []byte("28"), noon.UnixMicro(), []float64{21.5, math.NaN()}))
	require.NoError(t, err)
	require.Empty(t, rest)
	require.Equal(t, record{
		"sensor": "28", "time": goavro.Union("long", noon.UnixMicro()),
		"values": record{"temperature": goavro.Union("double", 21.5), "light": nil},
	}, native)
}

func TestAssignmentsAreAvroAndJSON(t *testing.T) {
	assignment := Assignment{"m", 3, 1, 99, "28", NoTime, clustering.Assignment{Cluster: 5, Score: 1.5, Outlier: true}}
	native, rest, err := assignmentCodec.NativeFromSingle(assignment.AppendAvro(nil, AssignmentFraming))
	require.NoError(t, err)
	require.Empty(t, rest)
	require.Equal(t, record{
		"model": "m", "window": int64(3), "partition": int32(1), "offset": int64(99), "sensor": "28", "time": nil,
		"cluster_id": goavro.Union("long", int64(5)), "score": float32(1.5), "outlier": true,
	}, native)

	text, err := assignment.AppendJSON(nil)
	require.NoError(t, err)
	require.JSONEq(t, `{"model":"m","window":3,"partition":1,"offset":99,"sensor":"28","time":null,"cluster_id":5,"score":1.5,"outlier":true}`, string(text))
}

func BenchmarkEvent(b *testing.B) {
	event := sampleEvents()[0]
	for range 7 {
		event.Clusters = append(event.Clusters, event.Clusters[0])
	}
	var message []byte
	b.Run("avro", func(b *testing.B) {
		for b.Loop() {
			message, _ = event.AppendAvro(message[:0], EventFraming)
		}
	})
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			message, _ = event.AppendJSON(message[:0])
		}
	})
}
