// Package checkpoint keeps a task's state in a compacted topic.
//
// The state is a set of named units (a model, say), each of named parts. Every part is cut into
// pieces of one compressed record each, and a commit writes only the pieces that changed, followed by a
// manifest. The manifest holds the count of the live pieces and the sum of their hashes, so it stays
// small however many there are, and still exposes one that is missing, stale or altered.
package checkpoint

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
)

// pieceSize trades the cost of a record against that of rewriting bytes that did not change.
const pieceSize = 1024

// manifestName cannot be a piece's name, which holds slashes.
const manifestName = "manifest"

// Units maps each unit to its parts.
type Units = map[string]map[string][]byte

// Location says where a task's checkpoint is kept.
type Location struct {
	Topic string
	// Group and InputTopic name the deployment, so that several can share the topic.
	Group, InputTopic string
	// Task is also the partition of Topic.
	Task int32
}

// prefix begins the key of each of the task's records.
func (l Location) prefix() string {
	return fmt.Sprintf("%s/%s/%d/", url.PathEscape(l.Group), l.InputTopic, l.Task)
}

// A part names a part of a unit.
type part struct{ unit, name string }

// stem begins the name of each of the part's pieces; their index follows.
func (p part) stem() string {
	return url.PathEscape(p.unit) + "/" + url.PathEscape(p.name) + "/"
}

// partBegunBy returns the part whose first piece has that name.
func partBegunBy(name string) (p part, ok bool) {
	stem, first := strings.CutSuffix(name, "/0")
	if !first {
		return part{}, false
	}
	unit, partName, ok := strings.Cut(stem, "/")
	unit, unitErr := url.PathUnescape(unit)
	partName, partErr := url.PathUnescape(partName)
	return part{unit, partName}, ok && unitErr == nil && partErr == nil
}

// hashPiece covers the name too, so that two pieces cannot trade places unnoticed.
func hashPiece(name string, value []byte) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(xxhash.Sum64String(name))
	_, _ = digest.Write(value) // never fails
	return digest.Sum64()
}

// packPiece returns a piece as its record holds it, in Snappy's block format. It may use buffer.
func packPiece(buffer, piece []byte) []byte { return s2.EncodeSnappy(buffer, piece) }

// unpackPiece undoes packPiece. A value that is no piece comes back as it is, to fail its hash.
func unpackPiece(value []byte) []byte {
	if size, err := s2.DecodedLen(value); err == nil && size <= pieceSize {
		if piece, err := s2.Decode(make([]byte, size), value); err == nil {
			return piece
		}
	}
	return value
}
