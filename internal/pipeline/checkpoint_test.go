package pipeline_test

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/internal/pipeline"
)

// eventful sends a stream with a fault, a silence, gaps and rejections, calling between now and then.
func eventful(r *rig, between func()) {
	for second := 0; second < 700; second += 7 {
		r.rounds(second, second+7, 9, func(sensor int, _ *time.Time, x, y *float64) bool {
			if sensor == 2 && second > 400 && second < 500 {
				*x += 100
			}
			if r.random.IntN(5) == 0 {
				*y = math.NaN()
			}
			return sensor != 5 || second < 300
		})
		r.reject()
		between()
	}
	r.flush()
}

func TestRestartsChangeNothing(t *testing.T) {
	for _, values := range []settings{
		{"window": "200"},
		{"window": "auto"},
		{"window": "300", "slide": "100"},
		{"window": "30s", "slide": "10s", "lateness": "5s", "join": "2s"},
		{"window": "50", "max-sensors": "8"},
		{"window": "50", "scope": "key", "key-expiry": "3m"},
	} {
		steady, restarted := newRig(t, values), newRig(t, values)
		eventful(steady, func() {})
		eventful(restarted, restarted.restart)
		require.NotEmpty(t, steady.findings(), values)
		require.Equal(t, steady.events, restarted.events, values)

		var counted int64
		ids := map[string]bool{}
		for _, event := range steady.events {
			ids[event.ID] = true
			if event.Summary != nil {
				counted += event.Records + event.Rejected
			}
		}
		require.Equal(t, steady.offset, counted, values)
		require.Len(t, ids, len(steady.events), values)
	}
}

func TestEventIDsDependOnSettingsAndInput(t *testing.T) {
	id := func(values settings, x float64) string {
		r := newRig(t, values)
		r.send("a", epoch, x, 1)
		r.flush()
		return r.events[len(r.events)-1].ID
	}
	require.Equal(t, id(nil, 1), id(nil, 1))
	require.NotEqual(t, id(nil, 1), id(nil, 2))
	require.NotEqual(t, id(nil, 1), id(settings{"seed": "2"}, 1))
}

func TestAnotherWindowSettingLosesNoReading(t *testing.T) {
	r := newRig(t, settings{"window": "100"})
	r.rounds(0, 50, 3, nil)
	r.options = newRig(t, settings{"window": "1m"}).options
	r.restart()
	r.rounds(50, 70, 3, nil)
	r.flush()
	require.Equal(t, []int64{100, 80, 30}, r.column(records))
}

func TestAMissingPartIsRefused(t *testing.T) {
	r := newRig(t, settings{"window": "100"})
	r.rounds(0, 50, 3, nil)
	r.commit()
	for unit, parts := range r.stored {
		for part := range parts {
			damaged := maps.Clone(r.stored)
			damaged[unit] = maps.Clone(parts)
			delete(damaged[unit], part)
			p, err := pipeline.New(r.options, nil)
			require.NoError(t, err)
			require.Error(t, p.Restore(damaged), "%s %s", unit, part)
		}
	}
}
