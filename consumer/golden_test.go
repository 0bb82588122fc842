package consumer

import (
	"bytes"
	"compress/gzip"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/schemas"
)

var update = flag.Bool("update", false, "rewrite the golden checkpoints, which breaks with those in the field")

// goldenRecords leaves a window open.
const goldenRecords = 1550

// TestGoldenCheckpointsStillRestore fails when a change would strand the checkpoints of running
// deployments. It asks that the same clusters go on, not that the numbers stay the same.
func TestGoldenCheckpointsStillRestore(t *testing.T) {
	algorithm, _ := reflect.TypeFor[config.Model]().FieldByName("Algorithm")
	for _, name := range strings.Fields(algorithm.Tag.Get("oneof")) {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name+".checkpoint.gz")
			r := onBus(t, 1, "algorithm="+name, "lost-input=skip")
			r.values["input-topic"] = "golden"
			r.createTopic("golden", 1)
			if *update {
				r.with("group=golden").writeGolden(path)
				r.deleteTopic("golden")
				r.createTopic("golden", 1)
			}
			r.importGolden(path)
			models, err := r.state().Models(r.stored()[0])
			require.NoError(t, err)
			saved := models["golden"]
			require.NotEmpty(t, saved.Clusters)
			assert.Equal(t, []int{15, 50, 12}, []int{int(saved.Windows), saved.Pending, saved.Sensors})

			r.produced = goldenRecords // the new topic carries on the fleet's story
			r.produce(50)
			require.NoError(t, r.runToEnd())
			events := r.events()
			first := events[slices.IndexFunc(events, func(e schemas.Event) bool { return e.Summary != nil })]
			assert.Equal(t, []int64{16, 100}, []int64{first.Window, first.Records})
			var was, is []int64
			for _, cluster := range saved.Clusters {
				was = append(was, int64(cluster.ID))
			}
			for _, cluster := range first.Clusters {
				is = append(is, cluster.ClusterID)
			}
			assert.Contains(t, is, was[0], "the oldest cluster lost its id")
		})
	}
}

func (r *rig) writeGolden(path string) {
	r.produce(goldenRecords)
	service := r.start()
	r.awaitRecords(goldenRecords, service)
	service.stop()
	var file bytes.Buffer
	compressor := gzip.NewWriter(&file)
	_, err := compressor.Write(r.export())
	require.NoError(r, err)
	require.NoError(r, compressor.Close())
	require.NoError(r, os.WriteFile(path, file.Bytes(), 0o644))
}

func (r *rig) importGolden(path string) {
	file, err := os.Open(path)
	require.NoError(r, err)
	defer file.Close()
	export, err := gzip.NewReader(file)
	require.NoError(r, err)
	require.NoError(r, r.state().Import(r.Context(), export))
}
