//go:build integration

package clustertest_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A checkpoint may move between amd64 and arm64, so both must give the same bits. On arm64 Go fuses
// x*y + z unless the product is converted, and some functions of package math round differently.
func TestIntegrationNoArithmeticDependsOnTheProcessor(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", "escalier/clustering/...")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	assembly, err := build.CombinedOutput()
	require.NoError(t, err, "%.2000s", assembly)
	require.Contains(t, string(assembly[:min(len(assembly), 1<<20)]), "FMUL", "the compiler printed no assembly")

	unportable := regexp.MustCompile(`\(\S+\.go:\d+\)\s+(FN?M(ADD|SUB)|CALL\s+math\.(arch)?(?i:exp|log|pow|erf|sin|cos|tan|cbrt|hypot))\w*`)
	assert.Empty(t, unportable.FindAllString(string(assembly), -1))
}
