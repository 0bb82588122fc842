//go:build integration

package consumer

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/kafkatest"
	"escalier/internal/pipeline"
	"escalier/internal/replay"
	"escalier/internal/wire"
	"escalier/schemas"
)

// TestIntegrationApacheKafka repeats the tests that lean most on what a broker does.
func TestIntegrationApacheKafka(t *testing.T) {
	sharedBrokers = kafkatest.Shared(t)
	t.Cleanup(func() { sharedBrokers = nil })
	for name, test := range map[string]func(*testing.T){
		"restart":            TestEachRecordIsCountedOnceAndARestartChangesNothing,
		"aborted input":      TestAbortedInputIsNotRead,
		"rebalance":          TestTasksMoveWithTheirStateAndThoseThatStayAreNotReloaded,
		"other scope":        TestAMemberWithAnotherScopeIsTurnedAway,
		"added partitions":   TestAddedPartitionsAreReadWhole,
		"large dead letter":  TestADeadLetterTooLargeForItsTopicIsWrittenInParts,
		"large checkpoint":   TestACheckpointLargerThanAMessageRestoresAndLeavesNoStalePieces,
		"lost input":         TestLostInputStopsTheServiceUnlessItIsToldToSkip,
		"recreated input":    TestARunningServiceNoticesARecreatedTopic,
		"reset":              TestResetStartsAgainFromATimeWithFreshIDs,
		"reset when running": TestStateIsNotChangedUnderARunningService,
		"import":             TestAnImportGoesOnAsTheExportWould,
	} {
		t.Run(name, test)
	}
}

func TestIntegrationKcatReadsTheEvents(t *testing.T) {
	r := newRig(t, kafkatest.Shared(t), 4, "output-format=json")
	r.produce(1234)
	require.NoError(t, r.runToEnd())
	assert.Equal(t, byModel(t, r.events()), byModel(t, r.eventsByKcat()))
	assert.Equal(t, 1234, counted(r.events()))
}

func TestIntegrationTheIntelLogIsCountedOnceAcrossARestart(t *testing.T) {
	const lines = 2_308_651
	r := newRig(t, kafkatest.Shared(t), 4, "output-format=json", "window=1000")
	r.replayIntel()
	defer r.deleteTopic(r.input())

	ctx, stop := context.WithCancel(t.Context())
	options := r.options()
	options.Observer.Window = func(_ int32, window *pipeline.Closed, _ time.Duration) {
		if window.Number*1000 >= lines/2 {
			stop()
		}
	}
	require.NoError(t, Run(ctx, r.settings(), options))
	assert.InDelta(t, lines/2, counted(r.events()), lines/10)
	require.NoError(t, r.runToEnd())

	events := r.eventsByKcat()
	assert.Equal(t, lines, counted(events))
	assert.True(t, maps.EqualFunc(r.undisturbed(), byModel(t, events), slices.Equal), "the restart changed the events")
}

func openIntel(t testing.TB, settings *config.Settings) *files.Reader {
	data := os.Getenv("ESCALIER_DATA")
	if data == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	log, err := files.Open(filepath.Join(data, "intel", "data.txt.gz"), settings.Input, settings.File, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, log.Close()) })
	return log
}

func (r *rig) replayIntel() {
	settings := r.settings()
	log := openIntel(r, settings)
	client, err := wire.Dial(r.Context(), settings.Bus)
	require.NoError(r, err)
	defer client.Close()
	_, err = replay.Publish(r.Context(), client, r.input(), log, settings.Replay)
	require.NoError(r, err)
}

func (r *rig) eventsByKcat() (events []schemas.Event) {
	topic := r.settings().OutputTopic
	r.read(topic) // until the last transaction's markers are written
	out, err := exec.CommandContext(r.Context(), "kcat", "-C", "-e", "-q", "-b", r.brokers[0], "-t", topic, "-X", "isolation.level=read_committed").Output()
	require.NoError(r, err, "running kcat")
	for line := range bytes.Lines(out) {
		var event schemas.Event
		require.NoError(r, json.Unmarshal(line, &event))
		events = append(events, event)
	}
	return events
}
