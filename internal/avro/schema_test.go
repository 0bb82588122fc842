package avro_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/avro"
)

func fingerprint(t *testing.T, text string, references ...string) uint64 {
	t.Helper()
	schema, err := avro.Parse(text, references...)
	require.NoError(t, err)
	return schema.Fingerprint()
}

func TestFingerprintIgnoresWhatDoesNotShapeTheData(t *testing.T) {
	assert.Equal(t, uint64(8247732601305521295), fingerprint(t, `"int"`))
	assert.Equal(t, fingerprint(t, `"long"`), fingerprint(t, `{"type":"long","logicalType":"timestamp-millis"}`))
	inline := fingerprint(t, `{"type":"record","name":"a.A","doc":"x","fields":[
		{"name":"b","type":{"type":"fixed","name":"B","namespace":"b","size":2}},{"name":"next","type":["null","A"]}]}`)
	assert.Equal(t, inline, fingerprint(t,
		`{"type":"record","name":"A","namespace":"a","fields":[{"name":"b","type":"b.B"},{"name":"next","type":["null","a.A"]}]}`,
		`{"type":"fixed","name":"b.B","size":2}`))
}

func TestFingerprintsOfApacheAvrosVectors(t *testing.T) {
	data := os.Getenv("ESCALIER_DATA")
	if data == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	text, err := os.ReadFile(filepath.Join(data, "files/avro/data/schema-tests.txt"))
	require.NoError(t, err)
	vectors := regexp.MustCompile(`<<INPUT\s([^<]+?)(?:\nINPUT)?\n<<canonical [^\n]+\n<<fingerprint (-?\d+)`).FindAllStringSubmatch(string(text), -1)
	require.Greater(t, len(vectors), 20)
	for _, vector := range vectors {
		assert.Equal(t, vector[2], strconv.FormatInt(int64(fingerprint(t, vector[1])), 10), vector[1])
	}
}

func TestBadSchemas(t *testing.T) {
	for text, cause := range map[string]string{
		`{`:                 "end of JSON",
		`"real"`:            `unknown type "real"`,
		`{"type":"array"}`:  "a type is missing",
		`{"type":"record"}`: "a record has no name",
		`[["int"]]`:         "a union holds a union",
	} {
		_, err := avro.Parse(text)
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"type":"record","name":"A","fields":[{"name":"a","type":["null","A"]},{"name":"b","type":{"type":"array","items":"null"}}]}`, []byte{2, 0, 4, 0, 0})
	f.Add(`{"type":"map","values":{"type":"fixed","name":"F","size":1}}`, []byte{2, 2, 'k', 7, 0})
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		schema, err := avro.Parse(text)
		if err != nil {
			return
		}
		var r avro.Reader
		r.Reset(data)
		r.Skip(schema, 0)
		require.LessOrEqual(t, len(r.Rest()), len(data))
		require.Equal(t, schema.Fingerprint(), fingerprint(t, text))
	})
}
