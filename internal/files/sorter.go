package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"escalier/schemas"
)

// runSize is how many bytes of entries are sorted at a time: few enough for the processor's cache.
const runSize = 4 << 20

// A sorter puts records in time order, and those of equal times in the file's. It sorts runs in
// memory, writes them to a temporary file and merges them.
type sorter struct {
	features, runSize int
	// time is that of the last reading. A record without one takes it, and so stays beside its row.
	time int64
	// The run being gathered.
	entries     []byte
	keys, spare []sortKey

	file   *os.File
	writer *bufio.Writer
	// runs holds where each run ends in the file, and lastTime the time at which the last one does.
	runs     []int64
	lastTime int64

	merge   *merge
	sensors []byte
	yielded int64
}

func (s *sorter) add(b *schemas.Batch, notes *notes) error {
	first := 0
	for i := range b.Records {
		record := &b.Records[i]
		if record.Readings > 0 && b.Times[first] != schemas.NoTime {
			s.time = b.Times[first]
		}
		s.keys = append(s.keys, sortKey{s.time, len(s.entries)})
		s.entries = s.appendEntry(s.entries, b, record, first, notes.at(i))
		first += int(record.Readings)
	}
	if len(s.entries) < s.runSize {
		return nil
	}
	return s.spill()
}

// spill writes the gathered entries as a run, or as more of the last one if they follow it in time.
func (s *sorter) spill() error {
	if s.file == nil {
		if err := s.createFile(); err != nil {
			return spaceError(err)
		}
	}
	s.keys, s.spare = sortKeys(s.keys, s.spare)
	end := int64(len(s.entries))
	if last := len(s.runs) - 1; last >= 0 {
		if end += s.runs[last]; s.keys[0].time >= s.lastTime {
			s.runs = s.runs[:last]
		}
	}
	s.runs, s.lastTime = append(s.runs, end), s.keys[len(s.keys)-1].time
	for _, key := range s.keys {
		_, _ = s.writer.Write(firstEntry(s.entries[key.at:])) // Flush returns the error.
	}
	s.entries, s.keys = s.entries[:0], s.keys[:0]
	return spaceError(s.writer.Flush())
}

// createFile removes the file's name at once, so that not even a kill leaves it behind.
func (s *sorter) createFile() (err error) {
	if s.file, err = os.CreateTemp("", "escalier-sort-"); err != nil {
		return err
	}
	_ = os.Remove(s.file.Name()) // Where an open file cannot be removed, close does it.
	s.writer = bufio.NewWriterSize(s.file, 256<<10)
	return nil
}

func spaceError(err error) error {
	if err != nil {
		return fmt.Errorf("sorting by time needs temporary space (set TMPDIR, or --order file): %w", err)
	}
	return nil
}

// finish ends the adding and starts the merge.
func (s *sorter) finish() (err error) {
	var runs []run
	if s.file == nil {
		s.keys, _ = sortKeys(s.keys, s.spare)
		sorted := make([]byte, 0, len(s.entries))
		for _, key := range s.keys {
			sorted = append(sorted, firstEntry(s.entries[key.at:])...)
		}
		runs = []run{{unread: sorted}}
	} else if len(s.keys) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	start := int64(0)
	for _, end := range s.runs {
		size := min(max(2*runSize/len(s.runs), 4<<10), 32<<10)
		runs = append(runs, run{source: io.NewSectionReader(s.file, start, end-start), buffer: make([]byte, size)})
		start = end
	}
	s.entries, s.keys, s.spare, s.writer = nil, nil, nil, nil
	s.merge, err = newMerge(runs)
	return err
}

// next replaces the batch and its notes with the next records in order.
func (s *sorter) next(b *schemas.Batch, notes *notes) error {
	b.Reset()
	notes.reset()
	s.sensors = s.sensors[:0]
	for notes.hasRoom(b) && s.merge.time() != math.MaxInt64 {
		notes.add(s.readEntry(b, s.merge.entry()))
		if err := s.merge.advance(); err != nil {
			return err
		}
	}
	if s.yielded += int64(len(b.Records)); len(b.Records) == 0 {
		return io.EOF
	}
	return nil
}

func (s *sorter) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if removal := os.Remove(s.file.Name()); !errors.Is(removal, os.ErrNotExist) {
		return errors.Join(err, removal)
	}
	return err
}
