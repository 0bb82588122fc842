package files

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/schemas"
)

// sortedInRuns reads a file with runs so small that many are merged.
func sortedInRuns(t *testing.T, content string, runSize int) *Reader {
	r, err := openWith(t, write(t, content), "label=class")
	require.NoError(t, err)
	r.sorter.runSize = runSize
	return r
}

func TestSortIsStableWhateverTheRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, timeOf := range map[string]func(row int) int{
		"ties":     func(int) int { return random.IntN(50) - 25 },
		"wide":     func(int) int { return random.IntN(9e9) - 3e9 },
		"in order": func(row int) int { return row / 3 },
		"reversed": func(row int) int { return -row },
	} {
		content, times := []string{"time,sensor,x,class"}, []int{0}
		for row := 1; row <= 5000; row++ {
			times = append(times, timeOf(row))
			content = append(content, fmt.Sprintf("%d,s%d,%d,c%d", times[row], row%7, row%11, row))
		}
		content[77] += strings.Repeat("c", 100_000) // An entry larger than a run's buffer.
		content[99], times[99] = "a row without a time", times[98]
		inFileOrder, err := read(t, strings.Join(content, "\n"), "label=class order=file")
		require.NoError(t, err)
		rows := make([]int, len(times)-1)
		for i := range rows {
			rows[i] = i + 1
		}
		slices.SortStableFunc(rows, func(a, b int) int { return times[a] - times[b] })
		want := []string{"x"}
		for _, row := range rows {
			want = append(want, inFileOrder[row])
		}
		for _, size := range []int{1, 60_000, runSize} {
			got, err := readAll(t, sortedInRuns(t, strings.Join(content, "\n"), size))
			require.NoError(t, err)
			require.True(t, slices.Equal(want, got), "%s in runs of %d", name, size)
		}
	}
}

func TestSortLeavesNoFileEvenWhileItRuns(t *testing.T) {
	content := "time,x,class\n" + numbered(2000, "-%d,1,c")
	r, broken, temporary := sortedInRuns(t, content, 1), sortedInRuns(t, content, 1), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	require.NoError(t, r.Next(new(schemas.Batch)))
	assert.Greater(t, len(r.sorter.runs), 1)
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
	require.NoError(t, r.Close())

	t.Setenv("TMPDIR", filepath.Join(temporary, "absent"))
	_, err = readAll(t, broken)
	assert.ErrorContains(t, err, "set TMPDIR, or --order file")
}

func TestProgressRisesToTheWhole(t *testing.T) {
	content := "time,x\n" + numbered(20_000, "-%d,1")
	var steps []int64
	r, err := Open(write(t, content), config.Input{}, config.File{}, func(done, total int64) {
		assert.EqualValues(t, len(content), total)
		steps = append(steps, done)
	})
	require.NoError(t, err)
	_, err = readAll(t, r)
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(steps))
	assert.EqualValues(t, len(content), steps[len(steps)-1])
}

func TestStandardInput(t *testing.T) {
	output, input, err := os.Pipe()
	require.NoError(t, err)
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = output
	_, err = input.WriteString(gzipped(t, plainCSV))
	require.NoError(t, err)
	require.NoError(t, input.Close())
	r, err := openWith(t, "-", "")
	require.NoError(t, err)
	var b schemas.Batch
	require.NoError(t, r.Next(&b))
	assert.Equal(t, []schemas.Record{{Offset: 2, Key: []byte("a"), Readings: 1}, {Offset: 1, Key: []byte("b"), Readings: 1}}, b.Records)
	require.NoError(t, r.Close())
}
