//go:build integration

package main

import (
	"bytes"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIntegrationEverySectionHasItsPlaceInThePage(t *testing.T) {
	page, err := os.ReadFile("../" + pagePath)
	require.NoError(t, err)
	for _, s := range sections {
		_, err := replaceSection(page, s.name, "")
		assert.NoError(t, err)
	}
}

func TestIntegrationOnlyTheNamedSectionIsReplaced(t *testing.T) {
	page := []byte("<!-- a -->\nold\n<!-- /a -->\nprose\n<!-- b -->\nold\n<!-- /b -->\n")
	replaced, err := replaceSection(page, "b", "new\n")
	require.NoError(t, err)
	assert.Equal(t, "<!-- a -->\nold\n<!-- /a -->\nprose\n<!-- b -->\nnew\n<!-- /b -->\n", string(replaced))
	_, err = replaceSection(page, "c", "new\n")
	assert.Error(t, err)
}

func TestIntegrationARILeavesOutNoiseAndWindowsOfOneClass(t *testing.T) {
	s := stream{window: 5, labels: []string{
		"a", "a", "b", "b", noise,
		"a", "a", "a", "a", noise,
		"a", "a", "b", "b",
	}}
	assert.InDelta(t, (1+0)/2.0, s.ari([]int64{1, 1, 2, 2, 1, 1, 2, 3, 4, 5, 7, 7, 7, 7}), 1e-12)
}

func TestIntegrationPeakMemoryIsTheChildsOwn(t *testing.T) {
	const held = 128 << 20
	ballast := bytes.Repeat([]byte{1}, held)
	used := (&bench{ctx: t.Context()}).run("sleep", "0.5")
	runtime.KeepAlive(ballast)
	assert.Less(t, used.memory, float64(held/4))
}
