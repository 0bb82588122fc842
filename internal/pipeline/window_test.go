package pipeline_test

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

func TestCountWindowsCountEveryRecordOnce(t *testing.T) {
	r := newRig(t, settings{"window": "10"})
	r.rounds(0, 4, 3, nil)
	for range 19 {
		r.reject()
	}
	r.flush()
	r.flush()
	require.Equal(t, []int64{10, 2, 0, 0}, r.column(records))
	require.Equal(t, []int64{0, 8, 10, 1}, r.column(rejected))
	for i, event := range r.ofType(schemas.WindowClosed) {
		first := int64(10 * i)
		require.EqualValues(t, i+1, event.Window)
		require.Equal(t, []schemas.OffsetRange{{First: first, Last: min(first+9, 30)}}, event.Offsets)
	}
}

func TestARecordWithSeveralReadingsOrNoneCountsOnce(t *testing.T) {
	r := newRig(t, nil)
	r.add(schemas.Batch{Records: []schemas.Record{{Readings: 2}}, Sensors: make([][]byte, 2), Times: []int64{1, 2}, Values: []float64{1, 2, 3, 4}})
	r.add(schemas.Batch{Records: []schemas.Record{{}}})
	r.add(schemas.Batch{Records: []schemas.Record{{}}})
	r.flush()
	require.Equal(t, []int64{3}, r.column(records))
	require.Equal(t, []int64{2}, r.column(readings))
}

func TestMaxWait(t *testing.T) {
	r := newRig(t, settings{"max-wait": "30s"})
	r.wait(time.Hour)
	r.rounds(0, 1, 3, nil)
	r.wait(20 * time.Second)
	r.rounds(1, 2, 3, nil)
	require.Empty(t, r.events)
	r.wait(10 * time.Second)
	r.wait(time.Hour)
	require.Equal(t, []int64{6}, r.column(records))

	r = newRig(t, settings{"max-wait": "0"})
	r.rounds(0, 1, 3, nil)
	r.wait(time.Hour)
	require.Empty(t, r.events)
}

func TestTimeWindowsEndOnRoundTimes(t *testing.T) {
	r := newRig(t, settings{"window": "1m"})
	r.rounds(30, 181, 6, nil)
	require.Equal(t, []int64{180, 360, 360}, r.column(records))
	require.Equal(t, []int64{0, 0, 0}, r.column(late))
	require.Equal(t, epoch.Add(time.Minute), *r.ofType(schemas.WindowClosed)[0].Time)
}

func TestLateReadingsAreCountedAndKept(t *testing.T) {
	for lateness, want := range map[string][2][]int64{"0s": {{360, 241}, {0, 1}}, "30s": {{361, 240}, {0, 0}}} {
		r := newRig(t, settings{"window": "1m", "lateness": lateness})
		r.rounds(0, 80, 6, nil)
		r.send("0", epoch.Add(59*time.Second), 10, 10)
		r.rounds(80, 100, 6, nil)
		r.flush()
		require.Equal(t, want[0], r.column(records), lateness)
		require.Equal(t, want[1], r.column(late), lateness)
	}
}

func TestAWrongClockDisturbsNoOne(t *testing.T) {
	for _, year := range []int{1970, 2099} {
		for _, fleet := range []int{2, 3, 20} {
			for _, window := range []string{"1m", "100"} {
				r := newRig(t, settings{"window": window})
				r.rounds(0, 600, fleet, func(sensor int, at *time.Time, _, _ *float64) bool {
					if sensor == 0 {
						*at = at.AddDate(year-epoch.Year(), 0, 0)
					}
					return true
				})
				r.flush()
				require.Empty(t, r.findings())
				for _, event := range r.events {
					require.WithinRange(t, *event.Time, epoch, epoch.Add(10*time.Minute), "%d %d %s", year, fleet, window)
				}
				if window == "1m" {
					require.Len(t, r.column(late), 10)
					for i, closed := range r.ofType(schemas.WindowClosed) {
						require.EqualValues(t, 60*(fleet-1), closed.Records-closed.Late, "%d %d window %d", year, fleet, i)
					}
				}
			}
		}
	}
}

func TestTimeWindowsFollowTheWholeStreamForwardAndBack(t *testing.T) {
	const week = 7 * 24 * 3600
	r := newRig(t, settings{"window": "1m"})
	r.rounds(0, 120, 6, nil)
	r.rounds(week, week+120, 6, nil)
	require.Equal(t, []int64{360, 360, 360}, r.column(records))
	r.rounds(0, 181, 6, nil)
	require.Equal(t, []int64{360, 360}, r.column(records)[4:])
	require.Equal(t, []int64{0, 0}, r.column(late)[4:])
}

func TestMaxWaitLetsALiveTimeWindowFinish(t *testing.T) {
	r := newRig(t, settings{"window": "5m"})
	r.wall = epoch
	for range 5 {
		r.send("slow", r.wall, 1, 1)
		r.wait(59 * time.Second)
		require.Empty(t, r.events)
	}
	r.wait(10 * time.Second)
	require.Equal(t, []int64{5}, r.column(records))
}

func TestTimeWindowsNeedTimes(t *testing.T) {
	r := newRig(t, settings{"window": "5m"})
	batch := schemas.Batch{Records: []schemas.Record{{Readings: 1}}, Sensors: [][]byte{nil}, Times: []int64{schemas.NoTime}, Values: []float64{1, 2}}
	require.ErrorIs(t, r.Add(&batch, r.wall), pipeline.ErrNoTimes)
}

func TestSlidingWindowsShareReadings(t *testing.T) {
	for _, values := range []settings{{"window": "900", "slide": "300"}, {"window": "150s", "slide": "50s"}} {
		r := newRig(t, values)
		r.rounds(0, 400, 6, nil)
		r.flush()
		require.Equal(t, slices.Repeat([]int64{300}, 8), r.column(records))
		var size int64
		for _, cluster := range r.ofType(schemas.WindowClosed)[7].Clusters {
			size += cluster.Size
		}
		require.EqualValues(t, 900, size)
	}
}

func TestAutoWindowsFollowTheRateOfChange(t *testing.T) {
	r := newRig(t, settings{"window": "auto"})
	r.rounds(0, 3000, 30, nil)
	calm := slices.Max(r.column(records))
	require.GreaterOrEqual(t, calm, int64(8000))

	r.events = nil
	drift := 0.0
	r.rounds(3000, 5000, 30, func(_ int, _ *time.Time, x, _ *float64) bool {
		drift += 0.002
		*x += 15 * math.Sin(drift/5)
		return true
	})
	require.LessOrEqual(t, slices.Min(r.column(records)), calm/8)
}

func TestSingleMeasurementsAreJoined(t *testing.T) {
	r, none := newRig(t, settings{"join": "10s"}), math.NaN()
	r.send("a", epoch, 1, none)
	r.send("b", epoch, none, 4)
	r.restart()
	r.send("a", epoch.Add(time.Second), none, 2)
	r.send("b", epoch.Add(time.Second), 3, none)
	r.send("a", epoch.Add(time.Minute), 5, none)
	r.send("a", epoch.Add(2*time.Minute), none, 6)
	r.wait(time.Minute)
	require.Equal(t, []int64{6}, r.column(records))
	require.InDeltaSlice(t, []float64{1, 2, 3, 4, 5, none, none, 6}, r.values, 0)
}

func TestJoiningIsGuessedOnlyWhileEveryRecordHasOneValue(t *testing.T) {
	r, none := newRig(t, nil), math.NaN()
	r.send("a", epoch, 1, none)
	r.send("a", epoch, none, 2)
	r.send("a", epoch, 3, none)
	r.send("a", epoch, 4, 5)
	r.restart()
	r.send("a", epoch, 6, none)
	r.send("a", epoch, none, 7)
	r.flush()
	require.InDeltaSlice(t, []float64{1, 2, 3, none, 4, 5, 6, none, none, 7}, r.values, 0)
}

func TestSensorsThatReportSeldomAreNeverLate(t *testing.T) {
	r := newRig(t, settings{"window": "1h"})
	for i := range 480 { // 24 sensors in turn, each every 12 hours
		r.send(strconv.Itoa(i%24), epoch.Add(time.Duration(i)*30*time.Minute), 10, 10)
	}
	r.flush()
	require.Equal(t, slices.Repeat([]int64{2}, 240), r.column(records))
	require.Zero(t, slices.Max(r.column(late)))
}
