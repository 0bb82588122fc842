package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/record"
	"escalier/schemas"
)

var here = Location{Topic: "checkpoints", Group: "lab", InputTopic: "readings", Task: 2}

// memoryLog is a partition that counts the records read from it.
type memoryLog struct {
	messages []record.Message
	end      int64
	read     int
}

func (l *memoryLog) emit(_ string, m *record.Message) {
	l.messages = append(l.messages, record.Message{Offset: l.end, Key: bytes.Clone(m.Key), Value: bytes.Clone(m.Value)})
	l.end++
}

// compact keeps the last record of each key, unless that is a tombstone.
func (l *memoryLog) compact() {
	last := map[string]int64{}
	for _, m := range l.messages {
		last[string(m.Key)] = m.Offset
	}
	l.messages = slices.DeleteFunc(l.messages, func(m record.Message) bool {
		return m.Value == nil || last[string(m.Key)] != m.Offset
	})
}

func (l *memoryLog) load(t testing.TB, location Location) *Checkpoint {
	c, err := Load(t.Context(), location, Log{End: l.end, Read: func(_ context.Context, from, to int64, visit func(*record.Message)) error {
		for i, m := range l.messages {
			if from <= m.Offset && m.Offset < to {
				l.read++
				visit(&l.messages[i])
			}
		}
		return nil
	}})
	require.NoError(t, err)
	return c
}

func (l *memoryLog) save(t testing.TB, w *Writer, changed Units) int {
	size, err := w.Save(schemas.Manifest{NextClusterID: 7}, maps.All(changed), l.emit)
	require.NoError(t, err)
	return size
}

func (l *memoryLog) restore(t testing.TB, location Location) (Units, *Writer) {
	c := l.load(t, location)
	_, err := c.Verify()
	require.NoError(t, err)
	return c.Open()
}

func sameUnits(a, b Units) bool {
	return maps.EqualFunc(a, b, func(a, b map[string][]byte) bool { return maps.EqualFunc(a, b, bytes.Equal) })
}

func noise(rng *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}

func TestRandomHistoriesRestoreAndLeaveNoStalePieces(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	names := []string{"", "a", "a/b", "a%2Fb", "\xff\x00", "manifest"}
	sizes := []int{0, 1, pieceSize - 1, pieceSize, pieceSize + 1, 3 * pieceSize}
	log, want, w := &memoryLog{}, Units{}, newWriter(here)
	for range 400 {
		unit, parts := names[rng.IntN(len(names))], map[string][]byte{}
		for range rng.IntN(4) {
			parts[names[rng.IntN(len(names))]] = noise(rng, sizes[rng.IntN(len(sizes))])
		}
		if want[unit] = parts; len(parts) == 0 {
			delete(want, unit)
		}
		log.save(t, w, Units{unit: want[unit]})
		if rng.IntN(20) == 0 {
			log.compact()
			require.Len(t, log.messages, w.pieces+1)
		}
		if rng.IntN(5) == 0 {
			var got Units
			got, w = log.restore(t, here)
			require.True(t, sameUnits(want, got))
		}
	}
}

func TestOnlyChangedPiecesAreWritten(t *testing.T) {
	log, w, data := &memoryLog{}, newWriter(here), noise(rand.New(rand.NewPCG(1, 2)), 100*pieceSize)
	assert.Greater(t, log.save(t, w, Units{"model": {"memory": data}}), len(data))
	data[50*pieceSize]++
	assert.InDelta(t, pieceSize, log.save(t, w, Units{"model": {"memory": data}}), 500)
	assert.Less(t, log.save(t, w, nil), 500)
	_, restored := log.restore(t, here)
	assert.Equal(t, []int{len(data), len(data)}, []int{w.Size(), restored.Size()})
}

func TestLoadReadsABoundedPartOfALongHistory(t *testing.T) {
	log, w := &memoryLog{}, newWriter(here)
	for i := range 20_000 {
		log.save(t, w, Units{"model": {"constant": []byte("c"), "counter": fmt.Append(nil, i)}})
	}
	units, _ := log.restore(t, here)
	assert.Equal(t, Units{"model": {"constant": []byte("c"), "counter": []byte("19999")}}, units)
	assert.Less(t, log.read, 2000)
}

func TestDamageIsNoticedAndCanBeErased(t *testing.T) {
	for name, damage := range map[string]func(log *memoryLog){
		"altered piece":  func(log *memoryLog) { log.messages[0].Value[9]++ },
		"missing piece":  func(log *memoryLog) { log.messages = log.messages[1:] },
		"swapped pieces": func(log *memoryLog) { m := log.messages; m[0].Key, m[1].Key = m[1].Key, m[0].Key },
		"extra piece": func(log *memoryLog) {
			log.emit("", &record.Message{Key: []byte(here.prefix() + "x"), Value: []byte{1}})
		},
		"missing manifest": func(log *memoryLog) { log.messages = log.messages[:2] },
		"altered manifest": func(log *memoryLog) {
			log.messages[2].Value = bytes.Replace(log.messages[2].Value, []byte(`id":7`), []byte(`id":6`), 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := &memoryLog{}
			log.save(t, newWriter(here), Units{"model": {"memory": noise(rand.New(rand.NewPCG(1, 2)), 2*pieceSize)}})
			damage(log)
			c := log.load(t, here)
			_, err := c.Verify()
			require.ErrorIs(t, err, schemas.ErrDamagedCheckpoint)

			c.Erase(log.emit)
			assert.Zero(t, log.load(t, here).Size())
		})
	}
}

func TestNewerFormatIsNotCalledDamage(t *testing.T) {
	log := &memoryLog{}
	log.emit("", &record.Message{Key: []byte(here.prefix() + manifestName), Value: []byte(`{"format":99,"manifest":[]}`)})
	_, err := log.load(t, here).Verify()
	assert.ErrorIs(t, err, schemas.ErrNewerCheckpoint)
}

func TestDeploymentsShareAPartition(t *testing.T) {
	locations := []Location{here, {Group: "lab/readings", InputTopic: "2", Task: 2}, {Group: "lab", InputTopic: "other", Task: 2}}
	log := &memoryLog{}
	for i, location := range locations {
		log.save(t, newWriter(location), Units{"model": {"memory": {byte(i)}}})
	}
	log.compact()
	for i, location := range locations {
		units, _ := log.restore(t, location)
		assert.Equal(t, Units{"model": {"memory": {byte(i)}}}, units)
	}
}

func exportOf(t testing.TB, units Units) []byte {
	log := &memoryLog{}
	log.save(t, newWriter(here), units)
	data, err := json.Marshal(log.load(t, here))
	require.NoError(t, err)
	return data
}

func TestExportRoundTrips(t *testing.T) {
	want := Units{"\xff<key>": {"empty": {}, "long": []byte(strings.Repeat("x", 2*pieceSize))}}
	var c Checkpoint
	require.NoError(t, json.Unmarshal(exportOf(t, want), &c))
	_, err := c.Verify()
	require.NoError(t, err)
	got, _ := c.Open()
	assert.True(t, sameUnits(want, got))
	assert.Equal(t, here.Task, c.Location.Task)
}

func FuzzImport(f *testing.F) {
	f.Add(exportOf(f, Units{"model": {"memory": {1, 2, 3}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var c Checkpoint
		if json.Unmarshal(data, &c) != nil {
			return
		}
		if manifest, err := c.Verify(); err == nil {
			_, w := c.Open()
			assert.Equal(t, manifest.Digest, w.digest)
		}
	})
}
