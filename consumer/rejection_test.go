package consumer

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"escalier/internal/record"
	"escalier/schemas"
)

func TestADeadLetterIsTheWholeRecordWithItsOriginAndReason(t *testing.T) {
	r := onBus(t, 2)
	r.produce(50)
	r.write(&kgo.Record{Topic: r.input(), Partition: 1, Key: []byte("k"), Value: []byte("{broken"), Headers: []kgo.RecordHeader{{Key: "site", Value: []byte("lab")}}})
	require.NoError(t, r.runToEnd())

	letters := r.deadLetters()
	require.Len(t, letters, 1)
	assert.Equal(t, []string{"k", "{broken"}, []string{string(letters[0].Key), string(letters[0].Value)})
	headers := headersOf(letters[0])
	assert.Subset(t, headers, map[string]string{"site": "lab", "escalier-topic": r.input(), "escalier-partition": "1", "escalier-offset": "25"})
	assert.NotEmpty(t, headers["escalier-reason"])
	assert.NotEmpty(t, headers["escalier-error"])
	assert.Equal(t, 51, counted(r.events()))
}

func TestADeadLetterTooLargeForItsTopicIsWrittenInParts(t *testing.T) {
	r := onBus(t, 1)
	r.createTopic(r.settings().DeadLetterTopic, 1, "max.message.bytes=10000")
	large := bytes.Repeat([]byte("\xff0123456"), 5000)
	r.produce(50)
	r.write(&kgo.Record{Topic: r.input(), Value: large}, &kgo.Record{Topic: r.input(), Key: large, Value: []byte("\xff")})
	require.NoError(t, r.runToEnd())

	joined := map[string][]byte{}
	for _, letter := range r.deadLetters() {
		assert.Regexp(t, `^\d/5$`, headersOf(letter)["escalier-part"])
		offset := headersOf(letter)["escalier-offset"]
		joined[offset] = append(joined[offset], letter.Value...)
	}
	assert.True(t, bytes.Equal(large, joined["50"]))
	key, _, _ := record.CutField(joined["51"])
	assert.True(t, bytes.Equal(large, key))
}

func TestUnreadableInputStopsTheServiceBeforeAnyDeadLetter(t *testing.T) {
	for name, change := range map[string]func(*kgo.Record){"garbage": garble, "keyless": func(record *kgo.Record) { record.Key = nil }} {
		t.Run(name, func(t *testing.T) {
			r := onBus(t, 1, "scope=key")
			r.produce(5)
			r.produce(3000, change)
			assert.ErrorContains(t, r.start().wait(), "nearly every record")
			assert.Empty(t, r.deadLetters())

			require.NoError(t, r.with("max-rejected=1").runToEnd())
			assert.Len(t, r.deadLetters(), 3000)
		})
	}
}

func TestAStopForRejectionsLastsOnlyAsLongAsItsCause(t *testing.T) {
	r := onBus(t, 1)
	r.produce(300)
	r.produce(9000, garble)
	assert.ErrorContains(t, r.runToEnd(), "nearly every record")
	drained := len(r.deadLetters())
	assert.Less(t, drained, 9000)
	assert.ErrorContains(t, r.runToEnd(), "nearly every record")
	assert.Len(t, r.deadLetters(), drained, "a restart drained more")

	r.produce(200)
	require.NoError(t, r.runToEnd())
	assert.Len(t, r.deadLetters(), 9000)
	assert.Equal(t, 9500, counted(r.events()))
}

func TestALiveServicePausesThroughABurst(t *testing.T) {
	r := onBus(t, 1)
	r.produce(200)
	service := r.start()
	r.awaitRecords(200, service)
	r.produce(5000, garble)
	r.await("the pause", func() bool { return strings.Contains(service.Status().Tasks[0].Problem, "nearly every record") })
	r.produce(200)
	r.awaitRecords(5400, service)
	service.awaitTasks(1)
}

func TestABurstAtTheStartIsGoneThrough(t *testing.T) {
	r := onBus(t, 1)
	r.produce(5000, garble)
	r.produce(500)
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 5500, counted(r.events()))
}

func TestARunOfTombstonesIsNoReasonToStop(t *testing.T) {
	r := onBus(t, 1)
	r.produce(200)
	r.produce(2500, func(record *kgo.Record) { record.Value = nil })
	require.NoError(t, r.runToEnd())
	assert.Equal(t, 2700, counted(r.events()))
	assert.Nil(t, r.deadLetters()[0].Value)
}

func asJSON(fields string) func(*kgo.Record) {
	return func(record *kgo.Record) {
		record.Value = fmt.Appendf(nil, `{"sensor":%q,"a":%d%s}`, record.Key, record.Timestamp.Second(), fields)
	}
}

func TestFeaturesAreCheckedOrFoundOnceAndKept(t *testing.T) {
	r := onBus(t, 1)
	r.produce(100, asJSON(`,"b":1`))
	assert.ErrorContains(t, r.with("features=a,bb").runToEnd(), `"bb" never appears`)
	assert.ErrorContains(t, r.with("features=a,bb", "max-wait=100ms").start().wait(), `"bb" never appears`)
	require.NoError(t, r.runToEnd())
	r.produce(100, asJSON(`,"b":1,"c":2`))
	require.NoError(t, r.runToEnd())
	require.NoError(t, r.with("features=b,a").runToEnd())
	assert.Equal(t, []string{"a", "b"}, r.stored()[0].Manifest.Features)
}

func TestALiveStreamsFirstRecordDoesNotSettleItsFeatures(t *testing.T) {
	r := onBus(t, 1)
	r.produce(1, asJSON(""))
	service := r.start()
	service.awaitTasks(1)
	r.produce(99, asJSON(`,"b":1`))
	r.awaitRecords(100, service)
	service.stop()
	assert.Equal(t, []string{"a", "b"}, r.stored()[0].Manifest.Features)
}

func TestARegistryOutagePausesAndTheOutputIsRegistered(t *testing.T) {
	registry := srfake.New()
	t.Cleanup(registry.Close)
	target, err := url.Parse(registry.URL())
	require.NoError(t, err)
	var away atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if away.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)
	id, _, err := registry.RegisterSchema("readings-value", sr.Schema{Schema: schemas.ReadingSchema})
	require.NoError(t, err)

	r := onBus(t, 1, "schema-registry="+front.URL)
	r.produce(100)
	service := r.start()
	r.awaitRecords(100, service)
	away.Store(true)
	r.produce(100, func(record *kgo.Record) {
		record.Value = append(schemas.ConfluentFraming(id), record.Value[len(schemas.ReadingFraming):]...)
	})
	r.await("the pause", func() bool { return strings.Contains(service.Status().Tasks[0].Problem, "registry") })
	away.Store(false)
	r.awaitRecords(200, service)
	service.stop()

	assert.Empty(t, r.deadLetters())
	output := r.settings().OutputTopic
	registered, found := registry.GetSchema(output+"-value", 1)
	require.True(t, found)
	assert.True(t, bytes.HasPrefix(r.read(output)[0].Value, schemas.ConfluentFraming(registered.ID)))
	assert.Equal(t, 200, counted(r.events()))
}
