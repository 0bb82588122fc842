package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/internal/lab"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

func BenchmarkPipeline(b *testing.B) {
	source := lab.New(epoch)
	var all, batch schemas.Batch
	for source.Next(&batch) == nil {
		all = schemas.Batch{
			Records: append(all.Records, batch.Records...), Sensors: append(all.Sensors, batch.Sensors...),
			Times: append(all.Times, batch.Times...), Values: append(all.Values, batch.Values...),
		}
	}
	for _, setting := range [][2]string{{"window", "10"}, {"window", "1000"}, {"window", "100000"}, {"window", "10m"}, {"scope", "key"}} {
		b.Run(setting[0]+"="+setting[1], func(b *testing.B) {
			options := optionsFor(b, settings{setting[0]: setting[1]}, source.Features())
			for b.Loop() {
				p, err := pipeline.New(options, func(*pipeline.Closed) error { return nil })
				require.NoError(b, err)
				require.NoError(b, p.Add(&all, time.Time{}))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(all.Records)), "ns/record")
		})
	}
}
