package decode_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/pipeline"
	"escalier/internal/record"
	"escalier/internal/setup"
	"escalier/schemas"
)

var labFeatures = []string{"humidity", "light", "temperature", "voltage"}

const labSchema = `{"type":"record","name":"Lab","fields":[{"name":"sensor","type":"string"},
	{"name":"time","type":{"type":"long","logicalType":"timestamp-micros"}},
	{"name":"humidity","type":["null","double"]},{"name":"light","type":"double"},
	{"name":"temperature","type":"double"},{"name":"voltage","type":"double"}]}`

// A producer writes a reading of the lab in one format.
type producer struct {
	name  string
	input config.Input
	write func(sensor string, at time.Time, v []float64) []byte
}

func producers(t testing.TB) []producer {
	codec, err := goavro.NewCodec(labSchema)
	require.NoError(t, err)
	own := schemas.NewReadingEncoder(labFeatures)
	return []producer{
		{"avro-own", config.Input{}, func(sensor string, at time.Time, v []float64) []byte {
			return own.Append(nil, []byte(sensor), at.UnixMicro(), v)
		}},
		{"avro-other", config.Input{Schema: schemaFile(t, labSchema)}, func(sensor string, at time.Time, v []float64) []byte {
			data, err := codec.BinaryFromNative(nil, map[string]any{
				"sensor": sensor, "time": at, "humidity": goavro.Union("double", v[0]), "light": v[1], "temperature": v[2], "voltage": v[3],
			})
			require.NoError(t, err)
			return data
		}},
		{"json", config.Input{}, func(sensor string, at time.Time, v []float64) []byte {
			return fmt.Appendf(nil, `{"sensor":%q,"time":%q,"humidity":%v,"light":%v,"temperature":%v,"voltage":%v}`,
				sensor, at.Format(time.RFC3339Nano), v[0], v[1], v[2], v[3])
		}},
		{"telegraf", config.Input{Readings: "fields"}, func(sensor string, at time.Time, v []float64) []byte {
			return fmt.Appendf(nil, `{"fields":{"humidity":%v,"light":%v,"temperature":%v,"voltage":%v},"name":"lab","tags":{"host":%q},"timestamp":%d}`,
				v[0], v[1], v[2], v[3], sensor, at.UnixMilli())
		}},
		{"connect", config.Input{Readings: "payload", ID: "sensor", Time: "time"}, func(sensor string, at time.Time, v []float64) []byte {
			return fmt.Appendf(nil, `{"schema":{"type":"struct","fields":[{"type":"string","optional":false,"field":"sensor"},`+
				`{"type":"int64","optional":false,"name":"org.apache.kafka.connect.data.Timestamp","version":1,"field":"time"},`+
				`{"type":"double","optional":true,"field":"humidity"},{"type":"double","optional":true,"field":"light"},`+
				`{"type":"double","optional":true,"field":"temperature"},{"type":"double","optional":true,"field":"voltage"}],"optional":false},`+
				`"payload":{"sensor":%q,"time":%d,"humidity":%v,"light":%v,"temperature":%v,"voltage":%v}}`, sensor, at.UnixMilli(), v[0], v[1], v[2], v[3])
		}},
		{"senml", config.Input{}, func(sensor string, at time.Time, v []float64) []byte {
			return fmt.Appendf(nil, `[{"bn":"%s/","bt":%.3f,"n":"humidity","v":%v},{"n":"light","v":%v},{"n":"temperature","v":%v},{"n":"voltage","v":%v}]`,
				sensor, float64(at.UnixMilli())/1e3, v[0], v[1], v[2], v[3])
		}},
		{"line-protocol", config.Input{}, func(sensor string, at time.Time, v []float64) []byte {
			return fmt.Appendf(nil, "lab,sensor=%s humidity=%v,light=%v,temperature=%v,voltage=%v %d\n", sensor, v[0], v[1], v[2], v[3], at.UnixNano())
		}},
	}
}

func schemaFile(t testing.TB, schema string) string {
	path := filepath.Join(t.TempDir(), "schema.avsc")
	require.NoError(t, os.WriteFile(path, []byte(schema), 0o600))
	return path
}

// labMessages returns the same readings whatever the producer.
func labMessages(p producer, count int) []record.Message {
	random := rand.New(rand.NewPCG(1, 2))
	value := func(low, high, perUnit float64) float64 {
		return math.Round((low+(high-low)*random.Float64())*perUnit) / perUnit
	}
	messages := make([]record.Message, count)
	for i := range messages {
		values := []float64{value(20, 60, 1e4), value(0, 1800, 1e2), value(-5, 30, 1e4), value(2, 3, 1e5)}
		at := time.UnixMilli(1_700_000_000_000 + 573*int64(i)).UTC()
		messages[i] = record.Message{Offset: int64(i), Value: p.write(fmt.Sprint(1+random.IntN(54)), at, values)}
	}
	return messages
}

func TestEveryFormatGivesTheSameBatch(t *testing.T) {
	var first schemas.Batch
	for i, p := range producers(t) {
		features, batch := decodeAll(t, p.input, labMessages(p, 200))
		if i == 0 {
			first = batch
			require.Len(t, batch.Times, 200)
		}
		assert.Equal(t, labFeatures, features, p.name)
		assert.Equal(t, first, batch, p.name)
	}
}

func TestAvroAndJSONNeedNoAllocationPerRecord(t *testing.T) {
	for _, p := range producers(t)[:4] {
		decoder, messages := open(t, p.input).Decoder(labFeatures), labMessages(p, 500)
		var batch schemas.Batch
		allocations := testing.AllocsPerRun(5, func() {
			batch.Reset()
			for i := range messages {
				_ = decoder.Append(t.Context(), &batch, &messages[i])
			}
		})
		require.Len(t, batch.Times, len(messages))
		assert.Less(t, allocations, 2.0, p.name)
	}
}

// BenchmarkFormats times a message of each format alone, and through windows and clustering.
func BenchmarkFormats(b *testing.B) {
	settings, err := config.New(nil)
	require.NoError(b, err)
	for _, p := range producers(b) {
		all := labMessages(p, 50_000)
		b.Run(p.name+"/decode", func(b *testing.B) {
			decodeInBatches(b, p, all, func(*schemas.Batch) error { return nil })
		})
		b.Run(p.name+"/cluster", func(b *testing.B) {
			options, err := setup.Pipeline(settings, labFeatures, "lab")
			require.NoError(b, err)
			windows, err := pipeline.New(options, func(*pipeline.Closed) error { return nil })
			require.NoError(b, err)
			decodeInBatches(b, p, all, func(batch *schemas.Batch) error { return windows.Add(batch, time.Time{}) })
		})
	}
}

func decodeInBatches(b *testing.B, p producer, all []record.Message, use func(*schemas.Batch) error) {
	decoder, ctx := open(b, p.input).Decoder(labFeatures), b.Context()
	var batch schemas.Batch
	for i := 0; b.Loop(); i++ {
		if err := decoder.Append(ctx, &batch, &all[i%len(all)]); err != nil {
			b.Fatal(err)
		}
		if len(batch.Records) == 500 {
			require.Equal(b, 500, len(batch.Times))
			require.NoError(b, use(&batch))
			batch.Reset()
		}
	}
}
