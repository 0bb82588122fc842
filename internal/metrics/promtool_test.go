//go:build integration

package metrics

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIntegrationPromtoolAcceptsTheRulesAndTheMetrics(t *testing.T) {
	for _, arguments := range [][]string{
		{"check", "rules", "--lint-fatal", rulesFile}, {"test", "rules", "testdata/rules_test.yml"}, {"check", "metrics"},
	} {
		promtool := exec.CommandContext(t.Context(), "promtool", arguments...)
		promtool.Stdin = strings.NewReader(scrape(idle()))
		out, err := promtool.CombinedOutput()
		assert.NoError(t, err, "promtool %v: %s", arguments, out)
	}
}
