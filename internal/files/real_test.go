package files

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/schemas"
)

func dataFile(t testing.TB, name string) string {
	folder := os.Getenv("ESCALIER_DATA")
	if folder == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	return filepath.Join(folder, name)
}

func TestPublishedFiles(t *testing.T) {
	for _, c := range []struct {
		name, settings string
		rows           int
		first          string
	}{
		{"AirQualityUCI.csv", "missing=-200", 9357, "1 |2004-03-10 18:00:00|[0.7578 11.9 2.6 150 113 166 1360 1046 1056 1692 1268 48.9 13.6]"},
		{"little_drisko_hobo.csv", "", 9169, "1 |2021-05-14 11:19:32|[1 20.138]"},
		{"pumpfuse_events.jsonl", "", 113, "1 sump-pump|2026-06-17 19:43:31.107843|[9.570364952 NaN NaN 870.8574829 10 11 122.56]"},
		{"powersupply.arff", "label=class", 29928, "1 ||[117.4 127]0"},
		{"occupancy_datatest.txt", "label=Occupancy", 2665, "1 |2015-02-02 14:19:00|[749.2 26.272 0.00476416302416414 585.2 23.7]1"},
		{"avro/data/weather.json", "", 5, "4 012650-99999|1949-03-24 20:00:00|[111]"},
		{"avro/data/weather.avro", "", 5, "4 012650-99999|1949-03-24 20:00:00|[111]"},
		{"avro/data/weather-deflate.avro", "", 5, "4 012650-99999|1949-03-24 20:00:00|[111]"},
		{"avro/data/weather-snappy.avro", "", 5, "4 012650-99999|1949-03-24 20:00:00|[111]"},
		{"avro/data/weather-zstd.avro", "", 5, "4 012650-99999|1949-03-24 20:00:00|[111]"},
	} {
		r, err := openWith(t, dataFile(t, "files/"+c.name), c.settings)
		require.NoError(t, err)
		lines, err := readAll(t, r)
		require.NoError(t, err)
		assert.Equal(t, c.rows, len(lines)-1, c.name)
		assert.Equal(t, c.first, lines[1], c.name)
	}
}

func TestIntelLog(t *testing.T) {
	r, err := openWith(t, dataFile(t, "intel/data.txt.gz"), "")
	require.NoError(t, err)
	defer r.Close()
	const lines = 2_308_651
	var readings, rowSum, noLight, backwards, last int64
	var b schemas.Batch
	for err = r.Next(&b); err == nil; err = r.Next(&b) {
		for i, time := range b.Times {
			readings, rowSum = readings+1, rowSum+b.Records[i].Offset
			if math.IsNaN(b.Values[4*i+1]) {
				noLight++
			}
			if time < last {
				backwards++
			}
			last = time
		}
	}
	require.ErrorIs(t, err, io.EOF)
	assert.Equal(t, []int64{lines, lines * (lines + 1) / 2, 92_970 + 373 + 1, 0}, []int64{readings, rowSum, noLight, backwards})
}

// BenchmarkIntelLog reads the unpacked log.
func BenchmarkIntelLog(b *testing.B) {
	packed, err := os.Open(dataFile(b, "intel/data.txt.gz"))
	require.NoError(b, err)
	defer packed.Close()
	unpacker, err := gzip.NewReader(packed)
	require.NoError(b, err)
	log, err := io.ReadAll(unpacker)
	require.NoError(b, err)
	path := write(b, string(log))
	for _, order := range []string{"file", "time"} {
		b.Run(order, func(b *testing.B) {
			rows := 0
			for b.Loop() {
				r, err := openWith(b, path, "order="+order)
				require.NoError(b, err)
				for batch := new(schemas.Batch); r.Next(batch) == nil; {
					rows += len(batch.Records)
				}
				require.NoError(b, r.Close())
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rows), "ns/row")
		})
	}
}
