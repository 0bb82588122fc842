package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReportChangesNoEventAndOverwritesNoOtherFile(t *testing.T) {
	input, report := twoRooms(t), filepath.Join(t.TempDir(), "report.html")
	require.Equal(t, succeed(t, "cluster", input), succeed(t, "cluster", input, "--report", report))
	page, err := os.ReadFile(report)
	require.NoError(t, err)
	require.Contains(t, string(page), `"title":"rooms.csv"`)
	require.Contains(t, string(page), `"=warm"`)

	for cause, flags := range map[string][]string{
		"is the input":                {"--report", input},
		"also the file of assignment": {"--report", report, "--assignments", report},
		"no such file":                {"--report", filepath.Join(t.TempDir(), "missing", "report.html")},
	} {
		out, err := execute(t, append([]string{"cluster", input}, flags...)...)
		require.ErrorContains(t, err, cause)
		require.Empty(t, out)
	}
}
