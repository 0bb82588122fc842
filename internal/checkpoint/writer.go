package checkpoint

import (
	"iter"
	"strconv"

	"escalier/internal/record"
	"escalier/schemas"
)

// refreshEvery is how many saves of a unit may pass before it is written whole again. It bounds how
// far back Load must read for a busy task, whether or not the broker has compacted the topic.
const refreshEvery = 200

// An Emit receives a record to produce, valid only during the call.
type Emit func(topic string, m *record.Message)

// A Writer turns a task's changes into records. It remembers what it has written, so it must be
// discarded if a transaction that holds its records fails.
type Writer struct {
	location Location
	prefix   string
	units    map[string]*writtenUnit
	pieces   int
	digest   uint64
	size     int
	packed   [2 * pieceSize]byte
}

type writtenUnit struct {
	hashes map[string][]uint64 // of each part's pieces
	size   int
	saves  int
}

func newWriter(location Location) *Writer {
	return &Writer{location: location, prefix: location.prefix(), units: map[string]*writtenUnit{}}
}

// Save emits the pieces in which the changed units differ from the checkpoint, tombstones for the
// pieces that are gone, and last the manifest. A nil unit is deleted. It returns the bytes emitted.
func (w *Writer) Save(manifest schemas.Manifest, changed iter.Seq2[string, map[string][]byte], emit Emit) (size int, err error) {
	put := func(name string, value []byte) {
		size += w.put(name, value, emit)
	}
	for name, parts := range changed {
		w.saveUnit(name, parts, put)
	}
	manifest.Pieces, manifest.Digest = w.pieces, w.digest
	encoded, err := schemas.EncodeManifest(&manifest)
	if err != nil {
		return 0, err
	}
	put(manifestName, encoded)
	return size, nil
}

// Size returns the bytes of all the units together.
func (w *Writer) Size() int { return w.size }

func (w *Writer) put(name string, value []byte, emit Emit) (size int) {
	key := []byte(w.prefix + name)
	emit(w.location.Topic, &record.Message{Partition: w.location.Task, Key: key, Value: value})
	return len(key) + len(value)
}

func (w *Writer) saveUnit(name string, parts map[string][]byte, put func(string, []byte)) {
	unit := w.unit(name)
	whole := unit.saves%refreshEvery == 0 // as after a restore, when the pieces' age is unknown
	unit.saves++
	for partName, hashes := range unit.hashes {
		if _, kept := parts[partName]; !kept {
			w.truncate(part{name, partName}.stem(), hashes, 0, put)
			delete(unit.hashes, partName)
		}
	}
	w.size -= unit.size
	unit.size = 0
	for partName, data := range parts {
		w.grow(unit, len(data))
		unit.hashes[partName] = w.savePart(part{name, partName}.stem(), data, unit.hashes[partName], whole, put)
	}
	if len(parts) == 0 {
		delete(w.units, name)
	}
}

func (w *Writer) unit(name string) *writtenUnit {
	if w.units[name] == nil {
		w.units[name] = &writtenUnit{hashes: map[string][]uint64{}}
	}
	return w.units[name]
}

func (w *Writer) grow(unit *writtenUnit, size int) {
	unit.size += size
	w.size += size
}

// savePart returns the hashes of the part's new pieces, given those of its old ones.
func (w *Writer) savePart(stem string, data []byte, hashes []uint64, whole bool, put func(string, []byte)) []uint64 {
	count := max(1, (len(data)+pieceSize-1)/pieceSize) // an empty part has one empty piece
	for i := range count {
		name, piece := stem+strconv.Itoa(i), data[i*pieceSize:min((i+1)*pieceSize, len(data))]
		hash := hashPiece(name, piece)
		if i == len(hashes) {
			hashes = append(hashes, 0)
			w.pieces++
		} else if hashes[i] == hash && !whole {
			continue
		}
		w.digest += hash - hashes[i]
		hashes[i] = hash
		put(name, packPiece(w.packed[:], piece))
	}
	return w.truncate(stem, hashes, count, put)
}

// truncate deletes a part's pieces after the first count.
func (w *Writer) truncate(stem string, hashes []uint64, count int, put func(string, []byte)) []uint64 {
	for i := count; i < len(hashes); i++ {
		w.pieces--
		w.digest -= hashes[i]
		put(stem+strconv.Itoa(i), nil)
	}
	return hashes[:count]
}
