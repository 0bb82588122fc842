package decode_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/schemas"
)

// A shape is a random schema, with its name in a union and a maker of its values.
type shape struct {
	schema, branch string
	value          func() any
}

func randomShape(random *rand.Rand, depth int) shape {
	name := fmt.Sprintf("N%d", random.Uint64())
	scalars := []shape{
		{`"double"`, "double", func() any { return random.NormFloat64() }},
		{`"float"`, "float", func() any { return random.Float32() }},
		{`"long"`, "long", func() any { return int64(random.Uint64()) >> random.IntN(64) }},
		{`"int"`, "int", func() any { return int32(random.Uint32()) }},
		{`"boolean"`, "boolean", func() any { return random.IntN(2) == 0 }},
		{`"string"`, "string", func() any { return strings.Repeat("x", random.IntN(200)) }},
		{`"bytes"`, "bytes", func() any { return []byte{0xff} }},
		{`{"type":"enum","name":"` + name + `","symbols":["X","Y"]}`, name, func() any { return "Y" }},
		{`{"type":"fixed","name":"` + name + `","size":3}`, name, func() any { return []byte("xyz") }},
	}
	if depth > 3 || random.IntN(2) == 0 {
		return scalars[random.IntN(len(scalars))]
	}
	a, b := nullable(random, randomShape(random, depth+1)), nullable(random, randomShape(random, depth+1))
	return []shape{
		{`{"type":"array","items":` + a.schema + `}`, "array", func() any { return []any{a.value(), a.value()}[:random.IntN(3)] }},
		{`{"type":"map","values":` + a.schema + `}`, "map", func() any { return map[string]any{"k": a.value(), "m": a.value()} }},
		{fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"a","type":%s},{"name":"b","type":%s}]}`, name, a.schema, b.schema),
			name, func() any { return map[string]any{"a": a.value(), "b": b.value()} }},
	}[random.IntN(3)]
}

func nullable(random *rand.Rand, s shape) shape {
	if random.IntN(2) == 0 {
		return s
	}
	return shape{schema: []string{`["null",` + s.schema + `]`, `[` + s.schema + `,"null"]`}[random.IntN(2)], value: func() any {
		if random.IntN(4) == 0 {
			return nil
		}
		return goavro.Union(s.branch, s.value())
	}}
}

// numbersOf lists by path the numbers in a value as goavro gives it.
func numbersOf(native any, path string, numbers map[string]float64) {
	switch v := native.(type) {
	case map[string]any:
		for key, member := range v {
			if len(key) > 1 { // A union's branch: the fields and keys have one letter.
				numbersOf(member, path, numbers)
			} else {
				numbersOf(member, strings.TrimPrefix(path+"."+key, "."), numbers)
			}
		}
	case []any:
		for i, item := range v {
			numbersOf(item, path+"."+strconv.Itoa(i), numbers)
		}
	case float64:
		numbers[path] = v
	case float32:
		numbers[path] = float64(v)
	case int64:
		numbers[path] = float64(v)
	case int32:
		numbers[path] = float64(v)
	}
}

// requireSameAsGoavro projects data onto a random part of its numbers.
func requireSameAsGoavro(t *testing.T, random *rand.Rand, format *decode.Format, codec *goavro.Codec, data []byte) {
	native, _, err := codec.NativeFromBinary(data)
	require.NoError(t, err)
	numbers := map[string]float64{}
	numbersOf(native, "", numbers)
	features, want := []string{"z"}, []float64{numbers["z"]}
	for path := range numbers {
		features = append(features, path)
	}
	slices.Sort(features[1:])
	features = append(features[:1], slices.DeleteFunc(features[1:], func(path string) bool { return path == "z" || random.IntN(2) == 0 })...)
	for _, path := range features[1:] {
		want = append(want, numbers[path])
	}
	require.Equal(t, want, appendAll(t, format.Decoder(features), messages(string(data))).Values, codec.Schema())
}

func TestProjectionAgreesWithGoavroOnRandomSchemas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		a, b := nullable(random, randomShape(random, 0)), randomShape(random, 0)
		schema := fmt.Sprintf(`{"type":"record","name":"R","fields":[{"name":"a","type":%s},{"name":"b","type":%s},{"name":"z","type":"int"}]}`, a.schema, b.schema)
		codec, err := goavro.NewCodec(schema)
		require.NoError(t, err)
		format := open(t, config.Input{Schema: schemaFile(t, schema)})
		for z := range 5 {
			data, err := codec.BinaryFromNative(nil, map[string]any{"a": a.value(), "b": b.value(), "z": z})
			require.NoError(t, err)
			requireSameAsGoavro(t, random, format, codec, data)
			assert.Equal(t, []string{"rejected: malformed", "rejected: malformed"},
				describe(appendAll(t, format.Decoder([]string{"z"}), messages(string(data)+"\x00", string(data[:len(data)-1])+"\x80"))))
		}
	}
}

// FuzzProjection checks that whatever we read, goavro reads alike.
func FuzzProjection(f *testing.F) {
	const schema = `{"type":"record","name":"Node","fields":[{"name":"z","type":"long"},{"name":"s","type":"string"},
		{"name":"l","type":{"type":"array","items":["null","long"]}},{"name":"n","type":["null","Node"]}]}`
	codec, err := goavro.NewCodec(schema)
	require.NoError(f, err)
	format := open(f, config.Input{Schema: schemaFile(f, schema)})
	f.Add([]byte{2, 2, 'x', 4, 0, 2, 9, 0, 2, 4, 0, 1, 4, 2, 7, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		if appendAll(t, format.Decoder([]string{"z"}), messages(string(data))).Records[0].Rejection == nil {
			requireSameAsGoavro(t, rand.New(rand.NewPCG(1, 1)), format, codec, data)
		}
	})
}

// FuzzOwnSchema checks the short cut for our own schema against the general projection.
func FuzzOwnSchema(f *testing.F) {
	encoder := schemas.NewReadingEncoder(labFeatures)
	f.Add(encoder.Append(nil, []byte("12"), 1e15, []float64{1, math.NaN(), 3, 4}))
	f.Add(encoder.Append(nil, nil, schemas.NoTime, []float64{1, math.Inf(1), 3, 4}))
	f.Add(encoder.Append(nil, []byte("e\u0301"), math.MaxInt64, []float64{1, 2, 3, 4}))
	short, general := open(f, config.Input{}).Decoder(labFeatures), open(f, config.Input{Missing: []string{"word"}}).Decoder(labFeatures)
	f.Fuzz(func(t *testing.T, data []byte) {
		if !strings.Contains(string(data), "word") {
			require.Equal(t, describe(appendAll(t, general, messages(string(data)))), describe(appendAll(t, short, messages(string(data)))))
		}
	})
}

func TestLogicalTypesInEachFraming(t *testing.T) {
	at := time.Date(1971, 2, 3, 4, 5, 6, 0, time.UTC) // Too early for its size to tell the unit.
	for logical, written := range map[string]any{
		"timestamp-millis": at, "timestamp-micros": at, "timestamp-nanos": at.UnixNano(),
		"local-timestamp-millis": at.Add(time.Hour).UnixMilli(),
	} {
		schema := `{"type":"record","name":"R","fields":[{"name":"ts","type":{"type":"long","logicalType":"` + logical + `"}},
			{"name":"device","type":{"type":"enum","name":"D","symbols":["a","b"]}},{"name":"idle","type":["null","float"]},
			{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}]}`
		codec, err := goavro.NewCodec(schema)
		require.NoError(t, err)
		native := map[string]any{"ts": written, "device": "b", "idle": nil, "price": big.NewRat(-123456, 100)}
		bare, err := codec.BinaryFromNative(nil, native)
		require.NoError(t, err)
		single, err := codec.SingleFromNative(nil, native)
		require.NoError(t, err)
		for format, value := range map[string]string{"auto": string(bare), "avro": string(single), "confluent": "\x00\x00\x00\x00\x01" + string(bare)} {
			features, batch := decodeAll(t, config.Input{InputFormat: format, Schema: schemaFile(t, schema), TimeZone: "Europe/Rome"}, messages(value))
			assert.Equal(t, []string{"idle", "price"}, features)
			assert.Equal(t, []string{"b|1971-02-03T04:05:06Z|[NaN -1234.56]"}, describe(batch), logical)
		}
	}
}

func TestBlockCountsOfBillionsAreRefused(t *testing.T) {
	schema := schemaFile(t, `{"type":"record","name":"R","fields":[{"name":"l","type":{"type":"array","items":"null"}},{"name":"z","type":"int"}]}`)
	for _, feature := range []string{"z", "l.0"} {
		for _, count := range []int64{4e9, -4e9, math.MinInt64} {
			value := append(binary.AppendVarint(nil, count), 0, 0, 0)
			batch := appendAll(t, open(t, config.Input{Schema: schema}).Decoder([]string{feature}), messages(string(value)))
			assert.ErrorContains(t, batch.Records[0].Rejection, "more than 1048576 values")
		}
	}
}
