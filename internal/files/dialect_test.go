package files

import (
	"bufio"
	"encoding/csv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

// FuzzCells checks that what encoding/csv writes is cut back into the same cells, however it arrives.
func FuzzCells(f *testing.F) {
	f.Add("a,b", "say \"x\"\n\"y\"", "5\" pipe")
	f.Add("", "\"", "1;2")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if len(a+b+c) > 1000 || strings.Contains(a+b+c, "\r") {
			return
		}
		want := [][]string{{"1", a, b}, {c, "2", a}}
		var text strings.Builder
		require.NoError(t, csv.NewWriter(&text).WriteAll(want))
		scanner := bufio.NewScanner(iotest.OneByteReader(strings.NewReader(text.String())))
		scanner.Split((&lineSplitter{end: '\n', quoted: true}).split)
		d := dialect{delimiter: ','}
		for _, row := range want {
			require.True(t, scanner.Scan())
			cells := d.split(scanner.Bytes())
			require.Len(t, cells, len(row))
			for i, cell := range cells {
				require.Equal(t, string(trim([]byte(row[i]))), string(cell))
			}
		}
		require.False(t, scanner.Scan())
	})
}
