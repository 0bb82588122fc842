//go:build integration

package interop

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/kafkatest"
	"escalier/internal/lab"
	"escalier/internal/replay"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A message is what testdata/ReadTopic.java made of a record.
type message struct {
	Topic, Key                             string
	SpecVersion, ID, Type, Source, Subject string
	Time                                   time.Time
	// Data is the payload as JSON, whatever it was in the topic.
	Data string
}

// readWithJava takes pairs of a topic and its schema file.
func readWithJava(t *testing.T, broker string, topics ...string) map[string][]message {
	pom, err := os.ReadFile("testdata/pom.xml")
	require.NoError(t, err)
	jars, err := kafkatest.MavenJars(pom)
	require.NoError(t, err)
	classes := t.TempDir()
	path := classes + string(os.PathListSeparator) + filepath.Join(jars, "*")
	output, err := exec.Command("javac", "-J-XX:TieredStopAtLevel=1", "-Xlint:all,-path,-classfile", "-Werror",
		"-cp", path, "-d", classes, "testdata/ReadTopic.java").CombinedOutput()
	require.NoError(t, err, "%s", output)

	var complaints bytes.Buffer
	java := exec.Command("java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", path, "ReadTopic", broker}, topics...)...)
	java.Stderr = &complaints
	output, err = java.Output()
	require.NoError(t, err, "%s", &complaints)
	messages := map[string][]message{}
	for lines := json.NewDecoder(bytes.NewReader(output)); lines.More(); {
		var m message
		require.NoError(t, lines.Decode(&m))
		messages[m.Topic] = append(messages[m.Topic], m)
	}
	return messages
}

// asPlainJSON rewrites Avro's rendering of an event, which has every field and its time in microseconds.
func asPlainJSON(t *testing.T, data string) string {
	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(data), &fields))
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	fields["time"] = schemas.TimeOf(int64(fields["time"].(float64)))
	plain, err := json.Marshal(fields)
	require.NoError(t, err)
	return string(plain)
}

// shortened keeps every nth batch of a source.
type shortened struct {
	replay.Source
	n int
}

func (s shortened) Next(batch *schemas.Batch) (err error) {
	for i := 0; i < s.n && !errors.Is(err, io.EOF); i++ {
		err = s.Source.Next(batch)
	}
	return err
}

func TestIntegrationJavaReadsCloudEventsAndAvro(t *testing.T) {
	broker, input := kafkatest.Shared(t)[0], kafkatest.Name("interop")
	client, err := wire.Dial(t.Context(), config.Bus{Brokers: []string{broker}})
	require.NoError(t, err)
	defer client.Close()
	source := shortened{lab.New(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)), 20}
	totals, err := replay.Publish(t.Context(), client, input, source, config.Replay{Partitions: 2})
	require.NoError(t, err)
	for _, format := range []string{"avro", "json"} {
		settings, err := config.New(map[string]string{
			"brokers": broker, "input-topic": input, "group": input + format, "until-end": "true", "window": "200",
			"output-format": format, "assignments-topic": input + format + "-assignments",
		})
		require.NoError(t, err)
		require.NoError(t, consumer.Run(t.Context(), settings, consumer.Options{}))
	}

	messages := readWithJava(t, broker,
		input, "../../schemas/reading.avsc", input+"avro-assignments", "../../schemas/assignment.avsc",
		input+"avro-events", "../../schemas/event.avsc", input+"json-events", "../../schemas/event.avsc")
	for _, topic := range []string{input, input + "avro-assignments"} {
		require.Len(t, messages[topic], int(totals.Readings))
		assert.Contains(t, messages[topic][0].Data, `"sensor": "`+messages[topic][0].Key+`"`)
	}

	inAvro, inJSON := messages[input+"avro-events"], messages[input+"json-events"]
	require.Len(t, inAvro, len(inJSON))
	families := map[string]bool{}
	for i, m := range inAvro {
		want, err := schemas.DecodeEvent([]byte(inJSON[i].Data))
		require.NoError(t, err)
		require.JSONEq(t, inJSON[i].Data, asPlainJSON(t, m.Data), "Apache Avro reads what the JSON says")
		// The two groups are replays of one input, so source and id are the same in both.
		for _, got := range []message{m, inJSON[i]} {
			require.Equal(t, message{got.Topic, input, "1.0", want.ID, want.Type, "/escalier/" + input, want.Subject(), *want.Time, got.Data}, got)
		}
		families[strings.Split(m.Type, ".")[0]] = true
	}
	assert.Len(t, families, 3, "window, cluster and sensor events were all read")
}
