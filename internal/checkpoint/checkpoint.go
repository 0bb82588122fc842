package checkpoint

import (
	"fmt"
	"slices"
	"strconv"

	"escalier/schemas"
)

// A Checkpoint is the latest record under each of a task's keys. It may be absent or damaged.
type Checkpoint struct {
	// Location is where the checkpoint was read, and where its Writer writes.
	Location Location
	// records maps each key, without its prefix, to its value, or to nil if it was deleted.
	records map[string][]byte
}

// New returns an absent checkpoint.
func New(location Location) *Checkpoint {
	return &Checkpoint{Location: location, records: map[string][]byte{}}
}

// Size returns the bytes that the checkpoint's records hold, which is zero if it is absent.
func (c *Checkpoint) Size() (size int) {
	for name, value := range c.records {
		if value != nil {
			size += len(name) + len(value)
		}
	}
	return size
}

// Manifest returns the manifest, without checking the pieces against it.
func (c *Checkpoint) Manifest() (*schemas.Manifest, error) {
	if c.records[manifestName] == nil {
		return nil, fmt.Errorf("%w: its manifest is missing", schemas.ErrDamagedCheckpoint)
	}
	return schemas.DecodeManifest(c.records[manifestName])
}

// Verify returns the manifest if the pieces are exactly those that it vouches for.
func (c *Checkpoint) Verify() (*schemas.Manifest, error) {
	manifest, err := c.Manifest()
	if err != nil {
		return nil, err
	}
	pieces, digest := 0, uint64(0)
	for name, value := range c.records {
		if name != manifestName && value != nil {
			pieces++
			digest += hashPiece(name, value)
		}
	}
	if pieces != manifest.Pieces {
		return nil, fmt.Errorf("%w: it has %d pieces instead of %d", schemas.ErrDamagedCheckpoint, pieces, manifest.Pieces)
	}
	if digest != manifest.Digest {
		return nil, fmt.Errorf("%w: its pieces fail their checksum", schemas.ErrDamagedCheckpoint)
	}
	return manifest, nil
}

// Open joins the pieces of a verified or absent checkpoint into units, and returns a Writer that
// carries on from them. It empties the checkpoint as it goes, so that the state is not held twice.
func (c *Checkpoint) Open() (Units, *Writer) {
	units, w := Units{}, newWriter(c.Location)
	for name, value := range c.records {
		if p, index, ok := parsePiece(name); ok && index == 0 && value != nil {
			if units[p.unit] == nil {
				units[p.unit] = map[string][]byte{}
			}
			units[p.unit][p.name] = c.takePart(p, w)
		}
	}
	return units, w
}

// takePart removes a part's pieces, tells w of them and returns them joined.
func (c *Checkpoint) takePart(p part, w *Writer) []byte {
	var pieces [][]byte
	for stem, unit := p.stem(), w.unit(p.unit); ; {
		name := stem + strconv.Itoa(len(pieces))
		piece := c.records[name]
		if piece == nil {
			return slices.Concat(pieces...)
		}
		hash := hashPiece(name, piece)
		unit.hashes[p.name] = append(unit.hashes[p.name], hash)
		w.grow(unit, len(piece))
		w.pieces++
		w.digest += hash
		pieces = append(pieces, piece)
		delete(c.records, name)
	}
}

// Erase emits a tombstone for each record, damaged or not, and returns a Writer that starts afresh.
func (c *Checkpoint) Erase(emit Emit) *Writer {
	w := newWriter(c.Location)
	for name, value := range c.records {
		if value != nil {
			w.put(name, nil, emit)
		}
	}
	return w
}
