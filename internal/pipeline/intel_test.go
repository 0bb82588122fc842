package pipeline_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

// An intelScore checks sensor events against the physical ranges of the Intel log.
type intelScore struct {
	readings int
	// firstHot is the count of readings at each mote's first above 50 °C.
	firstHot         map[string]int
	strayed, caught  map[string]bool
	healthy, wronged int
	events           map[string]int
}

func (s *intelScore) add(window *pipeline.Closed) error {
	faulty := map[string]bool{}
	for i, mote := range window.Sensors {
		s.readings++
		humidity, temperature, voltage := window.Values[4*i], window.Values[4*i+2], window.Values[4*i+3]
		faulty[mote] = faulty[mote] || temperature < 0 || temperature > 50 || humidity < 0 || humidity > 100 || voltage < 2 || voltage > 3
		if temperature > 50 && s.firstHot[mote] == 0 {
			s.firstHot[mote] = s.readings
		}
	}
	raised := map[string]bool{}
	for _, event := range window.Events {
		s.events[event.Type]++
		if event.Type == schemas.SensorStrayed || event.Type == schemas.SensorRecovered {
			s.strayed[event.Sensor] = event.Type == schemas.SensorStrayed
			raised[event.Sensor] = raised[event.Sensor] || s.strayed[event.Sensor]
		}
	}
	for mote, hot := range s.firstHot {
		if (s.strayed[mote] || raised[mote]) && s.readings-hot <= 20_000 {
			s.caught[mote] = true
		}
	}
	for mote, faulty := range faulty {
		if !faulty {
			if s.healthy++; s.strayed[mote] {
				s.wronged++
			}
		}
	}
	return nil
}

func TestDyingIntelMotesStrayAndHealthyOnesDoNot(t *testing.T) {
	data := os.Getenv("ESCALIER_DATA")
	if data == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	for _, window := range []string{"1000", "10000"} {
		t.Run(window, func(t *testing.T) {
			loaded, err := config.New(nil)
			require.NoError(t, err)
			reader, err := files.Open(filepath.Join(data, "intel", "data.txt.gz"), loaded.Input, loaded.File, nil)
			require.NoError(t, err)
			defer reader.Close()
			require.Equal(t, []string{"humidity", "light", "temperature", "voltage"}, reader.Features())

			score := intelScore{firstHot: map[string]int{}, strayed: map[string]bool{}, caught: map[string]bool{}, events: map[string]int{}}
			p, err := pipeline.New(optionsFor(t, settings{"window": window}, reader.Features()), score.add)
			require.NoError(t, err)
			var batch schemas.Batch
			for err = reader.Next(&batch); !errors.Is(err, io.EOF); err = reader.Next(&batch) {
				require.NoError(t, err)
				require.NoError(t, p.Add(&batch, time.Time{}))
			}
			require.NoError(t, p.Flush())

			share := float64(score.wronged) / float64(score.healthy)
			t.Logf("caught %d of %d hot motes; strayed in %.2f%% of healthy windows; events %v", len(score.caught), len(score.firstHot), 100*share, score.events)
			assert.LessOrEqual(t, len(score.firstHot)-len(score.caught), 3)
			assert.Less(t, share, 0.03)
		})
	}
}
