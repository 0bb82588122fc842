package replay

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"escalier/config"
	"escalier/internal/kafkatest"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A repeater gives one batch several times, then calls atEnd.
type repeater struct {
	batch schemas.Batch
	times int
	atEnd func()
}

var features = []string{"humidity", "light", "temperature", "voltage"}

func (*repeater) Features() []string { return features }
func (*repeater) Text(int) []byte    { return []byte("2004-04-05 11:02:32 65535") }

func (r *repeater) Next(b *schemas.Batch) error {
	if r.times--; r.times >= 0 {
		*b = r.batch
		return nil
	}
	if r.atEnd != nil {
		r.atEnd()
	}
	return io.EOF
}

// fleet has readings from 54 sensors, a second apart.
func fleet(readings int) (b schemas.Batch) {
	for i := range readings {
		b.Records = append(b.Records, schemas.Record{Readings: 1})
		b.Sensors, b.Times = append(b.Sensors, []byte(strconv.Itoa(i%54))), append(b.Times, 1e15+int64(i)*1e6)
		b.Values = append(b.Values, 37, 45, float64(i), 2.7)
	}
	return b
}

func dial(t testing.TB, options ...kfake.Opt) *wire.Client {
	client, err := wire.Dial(t.Context(), config.Bus{Brokers: kafkatest.Embedded(t, options...).ListenAddrs()})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestPartitionsMergeBackIntoTheSourcesOrder(t *testing.T) {
	client, batch := dial(t), fleet(5000)
	batch.Records = append(batch.Records, schemas.Record{Rejection: &schemas.Rejection{}})
	source := &repeater{batch: batch, times: 1}
	totals, err := Publish(t.Context(), client, "readings", source, config.Replay{Partitions: 4})
	require.NoError(t, err)
	assert.Equal(t, Totals{5000, 1}, totals)

	rows, encoder := map[string]int{string(source.Text(0)): 5000}, schemas.NewReadingEncoder(features)
	for i, sensor := range batch.Sensors {
		rows[string(encoder.Append(nil, sensor, batch.Times[i], batch.Values[4*i:]))] = i
	}
	type arrival struct {
		timestamp int64
		row       int
	}
	var merged []arrival
	for partition := range int32(4) {
		require.NoError(t, client.ReadToEnd(t.Context(), "readings", partition, func(m *record.Message) {
			row, ok := rows[string(m.Value)]
			require.True(t, ok)
			if delete(rows, string(m.Value)); row < 5000 {
				require.Equal(t, batch.Sensors[row], m.Key)
				require.Equal(t, wire.Partition(m.Key, 4), partition)
			}
			merged = append(merged, arrival{m.Timestamp, row})
		}))
	}
	assert.Empty(t, rows)
	slices.SortStableFunc(merged, func(a, b arrival) int { return cmp.Compare(a.timestamp, b.timestamp) })
	for place, message := range merged {
		require.InDelta(t, message.row, place, runLength)
	}
}

func TestReadingsDoNotWaitForASilentSource(t *testing.T) {
	client := dial(t)
	source := &repeater{batch: fleet(3), times: 1, atEnd: func() {
		assert.Eventually(t, func() bool {
			ends, _ := client.Offsets(t.Context(), "readings", wire.HighWatermark)
			return ends[0] == 3
		}, time.Minute, 10*time.Millisecond)
	}}
	_, err := Publish(t.Context(), client, "readings", source, config.Replay{Partitions: 1})
	require.NoError(t, err)
}

func TestSpeed(t *testing.T) {
	began := time.Now()
	_, err := Publish(t.Context(), dial(t), "readings", &repeater{batch: fleet(21), times: 1}, config.Replay{Partitions: 1, Speed: 100})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, time.Since(began), 200*time.Millisecond-minPause)
}

func TestPacerSkipsBadClocks(t *testing.T) {
	now, p := time.Now(), pacer{speed: 3600}
	_, err := p.due(schemas.NoTime, now)
	require.ErrorContains(t, err, "needs readings with times")

	const hour, year2004 = 3600e6, 1078e12
	for _, step := range []struct {
		micros int64
		after  time.Duration
	}{{0, 0}, {year2004, 0}, {year2004 + hour, time.Second}, {year2004, time.Second}, {schemas.NoTime, time.Second}, {year2004 + 3*hour, 3 * time.Second}} {
		due, err := p.due(step.micros, now)
		require.NoError(t, err)
		assert.Equal(t, step.after, due.Sub(now))
	}
}

// BenchmarkPublish includes the embedded broker's work.
func BenchmarkPublish(b *testing.B) {
	client, batch := dial(b, kfake.BlackholeProduce()), fleet(1000)
	for b.Loop() {
		_, err := Publish(b.Context(), client, "readings", &repeater{batch: batch, times: 200}, config.Replay{Partitions: 4})
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N)*0.2/b.Elapsed().Seconds(), "Mrecords/s")
}
