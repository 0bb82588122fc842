package snapshot_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/clustering/snapshot"
)

type state struct {
	count  int
	when   time.Time
	pair   struct{ A, B int32 }
	values []float32
	names  []string
}

func (s *state) walk(c *snapshot.Codec) {
	c.Values(&s.count, &s.when, &s.pair)
	snapshot.Slice(c, &s.values)
	snapshot.Each(c, &s.names, func(name *string) { c.Values(name) })
	c.Require(s.count >= 0, "count")
}

var full = state{7, time.Date(2004, 2, 28, 1, 2, 3, 4, time.UTC), struct{ A, B int32 }{1, -2}, []float32{1.5, 2}, []string{"a", ""}}

func TestStateComesBackAsItWas(t *testing.T) {
	for _, want := range []state{{}, full} {
		got := state{values: []float32{9, 9, 9}, names: []string{"stale"}}
		require.NoError(t, snapshot.Decode(snapshot.Encode(want.walk), got.walk))
		assert.Equal(t, want, got)
	}
}

func TestDamageIsRefused(t *testing.T) {
	data := snapshot.Encode(full.walk)
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		assert.Error(t, snapshot.Decode(flipped, new(state).walk))
		assert.Error(t, snapshot.Decode(data[:i], new(state).walk))
	}
}

func TestAFailedRequirementIsNamed(t *testing.T) {
	bad := state{count: -1}
	assert.ErrorContains(t, snapshot.Decode(snapshot.Encode(bad.walk), new(state).walk), "wrong count")
}

func FuzzDecode(f *testing.F) {
	data := snapshot.Encode(full.walk)
	f.Add(data[:len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		var got state
		data := binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
		if snapshot.Decode(data, got.walk) == nil {
			require.Len(t, snapshot.Encode(got.walk), len(data))
		}
		require.LessOrEqual(t, len(got.values)+len(got.names), len(body))
	})
}
