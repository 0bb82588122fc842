package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"escalier/config"
	"escalier/internal/avro"
	"escalier/internal/decode"
)

// headSize is how much of a file tells its kind.
const headSize = 64 << 10

var errNoRows = errors.New("the file has no data rows")

// unsupported names the files that people try, by their first bytes.
var unsupported = map[string]string{
	"PK\x03\x04":       "a ZIP archive or a spreadsheet: unpack it, or save it as CSV",
	"\xD0\xCF\x11\xE0": "a spreadsheet: save it as CSV",
	"PAR1\x15":         "Parquet: convert it to CSV or Avro",
	"\x28\xB5\x2F\xFD": "compressed with zstd: pipe it through zstdcat",
	"\xFD7zXZ":         "compressed with xz: pipe it through xzcat",
	"BZh91AY":          "compressed with bzip2: pipe it through bzcat",
}

// recognise tells the kind of a file by its content and returns its data rows. It completes the
// settings and the layout with what the file says of itself.
func recognise(source io.Reader, input *config.Input, file config.File, layout *decode.File) (*rows, error) {
	content, head, err := peekHead(source)
	if err == nil && bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		if source, err = gzip.NewReader(content); err == nil {
			content, head, err = peekHead(source)
		}
	}
	if err != nil {
		return nil, explain(err)
	}
	for magic, kind := range unsupported {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, errors.New("the file is " + kind)
		}
	}
	if bytes.HasPrefix(head, []byte(avro.ContainerMagic)) {
		container, err := avro.NewContainer(content)
		if err != nil {
			return nil, err
		}
		input.InputFormat, layout.Schema = "avro", container.Schema
		return &rows{read: container.Next}, nil
	}
	decoder, err := textDecoder(file.Encoding)
	if err != nil {
		return nil, err
	}
	input.Schema = ""
	return recogniseText(transform.NewReader(content, decoder), input, file, layout)
}

func peekHead(source io.Reader) (*bufio.Reader, []byte, error) {
	content := bufio.NewReaderSize(source, headSize)
	head, err := content.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return content, head, err
}

func textDecoder(name string) (transform.Transformer, error) {
	named, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, config.Invalid("encoding", "%q is not an encoding such as utf-8, windows-1252 or shift_jis", name)
	}
	if named == unicode.UTF8 {
		named = encoding.Nop // Bad bytes are to be reported, not replaced.
	}
	return unicode.BOMOverride(named.NewDecoder()), nil
}

var (
	// remarks matches the blank lines and comments that a file begins with.
	remarks   = regexp.MustCompile("^(\\s+|(#|%|//|```)[^\r\n]*)*")
	jsonStart = regexp.MustCompile(`^(\[\s*)*\{\s*["}]`)
	// jsonLine matches a first line that holds a whole object, or a whole list with another below.
	jsonLine     = regexp.MustCompile(`^(\{[^\r\n]*\}[ \t,]*([\r\n]|$)|\{[^\r\n]*[\r\n]+\{|\[[^\r\n]*\]\s*[\r\n]\[)`)
	lineProtocol = regexp.MustCompile(`^([^ ,=;\t\r\n]|\\.)+(,([^ ,=\r\n]|\\.)+=([^ ,\r\n]|\\.)+)* ([^ ,=\r\n]|\\.)+=[^\r\n]+[\r\n]*([^\r\n]*=|$)`)
)

func recogniseText(text io.Reader, input *config.Input, file config.File, layout *decode.File) (*rows, error) {
	content, head, err := peekHead(text)
	if err != nil {
		return nil, explain(err)
	}
	lines := lineSplitter{end: '\n'}
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		lines.end = '\r'
	}
	skipped := len(remarks.Find(head))
	body := head[skipped:]
	switch isJSON := jsonStart.Match(body); {
	case len(bytes.TrimSpace(head)) == 0 && len(head) < headSize:
		return nil, errors.New("the file is empty")
	case bytes.Count(bytes.TrimRight(head, "\x00"), []byte{0}) > len(head)/8: // A power cut may leave zeros at the end.
		return nil, errors.New("the file is not text (for UTF-16 without a byte-order mark, set --encoding utf-16le)")
	case isJSON && !jsonLine.Match(body):
		isPack := input.InputFormat == "senml" || bytes.Contains(body, []byte(`"bn"`))
		values := jsonSplitter{unwrap: !isPack}
		_, err := content.Discard(skipped)
		return scanRows(content, values.split), err
	case isJSON || input.InputFormat == "influx" || lineProtocol.Match(body):
		lines.comments = []string{"#", "//", "```"}
		return scanRows(content, lines.split), nil
	case input.InputFormat != "" && input.InputFormat != "auto":
		return nil, config.Invalid("input-format", "the file is not %s", input.InputFormat)
	case strings.EqualFold(string(body[:min(len(body), len(arffStart))]), arffStart):
		lines.comments = []string{"%"}
		rows := scanRows(content, lines.split)
		layout.Table, err = readARFF(rows, input, file)
		return rows, err
	}
	lines.quoted, lines.comments = true, []string{"```"}
	rows := scanRows(content, lines.split)
	layout.Table, err = readTable(rows, input, file)
	return rows, err
}

// explain words a failure to read.
func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short: %w", err)
	}
	return err
}
