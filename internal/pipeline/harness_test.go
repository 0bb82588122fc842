package pipeline_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
	"escalier/schemas"
)

var epoch = time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)

type settings = map[string]string

// A rig feeds a pipeline of two features one record at a time, and keeps its events and checkpoint.
type rig struct {
	*pipeline.Pipeline
	t       *testing.T
	options pipeline.Options
	random  *rand.Rand
	wall    time.Time
	offset  int64
	events  []schemas.Event
	values  []float64
	stored  map[string]pipeline.Parts
}

func optionsFor(t testing.TB, values settings, features []string) pipeline.Options {
	t.Helper()
	loaded, err := config.New(values)
	require.NoError(t, err)
	options, err := setup.Pipeline(loaded, features, "topic")
	require.NoError(t, err)
	return options
}

func newRig(t *testing.T, values settings) *rig {
	t.Helper()
	r := &rig{t: t, random: rand.New(rand.NewPCG(1, 2)), wall: epoch.AddDate(1, 0, 0), stored: map[string]pipeline.Parts{}}
	r.options = optionsFor(t, values, []string{"x", "y"})
	r.start()
	return r
}

func (r *rig) start() {
	var err error
	r.Pipeline, err = pipeline.New(r.options, func(c *pipeline.Closed) error {
		r.events, r.values = append(r.events, c.Events...), append(r.values, c.Values...)
		return nil
	})
	require.NoError(r.t, err)
}

// commit stores the changes, and returns the names of the units.
func (r *rig) commit() (changed []string) {
	for unit, parts := range r.Changes() {
		changed = append(changed, unit)
		if r.stored[unit] = parts; parts == nil {
			delete(r.stored, unit)
		}
	}
	return changed
}

func (r *rig) restart() {
	r.commit()
	r.start()
	require.NoError(r.t, r.Restore(maps.Clone(r.stored)))
}

// add returns the record as the pipeline left it.
func (r *rig) add(batch schemas.Batch) schemas.Record {
	batch.Records[0].Offset = r.offset
	r.offset++
	require.NoError(r.t, r.Add(&batch, r.wall))
	return batch.Records[0]
}

// send adds one reading, keyed by its sensor.
func (r *rig) send(sensor string, at time.Time, x, y float64) schemas.Record {
	return r.add(schemas.Batch{
		Records: []schemas.Record{{Key: []byte(sensor), Readings: 1}},
		Sensors: [][]byte{[]byte(sensor)}, Times: []int64{at.UnixMicro()}, Values: []float64{x, y},
	})
}

func (r *rig) reject() {
	r.add(schemas.Batch{Records: []schemas.Record{{Rejection: &schemas.Rejection{Reason: "format"}}}})
}

// rounds sends a reading a second from each of n sensors, which lie in three blobs by their number.
// change may alter a reading, or drop it by returning false.
func (r *rig) rounds(from, to, n int, change func(sensor int, at *time.Time, x, y *float64) bool) {
	for second := from; second < to; second++ {
		for sensor := range n {
			at := epoch.Add(time.Duration(second) * time.Second)
			x, y := blobs[sensor%3][0]+r.random.NormFloat64(), blobs[sensor%3][1]+r.random.NormFloat64()
			if change == nil || change(sensor, &at, &x, &y) {
				r.send(strconv.Itoa(sensor), at, x, y)
			}
		}
	}
}

var blobs = [3][2]float64{{10, 10}, {30, 10}, {20, 30}}

func (r *rig) ofType(eventType string) []schemas.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e schemas.Event) bool { return e.Type != eventType })
}

// column returns one number from each window.closed.
func (r *rig) column(pick func(*schemas.Summary) int64) (column []int64) {
	for _, event := range r.ofType(schemas.WindowClosed) {
		column = append(column, pick(event.Summary))
	}
	return column
}

func records(s *schemas.Summary) int64  { return s.Records }
func rejected(s *schemas.Summary) int64 { return s.Rejected }
func readings(s *schemas.Summary) int64 { return s.Readings }
func late(s *schemas.Summary) int64     { return s.Late }

// findings lists the sensor events as "TYPE SENSOR".
func (r *rig) findings() (findings []string) {
	for _, event := range r.events {
		if event.Finding != nil {
			findings = append(findings, event.Type+" "+event.Sensor)
		}
	}
	return findings
}

func (r *rig) flush() { require.NoError(r.t, r.Flush()) }

func (r *rig) wait(d time.Duration) {
	r.wall = r.wall.Add(d)
	require.NoError(r.t, r.Tick(r.wall))
}
