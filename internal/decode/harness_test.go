package decode_test

import (
	"fmt"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/record"
	"escalier/schemas"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// sentAt is the Kafka timestamp of the tests' messages.
var sentAt = time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)

func messages(values ...string) []record.Message {
	all := make([]record.Message, len(values))
	for i, value := range values {
		all[i] = record.Message{Offset: int64(i), Timestamp: sentAt.UnixMilli(), Value: []byte(value)}
	}
	return all
}

func open(t testing.TB, input config.Input) *decode.Format {
	t.Helper()
	format, err := decode.Open(input)
	require.NoError(t, err)
	return format
}

// decodeAll does as the service does: it chooses the features, and then decodes the same messages.
func decodeAll(t testing.TB, input config.Input, all []record.Message) ([]string, schemas.Batch) {
	t.Helper()
	format := open(t, input)
	choice, err := format.Choose(t.Context(), all)
	require.NoError(t, err)
	choice.Log()
	return choice.Features, appendAll(t, format.Decoder(choice.Features), all)
}

func appendAll(t testing.TB, decoder *decode.Decoder, all []record.Message) (batch schemas.Batch) {
	t.Helper()
	for i := range all {
		require.NoError(t, decoder.Append(t.Context(), &batch, &all[i]))
	}
	require.Len(t, batch.Records, len(all))
	return batch
}

// describe gives a line for each reading, and for each record without one.
func describe(b schemas.Batch) (lines []string) {
	next := 0
	for _, r := range b.Records {
		if r.Rejection != nil {
			lines = append(lines, "rejected: "+r.Rejection.Reason)
		} else if r.Readings == 0 {
			lines = append(lines, "passed over")
		}
		for range r.Readings {
			at, width := "no time", len(b.Values)/len(b.Times)
			if b.Times[next] != schemas.NoTime {
				at = time.UnixMicro(b.Times[next]).UTC().Format(time.RFC3339Nano)
			}
			lines = append(lines, fmt.Sprintf("%s|%s|%v", b.Sensors[next], at, b.Values[next*width:][:width]))
			next++
		}
	}
	return lines
}
