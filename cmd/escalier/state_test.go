package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"escalier/internal/broker"
)

func TestStateListsShowsExportsResetsAndImports(t *testing.T) {
	bus, err := broker.Start("127.0.0.1:0")
	require.NoError(t, err)
	defer bus.Close()
	t.Setenv("ESCALIER_BROKERS", bus.Address())
	succeed(t, "replay", twoRooms(t))
	succeed(t, "run", "--until-end")

	require.Regexp(t, `\n0 +ok .* topic +escalier +2500 +1 +0 +0 +0:2500 +humidity,temperature\n`, succeed(t, "state", "list"))
	shown := succeed(t, "state", "show")
	require.Regexp(t, `^model "readings" \(task 0\): 3 windows.* clusters\n(  cluster \d .*humidity=.*\n)+$`, shown)
	_, err = execute(t, "state", "show", "plant")
	require.ErrorContains(t, err, `no model "plant"`)

	file := filepath.Join(t.TempDir(), "state.jsonl")
	succeed(t, "state", "export", file)
	_, err = execute(t, "state", "export", file, "--group", "misspelt")
	require.ErrorContains(t, err, "no checkpoint of --group misspelt")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	require.True(t, string(kept) == succeed(t, "state", "export"), "a failed export spoilt the file")

	succeed(t, "state", "reset", "--keep-position")
	require.Regexp(t, `\n0 +empty .* 0:2500`, succeed(t, "state"))
	succeed(t, "state", "import", file)
	require.Equal(t, shown, succeed(t, "state", "show"))
}
