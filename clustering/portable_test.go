//go:build integration

package clustering_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestIntegrationEveryPlatformGivesTheSameBits compares the state of every algorithm after the same
// streams: here, without vector instructions, and on arm64, where Go fuses multiply-adds.
func TestIntegrationEveryPlatformGivesTheSameBits(t *testing.T) {
	output := func(environment []string, command ...string) []byte {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), environment...), t.Output()
		out, err := cmd.Output()
		require.NoError(t, err, "%v", command)
		return out
	}
	binary := filepath.Join(t.TempDir(), "digest")
	output([]string{"GOARCH=arm64"}, "go", "build", "-o", binary, "./testdata/digest")

	want := output(nil, "go", "run", "./testdata/digest")
	require.Greater(t, bytes.Count(want, []byte("\n")), 10)
	require.Equal(t, string(want), string(output(nil, "go", "run", "-tags", "purego", "./testdata/digest")))
	require.Equal(t, string(want), string(output(nil, "qemu-aarch64", binary)))
}
