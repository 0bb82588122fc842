package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/segmentio/kafka-go/compress"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/internal/record"
)

const ampleBudget = 1 << 30

// plainBatch holds the values from an offset on.
func plainBatch(offset int64, texts ...string) batch {
	d := newDraft()
	for i, text := range texts {
		d.add(&record.Message{Key: []byte("sensor"), Value: []byte(text)}, int64(1000+i))
	}
	b := d.seal(identity{id: -1}, 0)
	binary.BigEndian.PutUint64(b, uint64(offset))
	return b
}

// rewritten returns b with another body, and a header that agrees with it.
func rewritten(b batch, codec compress.Compression, count int32, body []byte) batch {
	b = slices.Concat(b[:atRecords], body)
	binary.BigEndian.PutUint32(b[atLength:], uint32(len(b)-atLeaderEpoch))
	binary.BigEndian.PutUint16(b[atAttributes:], uint16(codec))
	binary.BigEndian.PutUint32(b[atCount:], uint32(count))
	binary.BigEndian.PutUint32(b[atChecksum:], b.checksum())
	return b
}

type packer struct {
	codec compress.Compression
	pack  func([]byte) []byte
}

func streamPacker(codec compress.Compression) packer {
	return packer{codec, func(plain []byte) []byte {
		var packed bytes.Buffer
		writer := codec.Codec().NewWriter(&packed)
		_, _ = writer.Write(plain)
		_ = writer.Close()
		return packed.Bytes()
	}}
}

var packers = map[string]packer{
	"none":        {compress.None, bytes.Clone},
	"gzip":        streamPacker(compress.Gzip),
	"lz4":         streamPacker(compress.Lz4),
	"zstd stream": streamPacker(compress.Zstd),
	"zstd frame":  {compress.Zstd, func(plain []byte) []byte { return zstdEncoder().EncodeAll(plain, nil) }},
	"snappy":      {compress.Snappy, func(plain []byte) []byte { return snappy.Encode(nil, plain) }},
	"snappy java": {compress.Snappy, func(plain []byte) []byte { return xerial.Encode(nil, plain) }},
}

func (p packer) batch(b batch) batch {
	return rewritten(b, p.codec, b.int32(atCount), p.pack(b[atRecords:]))
}

func TestUnpack(t *testing.T) {
	emptied := func(offset int64) batch { return rewritten(plainBatch(offset, "x", "y"), 0, 0, nil) }
	tailCompacted := rewritten(plainBatch(0, "a", "b", "c"), 0, 1, plainBatch(0, "a")[atRecords:])
	for name, test := range map[string]struct {
		raw        []byte
		from, next int64
		want       []string
	}{
		"empty batches in a row":  {slices.Concat(emptied(0), emptied(2), plainBatch(4, "a")), 0, 5, []string{"a"}},
		"empty last batch":        {slices.Concat(plainBatch(0, "a"), emptied(1)), 0, 3, []string{"a"}},
		"last records compacted":  {tailCompacted, 0, 3, []string{"a"}},
		"batch starts earlier":    {plainBatch(5, "a", "b", "c"), 6, 8, []string{"b", "c"}},
		"last batch is cut short": {slices.Concat(plainBatch(0, "a"), plainBatch(1, "b")[:65]), 0, 1, []string{"a"}},
	} {
		records := Records{raw: test.raw, Next: test.from}
		require.NoError(t, records.unpack(ampleBudget), name)
		assert.Equal(t, test.want, values(records.Messages), name)
		assert.Equal(t, test.next, records.Next, name)
	}
}

func TestEveryCodecKeepsEarlierBatchesIntact(t *testing.T) {
	for name, packer := range packers {
		var records Records
		var want []string
		for i := range 40 {
			want = append(want, string(bytes.Repeat([]byte{byte(i)}, 50*i*i)))
			records.raw = append(records.raw, packer.batch(plainBatch(int64(i), want[i]))...)
		}
		for range 2 { // The second time, the buffers have room.
			records = Records{raw: records.raw, plain: records.plain[:0], Messages: records.Messages[:0]}
			require.NoError(t, records.unpack(ampleBudget), name)
			require.True(t, slices.Equal(want, values(records.Messages)), name)
		}
	}
}

func TestDamageIsReportedAfterTheGoodRecords(t *testing.T) {
	damaged := plainBatch(1, "b")
	damaged[len(damaged)-2]++
	records := &Records{raw: slices.Concat(plainBatch(0, "a"), damaged)}
	require.NoError(t, unpackAll("topic", []*Records{records}, maxPartitionBytes))
	assert.Equal(t, []string{"a"}, values(records.Messages))

	err := unpackAll("topic", []*Records{{raw: damaged, Next: records.Next}}, maxPartitionBytes)
	assert.EqualError(t, err, "partition 0, offset 1: unreadable record batch: its checksum is wrong")

	gzipped := packers["gzip"].batch(plainBatch(0, "a"))
	err = (&Records{raw: rewritten(gzipped, compress.Gzip, 1, gzipped[atRecords:len(gzipped)-9])}).unpack(ampleBudget)
	require.ErrorIs(t, err, ErrCorrupt)
	assert.False(t, Transient(err))
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestBombsAreRefusedWithinAMemoryCap(t *testing.T) {
	zeros := make([]byte, 16<<20)
	javaSnappy := xerial.Encode(nil, zeros)
	bombs := map[string]packer{ // Each would give 128 MiB or a gigabyte.
		"snappy":      {compress.Snappy, func([]byte) []byte { return binary.AppendUvarint(nil, 1<<30) }},
		"snappy java": {compress.Snappy, func([]byte) []byte { return append(javaSnappy, bytes.Repeat(javaSnappy[16:], 7)...) }},
	}
	for _, name := range []string{"gzip", "lz4", "zstd stream", "zstd frame"} {
		bombs[name] = packer{packers[name].codec, func([]byte) []byte { return bytes.Repeat(packers[name].pack(zeros), 64) }}
	}
	for name, bomb := range bombs {
		records := Records{raw: bomb.batch(plainBatch(0, "a"))}
		var err error
		allocated := allocatedBy(func() { err = records.unpack(ampleBudget) })
		assert.ErrorIs(t, err, errTooLarge, name)
		assert.Less(t, allocated, uint64(3*MaxBatchBytes), "%s, garbage included", name)
	}

	for _, count := range []int32{2_000_000_000, MaxBatchRecords + 1} {
		records := Records{raw: rewritten(plainBatch(0, "a"), compress.None, count, make([]byte, 4<<20))}
		assert.Less(t, allocatedBy(func() { assert.ErrorIs(t, records.unpack(ampleBudget), ErrCorrupt) }), uint64(1<<20))
	}
}

func TestAFetchOfManyDenseBatchesIsUnpackedInPart(t *testing.T) {
	records := &Records{}
	for offset := range int64(100) {
		records.raw = append(records.raw, packers["zstd frame"].batch(plainBatch(offset, string(make([]byte, 1<<20))))...)
	}
	require.NoError(t, unpackAll("topic", []*Records{records}, maxPartitionBytes))
	assert.Len(t, records.Messages, unpackedShares)
	assert.EqualValues(t, unpackedShares, records.Next)
}

// FuzzBatch repairs the checksum, so that mutations reach the parser. What we accept, franz-go must read alike.
func FuzzBatch(f *testing.F) {
	for _, packer := range packers {
		f.Add(uint8(packer.codec), int32(3), []byte(packer.batch(plainBatch(0, "a", "", "ccc"))[atRecords:]))
	}
	withHeaders := newDraft()
	withHeaders.add(&record.Message{Headers: record.Headers{}.Add("k", []byte("v")).Add("null", nil)}, 1)
	f.Add(uint8(0), int32(1), []byte(withHeaders.bytes[atRecords:]))
	header, decompressor := plainBatch(7, make([]string, 100)...), kgo.DefaultDecompressor()

	f.Fuzz(func(t *testing.T, codec uint8, count int32, body []byte) {
		records := Records{raw: rewritten(header, compress.Compression(codec&codecBits), count, body)}
		if err := records.unpack(ampleBudget); err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			return
		}
		require.Len(t, records.Messages, int(count))
		oracle, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{},
			&kmsg.FetchResponseTopicPartition{RecordBatches: records.raw}, decompressor, nil)
		if len(oracle.Records) != int(count) {
			return // It is stricter about headers, which we leave unparsed.
		}
		for i, r := range oracle.Records {
			want, got := fromOracle(r), records.Messages[i]
			require.Equal(t, []any{want.Offset, want.Key, want.Value}, []any{got.Offset, got.Key, got.Value})
		}
	})
}

func FuzzFetchReply(f *testing.F) {
	reply := kmsg.FetchResponse{Version: fetchVersion, Topics: []kmsg.FetchResponseTopic{{Topic: "t", Partitions: []kmsg.FetchResponseTopicPartition{
		{Partition: 0, RecordBatches: plainBatch(0, "a"), AbortedTransactions: []kmsg.FetchResponseTopicPartitionAbortedTransaction{{ProducerID: 1}}},
		{Partition: 1},
	}}}}
	f.Add(reply.AppendTo(make([]byte, 4)))
	f.Fuzz(func(t *testing.T, body []byte) {
		sized := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
		fetched, err := readFetchReply(bytes.NewReader(sized), []fetch.RequestPartition{{Partition: 0}, {Partition: 1}})
		if err != nil {
			return
		}
		oracle := kmsg.FetchResponse{Version: fetchVersion}
		if oracle.ReadFrom(body[4:]) != nil {
			return // It takes only -1 for null, and we any negative length.
		}
		for i, want := range oracle.Topics[0].Partitions {
			require.Equal(t, []any{want.Partition, want.LastStableOffset, string(want.RecordBatches)},
				[]any{fetched[i].Partition, fetched[i].LastStable, string(fetched[i].raw)})
		}
		_ = unpackAll("t", fetched, minPartitionBytes)
	})
}

func BenchmarkUnpack(b *testing.B) {
	texts := make([]string, 1000)
	for i := range texts {
		texts[i] = fmt.Sprintf("%53d", i*i*7919)
	}
	for name, packer := range packers {
		b.Run(name, func(b *testing.B) {
			records := Records{raw: packer.batch(plainBatch(0, texts...))}
			for b.Loop() {
				records = Records{raw: records.raw, plain: records.plain[:0], Messages: records.Messages[:0]}
				require.NoError(b, records.unpack(ampleBudget))
			}
			b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds()/1e6, "Mrecords/s")
		})
	}
}
