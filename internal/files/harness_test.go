package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/schemas"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func write(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func gzipped(t testing.TB, content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, content)
	require.NoError(t, errors.Join(err, writer.Close()))
	return packed.String()
}

// openWith opens a file with settings such as "id=mote order=file".
func openWith(t testing.TB, path, settings string) (*Reader, error) {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		values[key] = value
	}
	s, err := config.New(values)
	require.NoError(t, err)
	return Open(path, s.Input, s.File, nil)
}

// read gives the features, and then a line for each reading and each record without one.
func read(t testing.TB, content, settings string) ([]string, error) {
	r, err := openWith(t, write(t, content), settings)
	if err != nil {
		return nil, err
	}
	return readAll(t, r)
}

func readAll(t testing.TB, r *Reader) ([]string, error) {
	defer func() { require.NoError(t, r.Close()) }()
	lines := []string{strings.Join(r.Features(), "|")}
	for b := new(schemas.Batch); ; {
		if err := r.Next(b); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return lines, err
		}
		lines = append(lines, describeBatch(r, b)...)
	}
}

func describeBatch(r *Reader, b *schemas.Batch) (lines []string) {
	next, width := 0, len(r.Features())
	for i, record := range b.Records {
		if record.Rejection != nil {
			lines = append(lines, fmt.Sprintf("%d %s: %s", record.Offset, record.Rejection.Reason, r.Text(i)))
		} else if record.Readings == 0 {
			lines = append(lines, fmt.Sprintf("%d passed over", record.Offset))
		}
		for range record.Readings {
			at := ""
			if b.Times[next] != schemas.NoTime {
				at = time.UnixMicro(b.Times[next]).UTC().Format("2006-01-02 15:04:05.999999")
			}
			lines = append(lines, fmt.Sprintf("%d %s|%s|%v%s", record.Offset, b.Sensors[next], at, b.Values[next*width:][:width], r.Label(i)))
			next++
		}
	}
	return lines
}
