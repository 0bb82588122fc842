package avro

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// ContainerMagic begins an object container file.
const ContainerMagic = "Obj\x01"

// MaxBlockSize is the largest block of a container, before and after decompression.
const MaxBlockSize = 32 << 20

var errBlockSize = fmt.Errorf("a block is larger than %d MiB", MaxBlockSize>>20)

// A Container reads the data of an object container file one by one.
type Container struct {
	// Schema is the text of the writer's schema.
	Schema string

	schema     *Schema
	source     *bufio.Reader
	decompress func(dst *bytes.Buffer, block []byte) error
	sync       [16]byte
	stored     bytes.Buffer
	expanded   bytes.Buffer
	block      []byte
	left       int64
}

// NewContainer reads the header of a file that begins with ContainerMagic.
func NewContainer(source io.Reader) (*Container, error) {
	c := &Container{source: bufio.NewReader(source)}
	if err := c.readHeader(); err != nil {
		return nil, fmt.Errorf("header of the Avro container: %w", cutShort(err))
	}
	return c, nil
}

func (c *Container) readHeader() error {
	if _, err := c.source.Discard(len(ContainerMagic)); err != nil {
		return err
	}
	codec, err := c.readMetadata()
	if err != nil {
		return err
	}
	if c.schema, err = Parse(c.Schema); err != nil {
		return err
	}
	if c.decompress, err = decompressor(codec); err != nil {
		return err
	}
	_, err = io.ReadFull(c.source, c.sync[:])
	return err
}

func (c *Container) readMetadata() (codec string, err error) {
	for {
		count, err := binary.ReadVarint(c.source)
		if count < 0 {
			count = -count
			_, err = binary.ReadVarint(c.source)
		}
		if err != nil || count == 0 {
			return codec, err
		}
		for range count {
			if err := c.readBytes(); err != nil {
				return "", err
			}
			key := c.stored.String()
			if err := c.readBytes(); err != nil {
				return "", err
			}
			switch key {
			case "avro.schema":
				c.Schema = c.stored.String()
			case "avro.codec":
				codec = c.stored.String()
			}
		}
	}
}

// readBytes reads a length and that many bytes into stored.
func (c *Container) readBytes() error {
	size, err := binary.ReadVarint(c.source)
	if err != nil {
		return err
	}
	if uint64(size) > MaxBlockSize {
		return errBlockSize
	}
	c.stored.Reset()
	_, err = io.CopyN(&c.stored, c.source, size)
	return err
}

// Next returns the next datum, which is valid until the next call, or io.EOF.
func (c *Container) Next() ([]byte, error) {
	for c.left == 0 {
		if len(c.block) > 0 {
			return nil, errors.New("a block of the Avro container holds more than its count says")
		}
		if _, err := c.source.Peek(1); err != nil {
			return nil, err
		}
		if err := c.readBlock(); err != nil {
			return nil, fmt.Errorf("block of the Avro container: %w", cutShort(err))
		}
	}
	r := Reader{data: c.block}
	if r.Skip(c.schema, 0); r.err != nil {
		return nil, fmt.Errorf("record of the Avro container: %w", r.err)
	}
	datum := c.block[:r.at]
	c.block, c.left = r.Rest(), c.left-1
	return datum, nil
}

func (c *Container) readBlock() error {
	count, err := binary.ReadVarint(c.source)
	if err != nil {
		return err
	}
	if err := c.readBytes(); err != nil {
		return err
	}
	var sync [16]byte
	if _, err := io.ReadFull(c.source, sync[:]); err != nil {
		return err
	}
	if sync != c.sync {
		return errors.New("its sync marker is wrong, so the file is damaged")
	}
	c.expanded.Reset()
	if err := c.decompress(&c.expanded, c.stored.Bytes()); err != nil {
		return err
	}
	if uint64(count) > uint64(c.expanded.Len()) {
		return fmt.Errorf("it claims %d records in %d bytes", count, c.expanded.Len())
	}
	c.block, c.left = c.expanded.Bytes(), count
	return nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}

func decompressor(codec string) (func(*bytes.Buffer, []byte) error, error) {
	switch codec {
	case "", "null":
		return func(dst *bytes.Buffer, block []byte) error { return expand(dst, bytes.NewReader(block)) }, nil
	case "deflate":
		return func(dst *bytes.Buffer, block []byte) error {
			return expand(dst, flate.NewReader(bytes.NewReader(block)))
		}, nil
	case "bzip2":
		return func(dst *bytes.Buffer, block []byte) error {
			return expand(dst, bzip2.NewReader(bytes.NewReader(block)))
		}, nil
	case "snappy":
		return expandSnappy, nil
	case "zstandard":
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBlockSize))
		return func(dst *bytes.Buffer, block []byte) error {
			if err := decoder.Reset(bytes.NewReader(block)); err != nil {
				return err
			}
			return expand(dst, decoder)
		}, err
	}
	return nil, fmt.Errorf("the codec %q is not supported: use null, deflate, snappy, zstandard or bzip2", codec)
}

func expand(dst *bytes.Buffer, source io.Reader) error {
	// Stopping short of the limit keeps the buffer from doubling past it.
	size, err := dst.ReadFrom(io.LimitReader(source, MaxBlockSize-bytes.MinRead))
	if size == MaxBlockSize-bytes.MinRead {
		return errBlockSize
	}
	return err
}

func expandSnappy(dst *bytes.Buffer, block []byte) error {
	end := max(0, len(block)-crc32.Size)
	size, err := snappy.DecodedLen(block[:end])
	if err != nil {
		return err
	}
	if size > MaxBlockSize {
		return errBlockSize
	}
	dst.Grow(size)
	data, err := snappy.Decode(dst.AvailableBuffer()[:size], block[:end])
	if err != nil {
		return err
	}
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(block[end:]) {
		return errors.New("its checksum is wrong, so the file is damaged")
	}
	dst.Write(data)
	return nil
}
