package files

import (
	"bytes"
	"strings"
)

// separators may stand between the cells of a table.
const separators = "\t;|, "

// A lineSplitter cuts text into lines, without the blank ones and the comments.
type lineSplitter struct {
	end      byte
	comments []string
	// quoted lets a cell in double quotes run over several lines.
	quoted bool
}

// split is a bufio.SplitFunc.
func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for advance < len(data) {
		size := s.lineSize(data[advance:], atEOF)
		if size < 0 {
			break
		}
		line = data[advance : advance+size]
		advance = min(advance+size+1, len(data))
		for len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		if len(line) > 0 && (line[0]-'0' <= 9 || !s.isVoid(line)) {
			return advance, line, nil
		}
	}
	return advance, nil, nil
}

// isVoid tells a comment, or a row of separators as spreadsheets leave below the data.
func (s *lineSplitter) isVoid(line []byte) bool {
	if isBlank(line) {
		return true
	}
	for _, comment := range s.comments {
		if bytes.HasPrefix(line, []byte(comment)) {
			return true
		}
	}
	return false
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if c > ' ' && c != ',' && c != ';' && c != '|' && c != '"' {
			return false
		}
	}
	return true
}

// lineSize returns the size of the first line, or -1 if more data is needed to tell.
func (s *lineSplitter) lineSize(data []byte, atEOF bool) int {
	size := bytes.IndexByte(data, s.end)
	if size < 0 {
		if atEOF {
			return len(data)
		}
		return -1
	}
	if !s.quoted || bytes.IndexByte(data[:size], '"') < 0 || bytes.Count(data[:size], []byte(`"`))%2 == 0 {
		return size
	}
	// A quote that is not closed soon and properly is a stray one, and must not swallow other rows.
	const maxQuotedRow = 16 << 10
	window := data[:min(len(data), max(maxQuotedRow, size+1))]
	end, proper := s.quotedSize(window)
	switch complete := end < len(window) || atEOF && len(window) == len(data); {
	case !complete && len(window) < maxQuotedRow:
		return -1
	case complete && proper:
		return end
	}
	return size
}

// quotedSize finds the first line end outside quotes, and tells whether each quote ended its cell.
func (s *lineSplitter) quotedSize(data []byte) (size int, proper bool) {
	inside := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == s.end && !inside:
			return i, true
		case c != '"':
		case !inside:
			inside = i == 0 || strings.IndexByte(separators, data[i-1]) >= 0
		case i+1 < len(data) && data[i+1] == '"':
			i++
		case i+1 < len(data) && strings.IndexByte(separators+"\r\n", data[i+1]) < 0:
			return i, false
		default:
			inside = false
		}
	}
	return len(data), !inside
}

// A jsonSplitter cuts text into JSON values that need not lie on a line each.
type jsonSplitter struct {
	// unwrap yields the items of the outermost lists.
	unwrap bool
}

// split is a bufio.SplitFunc.
func (s jsonSplitter) split(data []byte, atEOF bool) (advance int, value []byte, err error) {
	between := " \t\r\n,"
	if s.unwrap {
		between += "[]"
	}
	value = bytes.TrimLeft(data, between)
	advance = len(data) - len(value)
	depth, inString := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth <= 0 {
				return advance + i + 1, value[:i+1], nil
			}
		case depth == 0 && (c == ',' || c == '\n'):
			return advance + i, value[:i], nil
		}
	}
	if atEOF && len(value) > 0 {
		return len(data), value, nil
	}
	return advance, nil, nil
}
