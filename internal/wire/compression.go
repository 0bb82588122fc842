package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/segmentio/kafka-go/compress"
)

// maxZstdWindow is what zstd's highest level declares. Only the part that a batch fills is touched.
const maxZstdWindow = 128 << 20

// The options are constant and valid, so neither constructor can fail.
var (
	zstdDecoders = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return decoder
	}}
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		return encoder
	})
)

// decompress returns a batch's records, which it keeps in r.plain if they were compressed.
func (r *Records) decompress(codecBits uint16, body []byte) ([]byte, error) {
	codec := compress.Compression(codecBits)
	if codec == compress.None {
		return body, nil
	}
	spare := r.plain[len(r.plain):]
	var plain []byte
	var err error
	switch codec {
	case compress.Snappy:
		plain, err = decodeSnappy(spare, body)
	case compress.Zstd:
		decoder := zstdDecoders.Get().(*zstd.Decoder)
		defer zstdDecoders.Put(decoder)
		if err = decoder.Reset(bytes.NewReader(body)); err == nil {
			plain, err = decodeStream(spare, decoder)
		}
	case compress.Gzip, compress.Lz4:
		stream := codec.Codec().NewReader(bytes.NewReader(body))
		defer stream.Close()
		plain, err = decodeStream(spare, stream)
	default:
		return nil, fmt.Errorf("it has the unknown compression %d", codecBits)
	}
	switch {
	case len(plain) > MaxBatchBytes || errors.Is(err, xerial.ErrDstTooSmall):
		return nil, errTooLarge
	case err != nil:
		// Not wrapped: an early end here is damage, not the network failure that it would pass for.
		return nil, fmt.Errorf("%s: %s", codec, err.Error())
	}
	if r.inflated += len(plain); cap(plain) == cap(spare) {
		r.plain = r.plain[:len(r.plain)+len(plain)]
	} else {
		r.plain = plain // Earlier messages keep the smaller buffer alive.
	}
	return plain, nil
}

// roomier returns an empty buffer of more than size bytes. It grows fast and ends just past the
// limit, so that a bomb leaves little garbage.
func roomier(size int) []byte {
	if size >= MaxBatchBytes/8 {
		return make([]byte, 0, MaxBatchBytes+1)
	}
	return make([]byte, 0, 4*size+4096)
}

// decodeSnappy reads a raw block or the Java client's framing, with ever more room up to the limit.
func decodeSnappy(dst, body []byte) ([]byte, error) {
	for {
		plain, err := xerial.DecodeCapped(dst, body)
		if !errors.Is(err, xerial.ErrDstTooSmall) || cap(dst) > MaxBatchBytes {
			return plain, err
		}
		dst = roomier(max(cap(dst), len(body)))
	}
}

// decodeStream stops soon after the limit.
func decodeStream(dst []byte, stream io.Reader) ([]byte, error) {
	for len(dst) <= MaxBatchBytes {
		if len(dst) == cap(dst) {
			dst = append(roomier(cap(dst)), dst...)
		}
		n, err := stream.Read(dst[len(dst):cap(dst)])
		if dst = dst[:len(dst)+n]; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return dst, nil
}
