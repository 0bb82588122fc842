package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"escalier/schemas"
)

func TestEachKeyHasAModelUpToTheLimit(t *testing.T) {
	r := newRig(t, settings{"scope": "key", "max-keys": "2"})
	require.Nil(t, r.send("a", epoch, 1, 1).Rejection)
	require.Nil(t, r.send("\xff", epoch, 1, 1).Rejection)
	require.Nil(t, r.send("\xff", epoch, 1, 1).Rejection)
	require.ErrorContains(t, r.send("c", epoch, 1, 1).Rejection, "raise max-keys")
	require.ErrorContains(t, r.send("", epoch, 1, 1).Rejection, "no key")
	r.flush()
	require.Equal(t, []string{"0xff", "a"}, r.Models())
	require.Equal(t, []int64{2, 1, 0}, r.column(records))
	require.Equal(t, []int64{0, 0, 2}, r.column(rejected))
}

func TestOnlyChangedKeysAreWritten(t *testing.T) {
	r := newRig(t, settings{"scope": "key"})
	r.rounds(0, 1, 5, nil)
	r.commit()
	require.Empty(t, r.commit())
	r.send("3", epoch, 1, 1)
	require.Equal(t, []string{"window/3", "task"}, r.commit())
}

func TestAnIdleKeyFallsSilentAndExpires(t *testing.T) {
	r := newRig(t, settings{"scope": "key", "window": "100", "key-expiry": "10m"})
	without := func(sensor int, _ *time.Time, _, _ *float64) bool { return sensor != 1 }
	r.rounds(0, 500, 4, nil)
	r.rounds(500, 800, 4, without)
	require.Equal(t, []string{"sensor.silent 1"}, r.findings())
	before, _ := r.Describe("1")
	require.NotEmpty(t, before.Clusters)

	r.events = nil
	r.rounds(800, 1300, 4, without)
	r.restart()
	require.Equal(t, []string{"0", "2", "3"}, r.Models())
	gone := r.ofType(schemas.ClusterDisappeared)
	require.Len(t, gone, len(before.Clusters))
	require.Equal(t, "1", gone[0].Model)

	r.rounds(1300, 1800, 4, nil)
	after, _ := r.Describe("1")
	require.Greater(t, after.Clusters[0].ID, before.Clusters[len(before.Clusters)-1].ID)
}

func TestAnOutageExpiresNoKey(t *testing.T) {
	const month = 30 * 24 * 3600
	r := newRig(t, settings{"scope": "key"})
	r.rounds(0, 100, 4, nil)
	r.rounds(month, month+200, 3, nil)
	require.Len(t, r.Models(), 4)
}

func TestClocksThatDisagreeDoNotHastenExpiry(t *testing.T) {
	r := newRig(t, settings{"scope": "key", "key-expiry": "24h"})
	r.send("idle", epoch, 1, 1)
	// Two keys, two hours apart, take turns in long runs, so the vote swings to and fro for some minutes.
	for i := range 240_000 {
		at := epoch.Add(time.Duration(i) * time.Millisecond)
		if i/3000%2 == 0 {
			r.send("utc", at, 1, 1)
		} else {
			r.send("local", at.Add(2*time.Hour), 1, 1)
		}
	}
	require.Contains(t, r.Models(), "idle")
}
