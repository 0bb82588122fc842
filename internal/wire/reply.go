package wire

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

// maxAborted bounds a reply's list of aborted transactions, each of which takes a batch or more.
const maxAborted = 1 << 20

type abortedTransaction struct{ Producer, FirstOffset int64 }

// A replyReader reads a reply's fields from the connection. Its first error sticks.
type replyReader struct {
	source *io.LimitedReader
	err    error
}

func (r *replyReader) read(fields any) {
	if r.err == nil {
		r.err = binary.Read(r.source, binary.BigEndian, fields)
	}
}

func (r *replyReader) require(sound bool) bool {
	if r.err == nil && !sound {
		r.err = errBadReply
	}
	return r.err == nil
}

// readFetchReply reads a version 11 reply about one topic. Each partition's batches go from the
// connection straight into a buffer of their own, and stay there.
func readFetchReply(conn io.Reader, asked []fetch.RequestPartition) ([]*Records, error) {
	var size int32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	reply := replyReader{source: &io.LimitedReader{R: conn, N: int64(size)}}
	var head struct {
		Correlation, ThrottleTime int32
		Code                      int16
		Session, Topics           int32
	}
	if reply.read(&head); head.Code != 0 {
		return nil, kafka.Error(head.Code)
	}
	if reply.err == nil && head.Topics == 0 {
		return nil, kafka.ThrottlingQuotaExceeded // Kafka's answer to a client over its quota is an empty reply.
	}
	var nameLength uint16
	var partitions int32
	reply.read(&nameLength)
	reply.read(make([]byte, nameLength))
	reply.read(&partitions)
	reply.require(head.Topics == 1 && int(partitions) == len(asked))

	offsets := make(map[int32]int64, len(asked))
	for _, partition := range asked {
		offsets[partition.Partition] = partition.FetchOffset
	}
	fetched := make([]*Records, 0, len(asked))
	for len(offsets) > 0 && reply.err == nil {
		records := reply.readPartition()
		offset, wanted := offsets[records.Partition]
		reply.require(wanted)
		delete(offsets, records.Partition)
		records.Next = offset
		fetched = append(fetched, records)
	}
	reply.require(reply.source.N == 0)
	return fetched, reply.err
}

func (r *replyReader) readPartition() *Records {
	var head struct {
		Partition                           int32
		Code                                int16
		HighWatermark, LastStable, LogStart int64
		Aborted                             int32
	}
	r.read(&head)
	var aborted []abortedTransaction
	if r.require(head.Aborted <= maxAborted && int64(head.Aborted)*16 <= r.source.N) && head.Aborted > 0 {
		aborted = make([]abortedTransaction, head.Aborted)
		r.read(aborted)
	}
	var body struct{ PreferredReplica, Size int32 }
	r.read(&body)

	records := new(Records)
	switch {
	case !r.require(int64(body.Size) <= r.source.N):
	case body.Size > MaxBatchBytes:
		r.err = fmt.Errorf("partition %d: %w: %w", head.Partition, ErrCorrupt, errTooLarge)
	case body.Size > 0:
		records = recordsPool.Get().(*Records)
		records.raw = slices.Grow(records.raw, int(body.Size))[:body.Size]
		_, r.err = io.ReadFull(r.source, records.raw)
	}
	records.Partition, records.code, records.aborted = head.Partition, head.Code, aborted
	records.HighWatermark, records.LastStable = head.HighWatermark, head.LastStable
	return records
}
