package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"escalier/config"
	"escalier/internal/decode"
)

const arffStart = "@relation"

// readARFF reads the header of Weka's format and describes the rows after it.
func readARFF(rows *rows, input *config.Input, file config.File) (*decode.Table, error) {
	table := &decode.Table{LeftOut: map[string]string{}}
	declarations := dialect{delimiter: ' ', aligned: true, apostrophes: true}
	for len(table.Columns) <= maxColumns {
		line, err := rows.next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the ARFF file has no @data line")
		} else if err != nil {
			return nil, err
		}
		switch words := declarations.split(line); {
		case bytes.EqualFold(words[0], []byte("@data")):
			return table, describeARFF(table, rows, input, file)
		case !bytes.EqualFold(words[0], []byte("@attribute")):
		case len(words) < 3 && bytes.IndexByte(line, '{') < 0:
			return nil, fmt.Errorf("the ARFF line %.60q lacks a name or a type", line)
		default:
			name, _, _ := bytes.Cut(words[min(1, len(words)-1)], []byte("{"))
			table.Columns = append(table.Columns, string(name))
			if bytes.HasSuffix(trim(line), []byte("}")) || bytes.EqualFold(words[len(words)-1], []byte("string")) {
				table.LeftOut[string(name)] = "not declared numeric"
			}
		}
	}
	return nil, fmt.Errorf("the ARFF file has more than %d attributes", maxColumns)
}

func describeARFF(table *decode.Table, rows *rows, input *config.Input, file config.File) error {
	first, err := rows.peek(1)
	switch {
	case err != nil:
		return err
	case len(first) == 0 || len(table.Columns) == 0:
		return errNoRows
	case first[0][0] == '{':
		return errors.New("sparse ARFF is not supported: save it with every value")
	}
	d := &dialect{delimiter: ',', apostrophes: true}
	if len(d.split(first[0])) == 1 && len(table.Columns) > 1 {
		d.delimiter, d.aligned = ' ', true
	}
	file.Decimal = "point"
	return describe(table, d, rows, input, file)
}
