package consumer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/schemas"
)

// requireFreshIDs fails if a model gives out a cluster id twice, or none at all.
func requireFreshIDs(t *testing.T, events []schemas.Event) {
	seen := map[string]bool{}
	for _, event := range events {
		if event.Type == schemas.ClusterAppeared {
			id := fmt.Sprint(event.Model, "#", event.ClusterID)
			require.False(t, seen[id], "cluster %s appeared twice", id)
			seen[id] = true
		}
	}
	require.NotEmpty(t, seen)
}

func (r *rig) export() []byte {
	var file bytes.Buffer
	for _, stored := range r.stored() {
		require.NoError(r, stored.Export(&file))
	}
	return file.Bytes()
}

// overwrite replaces the value of the last checkpoint record whose key ends so.
func (r *rig) overwrite(suffix string, value []byte) {
	records := r.read(r.settings().CheckpointTopic)
	slices.Reverse(records)
	last := records[slices.IndexFunc(records, func(record *kgo.Record) bool { return bytes.HasSuffix(record.Key, []byte(suffix)) })]
	r.write(&kgo.Record{Topic: last.Topic, Partition: last.Partition, Key: last.Key, Value: value})
}

func TestAnUnusableCheckpointStopsTheServiceUntilItIsReset(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(r *rig) *rig
		says  string
	}{
		"altered piece":    {func(r *rig) *rig { r.overwrite("/0", []byte("x")); return r }, "damaged"},
		"deleted piece":    {func(r *rig) *rig { r.overwrite("/0", nil); return r }, "damaged"},
		"altered manifest": {func(r *rig) *rig { r.overwrite("manifest", []byte("x")); return r }, "damaged"},
		"newer format":     {func(r *rig) *rig { r.overwrite("manifest", []byte(`{"format":2}`)); return r }, "upgrade escalier"},
		"deleted topic":    {func(r *rig) *rig { r.deleteTopic(r.settings().CheckpointTopic); return r }, "holds no checkpoint"},
		"other features":   {func(r *rig) *rig { return r.with("features=humidity") }, "--features humidity,temperature, not humidity"},
		"other algorithm":  {func(r *rig) *rig { return r.with("algorithm=denstream") }, "--algorithm escalier, not denstream"},
		"other scope":      {func(r *rig) *rig { return r.with("scope=partition") }, "--scope topic, not partition"},
	} {
		t.Run(name, func(t *testing.T) {
			r := onBus(t, 2)
			r.produce(600)
			require.NoError(t, r.runToEnd())
			r.produce(600)
			r = c.spoil(r)
			err := r.runToEnd()
			assert.ErrorContains(t, err, c.says)
			assert.ErrorContains(t, err, "escalier state reset")
			assert.Equal(t, 600, counted(r.events()))

			require.NoError(t, r.state().Reset(t.Context(), true))
			require.NoError(t, r.runToEnd())
			assert.Equal(t, 1200, counted(r.events()))
			requireFreshIDs(t, r.events())
		})
	}
}

func TestLostInputStopsTheServiceUnlessItIsToldToSkip(t *testing.T) {
	for name, c := range map[string]struct {
		lose             func(r *rig)
		says             string
		skipped, counted int
	}{
		"retention": {func(r *rig) {
			r.produce(300)
			_, err := (&kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{{
				Topic: r.input(), Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 330}},
			}}}).RequestWith(r.Context(), r.client)
			require.NoError(r, err)
		}, "offsets 200 to 329 of partition 0 were removed", 130, 370},
		"compression bomb": {func(r *rig) {
			bomber, err := kgo.NewClient(kgo.SeedBrokers(r.brokers...), kgo.ProducerBatchMaxBytes(50<<20), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
			require.NoError(r, err)
			defer bomber.Close()
			require.NoError(r, bomber.ProduceSync(r.Context(), &kgo.Record{Topic: r.input(), Value: make([]byte, 40<<20)}).FirstErr())
			r.produce(100)
		}, "step over that batch", 1, 300},
		"recreated": {func(r *rig) {
			r.deleteTopic(r.input())
			r.createTopic(r.input(), 1)
			r.produce(300)
		}, "deleted and created again", 0, 500},
	} {
		t.Run(name, func(t *testing.T) {
			r := onBus(t, 1)
			r.produce(200)
			require.NoError(t, r.runToEnd())
			c.lose(r)
			assert.ErrorContains(t, r.runToEnd(), c.says)
			require.NoError(t, r.with("lost-input=skip").runToEnd())
			require.NoError(t, r.runToEnd())

			manifest := r.stored()[0].Manifest
			assert.Equal(t, []int{1, c.skipped, c.counted}, []int{int(manifest.Gaps), int(manifest.Skipped), counted(r.events())})
		})
	}
}

func TestARunningServiceNoticesARecreatedTopic(t *testing.T) {
	r := onBus(t, 1)
	r.produce(100)
	service := r.start()
	r.awaitRecords(100, service)
	r.await("the commit", func() bool { return counted(r.events()) == 100 })
	r.deleteTopic(r.input())
	r.createTopic(r.input(), 1)
	r.produce(300)
	assert.ErrorContains(t, service.wait(), "deleted and created again")
	assert.Equal(t, 100, counted(r.events()))
}

func TestResetStartsAgainFromATimeWithFreshIDs(t *testing.T) {
	for _, scope := range scopes {
		t.Run(scope, func(t *testing.T) {
			r := onBus(t, 2, "scope="+scope)
			r.produce(2400)
			require.NoError(t, r.runToEnd())
			from := epoch.Add(600 * time.Second).Format(time.RFC3339)
			require.NoError(t, r.with("from="+from, "scope=topic").state().Reset(t.Context(), false))
			require.NoError(t, r.runToEnd())
			assert.Equal(t, 2400+1800, counted(r.events()))
			requireFreshIDs(t, r.events())
		})
	}
}

func TestTheCheckpointOutranksTheGroupsOffsets(t *testing.T) {
	r := onBus(t, 1)
	r.produce(200)
	require.NoError(t, r.runToEnd())
	require.NoError(t, r.state().moveIdleGroup(t.Context(), map[int32]int64{0: 50}))
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 200, counted(r.events()))
	assert.Contains(t, r.logs.String(), "group_offset=50 checkpoint_offset=200")
}

func TestStateIsNotChangedUnderARunningService(t *testing.T) {
	r := onBus(t, 1)
	r.produce(100)
	r.awaitRecords(100, r.start())
	assert.ErrorContains(t, r.state().Reset(t.Context(), false), "stop it first")
}

func TestAnImportGoesOnAsTheExportWould(t *testing.T) {
	r := onBus(t, 2, "scope=partition")
	r.produce(2000)
	require.NoError(t, r.runToEnd())
	file, before := r.export(), byModel(t, r.events())
	r.produce(5000)
	require.NoError(t, r.runToEnd())

	heir := r.with("group=" + r.values["group"] + "-heir")
	require.NoError(t, heir.with("scope=topic").state().Import(t.Context(), bytes.NewReader(file)))
	require.NoError(t, heir.runToEnd())
	assert.Equal(t, 5000, counted(heir.events()))
	for model, events := range byModel(t, heir.events()) {
		assert.Len(t, events, len(byModel(t, r.events())[model])-len(before[model]))
	}

	require.NoError(t, r.state().Import(t.Context(), bytes.NewReader(file)))
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 12000, counted(r.events()))
	requireFreshIDs(t, r.events())
}

func TestASpoiltExportChangesNothing(t *testing.T) {
	r := onBus(t, 1)
	r.produce(200)
	require.NoError(t, r.runToEnd())
	file := string(r.export())
	for _, spoilt := range []string{"", "{}", file[:len(file)/2], strings.Replace(file, `"records":200`, `"records":201`, 1), file + "]"} {
		assert.Error(t, r.state().Import(t.Context(), strings.NewReader(spoilt)))
	}
	assert.True(t, file == string(r.export()))
}

func TestACheckpointLargerThanAMessageRestoresAndLeavesNoStalePieces(t *testing.T) {
	r := onBus(t, 1, "window=1500")
	names := make([]string, 128)
	for i := range names {
		names[i] = fmt.Sprint("f", i)
	}
	wide := func(record *kgo.Record) {
		values := make([]float64, len(names))
		for i := range values {
			values[i] = float64(record.Timestamp.Unix() * int64(i+1) % 97)
		}
		record.Value = schemas.NewReadingEncoder(names).Append(nil, record.Key, record.Timestamp.UnixMicro(), values)
	}
	r.produce(1400, wide)
	service := r.start()
	r.awaitRecords(1400, service)
	service.stop()
	require.Greater(t, r.stored()[0].Bytes, defaultMessageLimit)

	r.produce(100, wide)
	require.NoError(t, r.runToEnd())
	assert.Equal(t, r.undisturbed(), byModel(t, r.events()))
	live := map[string]bool{}
	for _, record := range r.read(r.settings().CheckpointTopic) {
		if live[string(record.Key)] = true; record.Value == nil {
			delete(live, string(record.Key))
		}
	}
	assert.Len(t, live, r.stored()[0].Manifest.Pieces+1)
}
