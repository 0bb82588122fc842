package pipeline_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/schemas"
)

// eachWindow runs a test with small and large windows, on a fleet of 30 that has settled in.
func eachWindow(t *testing.T, test func(t *testing.T, r *rig)) {
	for _, window := range []string{"60", "1000"} {
		t.Run(window, func(t *testing.T) {
			r := newRig(t, settings{"window": window})
			r.rounds(0, 400, 30, nil)
			test(t, r)
		})
	}
}

func TestALastingFaultStraysOnceAndRecoversWhenItEnds(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		r.rounds(400, 2500, 30, func(sensor int, _ *time.Time, _, y *float64) bool {
			if sensor == 7 {
				*y += 100
			}
			return true
		})
		require.Equal(t, []string{"sensor.strayed 7"}, r.findings())
		strayed := r.ofType(schemas.SensorStrayed)[0]
		require.Equal(t, []string{"y"}, strayed.Features)
		require.Greater(t, strayed.Score, 1.0)
		require.InDelta(t, 110, strayed.Reading["y"], 5)

		r.rounds(2500, 2600, 30, nil)
		require.Equal(t, []string{"sensor.strayed 7", "sensor.recovered 7"}, r.findings())
	})
}

func TestASensorThatJoinsAnotherClusterStrays(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		r.rounds(400, 1000, 30, func(sensor int, _ *time.Time, x, _ *float64) bool {
			if sensor == 3 {
				*x += blobs[1][0] - blobs[0][0]
			}
			return true
		})
		require.Equal(t, []string{"sensor.strayed 3"}, r.findings())
		require.Equal(t, []string{"x"}, r.ofType(schemas.SensorStrayed)[0].Features)
	})
}

func TestAClusterThatMovesAsAWholeBlamesNoSensor(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		r.rounds(400, 1000, 30, func(sensor int, _ *time.Time, _, y *float64) bool {
			if sensor%3 == 0 {
				*y += 20
			}
			return true
		})
		require.Empty(t, r.findings())
	})
}

func TestNoiseBlamesNoSensor(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		r.rounds(400, 3000, 30, func(_ int, _ *time.Time, x, y *float64) bool {
			if r.random.IntN(10) == 0 {
				*x, *y = 40*r.random.Float64(), 40*r.random.Float64()
			}
			return true
		})
		require.Empty(t, r.findings())
	})
}

func TestSilence(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		r.rounds(400, 600, 30, func(sensor int, _ *time.Time, _, _ *float64) bool { return sensor != 4 })
		require.Equal(t, []string{"sensor.silent 4"}, r.findings())

		// An outage of the whole stream is no sensor's silence.
		r.rounds(90_000, 90_100, 30, nil)
		require.Equal(t, []string{"sensor.silent 4", "sensor.recovered 4"}, r.findings())
	})
}

func TestSensorStateIsBounded(t *testing.T) {
	r := newRig(t, settings{"window": "100", "max-sensors": "200"})
	for i := range 5000 {
		r.send("steady", epoch, 10, 10)
		r.send(strconv.Itoa(i), epoch, 10, 10)
	}
	r.restart()
	require.InDelta(t, 175, r.Census().Sensors, 25)
	_, kept := r.Sensor("topic", "steady")
	require.True(t, kept)
	require.Less(t, len(r.stored["model/"]["sensors"]), 300*200)
}

func TestWhatTheFleetDoesEveryDayIsReportedOnlyOnce(t *testing.T) {
	eachWindow(t, func(t *testing.T, r *rig) {
		for day := range 3 {
			r.events = nil
			r.rounds(400+800*day, 800+800*day, 30, func(_ int, _ *time.Time, _, y *float64) bool {
				*y += 500
				return true
			})
			require.Equal(t, day == 0, len(r.findings()) == 30, "day %d", day)
			require.Empty(t, r.ofType(schemas.SensorRecovered))
			r.rounds(800+800*day, 1200+800*day, 30, nil)
		}
		require.Empty(t, r.findings())
	})
}
