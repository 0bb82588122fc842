package pipeline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"escalier/internal/lab"
	"escalier/schemas"
)

func TestTheSimulatedLabBlamesOnlyItsFaultySensors(t *testing.T) {
	source := lab.New(epoch)
	r := newRig(t, nil)
	r.options = optionsFor(t, nil, source.Features())
	r.start()
	var batch schemas.Batch
	for source.Next(&batch) == nil {
		require.NoError(t, r.Add(&batch, r.wall))
	}
	require.Equal(t, []string{
		"sensor.silent " + lab.UnpluggedSensor, "sensor.recovered " + lab.UnpluggedSensor, "sensor.strayed " + lab.FailingSensor,
	}, r.findings())
}
