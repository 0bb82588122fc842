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
	// records maps each key, without its prefix, to its record.
	records map[string]entry
	// pieces, digest and size sum up the records as they are added.
	pieces, size int
	digest       uint64
}

// An entry is a record's value, nil if it was deleted, with its hash if it is a piece.
type entry struct {
	value []byte
	hash  uint64
}

// New returns an absent checkpoint.
func New(location Location) *Checkpoint {
	return &Checkpoint{Location: location, records: map[string]entry{}}
}

// add takes a record under a name that the checkpoint does not have yet.
func (c *Checkpoint) add(name string, value []byte) {
	e := entry{value: value}
	if value != nil {
		c.size += len(name) + len(value)
		if name != manifestName {
			e.hash = hashPiece(name, value)
			c.pieces++
			c.digest += e.hash
		}
	}
	c.records[name] = e
}

// Size returns the bytes that the checkpoint's records hold, which is zero if it is absent.
func (c *Checkpoint) Size() int { return c.size }

// Manifest returns the manifest, without checking the pieces against it.
func (c *Checkpoint) Manifest() (*schemas.Manifest, error) {
	if c.records[manifestName].value == nil {
		return nil, fmt.Errorf("%w: its manifest is missing", schemas.ErrDamagedCheckpoint)
	}
	return schemas.DecodeManifest(c.records[manifestName].value)
}

// Verify returns the manifest if the pieces are exactly those that it vouches for.
func (c *Checkpoint) Verify() (*schemas.Manifest, error) {
	manifest, err := c.Manifest()
	if err != nil {
		return nil, err
	}
	if c.pieces != manifest.Pieces {
		return nil, fmt.Errorf("%w: it has %d pieces instead of %d", schemas.ErrDamagedCheckpoint, c.pieces, manifest.Pieces)
	}
	if c.digest != manifest.Digest {
		return nil, fmt.Errorf("%w: its pieces fail their checksum", schemas.ErrDamagedCheckpoint)
	}
	return manifest, nil
}

// Open joins the pieces of a verified or absent checkpoint into units, and returns a Writer that
// carries on from them. It empties the checkpoint as it goes, so that the state is not held twice.
func (c *Checkpoint) Open() (Units, *Writer) {
	units, w := Units{}, newWriter(c.Location)
	for name, e := range c.records {
		if p, ok := partBegunBy(name); ok && e.value != nil {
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
		e := c.records[name]
		if e.value == nil {
			return slices.Concat(pieces...)
		}
		unit.hashes[p.name] = append(unit.hashes[p.name], e.hash)
		w.grow(unit, len(e.value))
		w.pieces++
		w.digest += e.hash
		pieces = append(pieces, e.value)
		delete(c.records, name)
	}
}

// Erase emits a tombstone for each record, damaged or not, and returns a Writer that starts afresh.
func (c *Checkpoint) Erase(emit Emit) *Writer {
	w := newWriter(c.Location)
	for name, e := range c.records {
		if e.value != nil {
			w.put(name, nil, emit)
		}
	}
	return w
}
