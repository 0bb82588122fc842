package avro_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"runtime"
	"testing"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/avro"
)

func readAll(file []byte) (data []string, err error) {
	container, err := avro.NewContainer(bytes.NewReader(file))
	for err == nil {
		var datum []byte
		if datum, err = container.Next(); err == nil {
			data = append(data, string(datum))
		}
	}
	if errors.Is(err, io.EOF) {
		return data, nil
	}
	return data, err
}

func written(t testing.TB, codec string) []byte {
	var file bytes.Buffer
	writer, err := goavro.NewOCFWriter(goavro.OCFConfig{W: &file, Schema: `"string"`, CompressionName: codec})
	require.NoError(t, err)
	require.NoError(t, writer.Append([]any{"a", "bc"}))
	require.NoError(t, writer.Append([]any{"def"}))
	return file.Bytes()
}

// handMade returns a container with one block.
func handMade(schema, codec string, count int64, block []byte) []byte {
	file := append([]byte(avro.ContainerMagic), 4)
	for _, text := range []string{"avro.schema", schema, "avro.codec", codec} {
		file = append(binary.AppendVarint(file, int64(len(text))), text...)
	}
	sync := bytes.Repeat([]byte{7}, 16)
	file = binary.AppendVarint(binary.AppendVarint(append(append(file, 0), sync...), count), int64(len(block)))
	return append(append(file, block...), sync...)
}

func TestContainersOfEachCodec(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	// Go has no bzip2 writer.
	bzipped, err := hex.DecodeString("425a68393141592653598c223261000000410015003f00200031064c4101a7a9a34620e7e2ee48a70a121184464c20")
	require.NoError(t, err)
	for _, file := range [][]byte{
		handMade(`"string"`, "bzip2", 3, bzipped),
		written(t, "null"), written(t, "deflate"), written(t, "snappy"),
		handMade(`"string"`, "zstandard", 3, encoder.EncodeAll([]byte("\x02a\x04bc\x06def"), nil)),
	} {
		data, err := readAll(file)
		require.NoError(t, err)
		assert.Equal(t, []string{"\x02a", "\x04bc", "\x06def"}, data)
	}
}

func TestDamagedContainers(t *testing.T) {
	whole, flipped := written(t, "snappy"), written(t, "snappy")
	flipped[len(flipped)-17]++
	for cause, file := range map[string][]byte{
		"cut short":           whole[:len(whole)-1],
		"checksum is wrong":   flipped,
		"sync marker":         append(whole[:len(whole)-1:len(whole)-1], whole[len(whole)-1]+1),
		`"xz" is not`:         handMade(`"int"`, "xz", 1, []byte{0}),
		"more than its count": handMade(`"int"`, "null", 1, []byte{0, 0}),
	} {
		_, err := readAll(file)
		assert.ErrorContains(t, err, cause)
	}
}

func TestBombsAreRefusedInBoundedMemory(t *testing.T) {
	// Each piece expands to a MiB of zeros, and pieces may follow one another.
	var piece bytes.Buffer
	deflater, err := flate.NewWriter(&piece, flate.BestSpeed)
	require.NoError(t, err)
	_, _ = deflater.Write(make([]byte, 1<<20))
	require.NoError(t, deflater.Flush())
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	const billions = 4_000_000_000
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"larger than 32 MiB", handMade(`"int"`, "deflate", 1, bytes.Repeat(piece.Bytes(), 1000))},
		{"larger than 32 MiB", handMade(`"int"`, "zstandard", 1, bytes.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), 4000))},
		{"larger than 32 MiB", handMade(`"int"`, "snappy", 1, append(binary.AppendUvarint(nil, 2_000_000_000), 0, 0, 0, 0, 0))},
		{"claims 4000000000 records", handMade(`"null"`, "null", billions, nil)},
		{"more than 1048576 values", handMade(`{"type":"array","items":"null"}`, "null", 1, binary.AppendVarint(nil, billions))},
		{"nested more than 32", handMade(`{"type":"record","name":"A","fields":[{"name":"a","type":"A"}]}`, "null", 1, []byte{0})},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readAll(c.file)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, c.cause)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(3*avro.MaxBlockSize), c.cause)
	}
}

func FuzzContainer(f *testing.F) {
	for _, codec := range []string{"null", "deflate", "snappy"} {
		f.Add(written(f, codec))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		data, _ := readAll(file)
		for _, datum := range data {
			require.LessOrEqual(t, len(datum), avro.MaxBlockSize)
		}
	})
}
