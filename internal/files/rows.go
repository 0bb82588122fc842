package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"escalier/internal/decode"
)

// Bounds on the rows that are held in order to work out how to read a file.
const (
	allAhead      = 100_000
	maxAheadBytes = 8 << 20
)

// maxGap is the most text between two rows, which stops a compression bomb of empty lines.
const maxGap = 32 << 20

// rows yields the rows of a file, and can look ahead.
type rows struct {
	read       func() ([]byte, error)
	ahead      [][]byte
	aheadBytes int
	// err ended the reading.
	err error
}

func scanRows(content io.Reader, split bufio.SplitFunc) *rows {
	gap := &io.LimitedReader{R: content, N: maxGap}
	scanner := bufio.NewScanner(gap)
	scanner.Buffer(make([]byte, headSize), decode.MaxRecordSize)
	scanner.Split(split)
	count := 0
	return &rows{read: func() ([]byte, error) {
		// After a failure the scanner would pass off what it has of a row as the whole.
		if scanner.Scan() && scanner.Err() == nil && gap.N > 0 {
			count, gap.N = count+1, maxGap
			return scanner.Bytes(), nil
		}
		switch err := scanner.Err(); {
		case gap.N == 0:
			return nil, fmt.Errorf("after row %d come more than %d MiB of empty lines or comments", count, maxGap>>20)
		case err == nil:
			return nil, io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return nil, fmt.Errorf("row %d is longer than the limit of %d MiB", count+1, decode.MaxRecordSize>>20)
		default:
			return nil, explain(err)
		}
	}}
}

// next returns a row that is valid until the next call. An error is returned by every later call.
func (r *rows) next() (row []byte, err error) {
	if len(r.ahead) > 0 {
		row = r.ahead[0]
		r.skip(1)
		return row, nil
	}
	if r.err == nil {
		row, r.err = r.read()
	}
	return row, r.err
}

// peek returns the next n rows, or as many as there are and may be held.
func (r *rows) peek(n int) ([][]byte, error) {
	for len(r.ahead) < n && r.aheadBytes < maxAheadBytes && r.err == nil {
		var row []byte
		if row, r.err = r.read(); r.err == nil {
			r.ahead, r.aheadBytes = append(r.ahead, bytes.Clone(row)), r.aheadBytes+len(row)
		}
	}
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return nil, r.err
	}
	return r.ahead[:min(n, len(r.ahead))], nil
}

// skip drops n rows that peek has returned.
func (r *rows) skip(n int) {
	if r.ahead = r.ahead[n:]; len(r.ahead) == 0 {
		r.ahead, r.aheadBytes = nil, 0
	}
}
