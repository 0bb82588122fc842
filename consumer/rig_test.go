package consumer

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"escalier/config"
	"escalier/internal/kafkatest"
	"escalier/schemas"
)

// longest bounds every wait in these tests. It is far above what they need, for a loaded machine.
const longest = 90 * time.Second

// The decoder logs its choice of features through the default logger.
func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

var epoch = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

// A rig is one deployment under test. It writes and reads with franz-go, which shares no code with
// the service.
type rig struct {
	testing.TB
	brokers    []string
	client     *kgo.Client
	values     map[string]string
	partitions int
	// produced counts the readings written so far.
	produced int
	logs     *logBuffer
}

func embedded(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	return kafkatest.Embedded(t, append(options, kfake.GroupMinSessionTimeout(time.Second))...)
}

// sharedBrokers is set while the integration tests repeat others on Apache Kafka.
var sharedBrokers []string

// onBus returns a rig on an embedded broker of its own, or on sharedBrokers. It makes the test parallel.
func onBus(t *testing.T, partitions int, settings ...string) *rig {
	t.Parallel()
	if sharedBrokers != nil {
		return newRig(t, sharedBrokers, partitions, settings...)
	}
	return newRig(t, embedded(t).ListenAddrs(), partitions, settings...)
}

// newRig creates an input topic. Settings are given as KEY=VALUE.
func newRig(t testing.TB, brokers []string, partitions int, settings ...string) *rig {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	r := &rig{TB: t, brokers: brokers, client: client, partitions: partitions, logs: &logBuffer{}, values: map[string]string{
		"brokers": strings.Join(brokers, ","), "group": kafkatest.Name("lab"), "input-topic": kafkatest.Name("readings"),
		"window": "100", "max-wait": "0", "session-timeout": "6s",
	}}
	r.values = r.with(settings...).values
	r.createTopic(r.input(), partitions, "retention.ms=-1") // the readings are dated in the past
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the service's log:\n%s", r.logs)
		}
	})
	return r
}

// with returns the same rig with other settings.
func (r *rig) with(settings ...string) *rig {
	other := *r
	other.values = maps.Clone(r.values)
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		other.values[key] = value
	}
	return &other
}

func (r *rig) settings() *config.Settings {
	settings, err := config.New(r.values)
	require.NoError(r, err)
	return settings
}

func (r *rig) input() string { return r.values["input-topic"] }

var readings = schemas.NewReadingEncoder([]string{"humidity", "temperature"})

const fleet = 12

// measurement returns the nth reading of a fleet in three rooms, one of which changes its climate
// every 3,000 readings.
func measurement(n int) (sensor []byte, at time.Time, values []float64) {
	room, noise := n%3, rand.New(rand.NewPCG(7, uint64(n)))
	humidity, temperature := 30+20*float64(room), 15+6*float64(room)
	if room == 0 {
		humidity += 15 * float64(n/3000%4)
		temperature += 20 * float64(n/3000%2)
	}
	values = []float64{humidity + noise.NormFloat64(), temperature + 0.3*noise.NormFloat64()}
	return fmt.Appendf(nil, "sensor-%d", n%fleet), epoch.Add(time.Duration(n) * time.Second), values
}

func (r *rig) reading(n int) *kgo.Record {
	sensor, at, values := measurement(n)
	return &kgo.Record{
		Topic: r.input(), Partition: int32(n % fleet % r.partitions), Key: sensor, Timestamp: at,
		Value: readings.Append(nil, sensor, at.UnixMicro(), values),
	}
}

// produce writes the next readings, after any changes to each.
func (r *rig) produce(count int, changes ...func(*kgo.Record)) {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = r.reading(r.produced + i)
		for _, change := range changes {
			change(records[i])
		}
	}
	r.produced += count
	r.write(records...)
}

func garble(record *kgo.Record) { record.Value = []byte("\xff\xfe not a reading") }

func (r *rig) write(records ...*kgo.Record) {
	require.NoError(r, r.client.ProduceSync(r.Context(), records...).FirstErr())
}

func (r *rig) deadLetters() []*kgo.Record { return r.read(r.settings().DeadLetterTopic) }

func (r *rig) events() (events []schemas.Event) {
	for _, record := range r.read(r.settings().OutputTopic) {
		event, err := schemas.DecodeEvent(record.Value)
		require.NoError(r, err)
		events = append(events, event)
	}
	return events
}

func headersOf(record *kgo.Record) map[string]string {
	headers := map[string]string{}
	for _, header := range record.Headers {
		headers[header.Key] = string(header.Value)
	}
	return headers
}

// counted returns how many input records the events account for.
func counted(events []schemas.Event) (records int) {
	for _, event := range events {
		if event.Summary != nil {
			records += int(event.Records + event.Rejected)
		}
	}
	return records
}

// byModel returns each model's events as JSON, in order.
func byModel(t testing.TB, events []schemas.Event) map[string][]string {
	lines := map[string][]string{}
	for _, event := range events {
		line, err := event.AppendJSON(nil)
		require.NoError(t, err)
		lines[event.Model] = append(lines[event.Model], string(line))
	}
	return lines
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(longest); !happened(); time.Sleep(10 * time.Millisecond) {
		require.True(r, time.Now().Before(deadline), "timed out waiting for %s", what)
	}
}

func (r *rig) options() Options { return Options{Logger: slog.New(slog.NewTextHandler(r.logs, nil))} }

// runToEnd runs the service with until-end.
func (r *rig) runToEnd() error {
	ctx, cancel := context.WithTimeout(r.Context(), longest)
	defer cancel()
	err := Run(ctx, r.with("until-end=true").settings(), r.options())
	require.NoError(r, ctx.Err())
	return err
}

// A running is a service in the background.
type running struct {
	*Service
	rig    *rig
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (r *rig) start() *running {
	ctx, cancel := context.WithCancel(r.Context())
	s := &running{Service: New(r.settings(), r.options()), rig: r, cancel: cancel, done: make(chan struct{})}
	go func() {
		s.err = s.Run(ctx)
		close(s.done)
	}()
	r.Cleanup(func() { <-s.done })
	return s
}

// wait returns Run's error.
func (s *running) wait() error {
	select {
	case <-s.done:
	case <-time.After(longest):
		require.Fail(s.rig, "the service did not stop")
	}
	return s.err
}

func (s *running) stop() {
	s.cancel()
	require.NoError(s.rig, s.wait())
}

// awaitRecords waits until the members' tasks have read so many records in all, committed or not.
func (r *rig) awaitRecords(records int, members ...*running) {
	r.Helper()
	r.await(fmt.Sprint(records, " records"), func() bool {
		var read int64
		for _, member := range members {
			select {
			case <-member.done:
				require.Fail(r, "the service stopped", "%v", member.err)
			default:
			}
			for _, t := range member.ownTasks() {
				if at := t.position.Load(); at != nil {
					read += at.Records
				}
			}
		}
		return read == int64(records)
	})
}

func (r *rig) state() *State {
	state, err := OpenState(r.Context(), r.settings())
	require.NoError(r, err)
	r.Cleanup(state.Close)
	return state
}

func (r *rig) stored() (all []Stored) {
	require.NoError(r, r.state().Each(r.Context(), func(s Stored) error {
		all = append(all, s)
		return nil
	}))
	return all
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
