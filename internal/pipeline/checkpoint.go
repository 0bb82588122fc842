package pipeline

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"escalier/clustering/snapshot"
)

// A stream is stored as two units, because what it has learnt changes far less often than its open
// window. A unit's name is a prefix and the key, which is empty for the main stream.
const (
	taskUnit     = "task"
	learntPrefix = "model/"
	openPrefix   = "window/"
	// modelPrefix marks the parts that clustering.Model names.
	modelPrefix = "model."
)

// Parts are the named byte strings of one unit.
type Parts = map[string][]byte

type walks map[string]func(*snapshot.Codec)

// Changes yields the units that changed since it was last run to its end; one that is gone has nil
// parts. Each is encoded only when its turn comes, so thousands of models need little memory.
func (p *Pipeline) Changes() iter.Seq2[string, Parts] {
	return func(yield func(string, Parts) bool) {
		for _, name := range p.keys.expired {
			if p.keys.streams[name] == nil && (!yield(learntPrefix+name, nil) || !yield(openPrefix+name, nil)) {
				return
			}
		}
		p.keys.expired = nil
		changed := p.main.openChanged
		for _, s := range p.keys.ordered {
			changed = changed || s.openChanged
			if !s.changes(s.name, yield) {
				return
			}
		}
		if p.main.changes("", yield) && changed {
			yield(taskUnit, p.walks().encode(Parts{}))
		}
	}
}

func (s *stream) changes(key string, yield func(string, Parts) bool) bool {
	if s.learntChanged {
		parts := Parts{}
		for name, part := range s.model.Snapshot() {
			parts[modelPrefix+name] = part
		}
		if !yield(learntPrefix+key, s.learntWalks().encode(parts)) {
			return false
		}
	}
	if s.openChanged && !yield(openPrefix+key, s.openWalks().encode(Parts{})) {
		return false
	}
	s.learntChanged, s.openChanged = false, false
	return true
}

// Restore fills a new pipeline from the units that Changes gave. It removes them from the map as it
// goes, so that their memory can be freed.
func (p *Pipeline) Restore(units map[string]Parts) error {
	if len(units) == 0 {
		return nil
	}
	if err := p.walks().decode(units[taskUnit]); err != nil {
		return err
	}
	p.nextID = max(p.nextID, p.options.FirstClusterID)
	if err := p.main.restore("", units); err != nil {
		return err
	}
	for _, unit := range slices.Sorted(maps.Keys(units)) {
		if key, ok := strings.CutPrefix(unit, learntPrefix); ok {
			s, err := p.addKey(key, p.options.FirstClusterID)
			if err == nil {
				err = s.restore(key, units)
			}
			if err != nil {
				return fmt.Errorf("key %q: %w", key, err)
			}
		}
	}
	return nil
}

func (s *stream) restore(key string, units map[string]Parts) error {
	learnt, open := units[learntPrefix+key], units[openPrefix+key]
	delete(units, learntPrefix+key)
	delete(units, openPrefix+key)
	model := Parts{}
	for name, part := range learnt {
		if name, ok := strings.CutPrefix(name, modelPrefix); ok {
			model[name] = part
		}
	}
	if err := errors.Join(s.model.Restore(model), s.learntWalks().decode(learnt), s.openWalks().decode(open)); err != nil {
		return err
	}
	if err := s.check(); err != nil {
		return err
	}
	// The windows may have been set otherwise since. Open readings simply join the first new one.
	if !s.windows.Auto || s.size > s.windows.Count*autoLongest {
		s.size = s.windows.firstSize()
	}
	if s.windows.steps() == 1 {
		s.past = buffer{}
	}
	if s.windows.Length > 0 {
		s.findDue()
	}
	s.learntChanged, s.openChanged = false, false
	return nil
}

// check refuses parts that are each whole but do not belong together.
func (s *stream) check() error {
	width := len(s.pipeline.options.Features)
	for _, b := range []buffer{s.past, s.open, s.pendingJoins()} {
		if len(b.values) != b.len()*width || slices.ContainsFunc(b.rows, func(r row) bool { return !s.fleet.Has(r.sensor) }) {
			return errors.New("the open readings do not fit the features and sensors")
		}
	}
	return nil
}

func (w walks) encode(parts Parts) Parts {
	for name, walk := range w {
		parts[name] = snapshot.Encode(walk)
	}
	return parts
}

func (w walks) decode(parts Parts) error {
	for _, name := range slices.Sorted(maps.Keys(w)) {
		if err := snapshot.Decode(parts[name], w[name]); err != nil {
			return fmt.Errorf("part %s: %w", name, err)
		}
	}
	return nil
}

func (p *Pipeline) walks() walks {
	k := &p.keys
	return walks{"counters": func(c *snapshot.Codec) {
		c.Values(&p.nextID, &k.now.records, &k.now.elapsed, &k.swept, &k.nextSweep)
		k.clock.walk(c)
	}}
}

func (s *stream) learntWalks() walks {
	return walks{
		"sensors": s.fleet.WalkStates,
		"counters": func(c *snapshot.Codec) {
			c.Values(&s.number, &s.digest, &s.size)
			c.Require(s.size > 0, "window size")
			s.past.walkRows(c)
			snapshot.Slice(c, &s.past.values)
		},
	}
}

// openWalks keeps the two lists that grow apart, so that a new reading changes only their ends.
func (s *stream) openWalks() walks {
	return walks{
		"rows":   s.open.walkRows,
		"values": func(c *snapshot.Codec) { snapshot.Slice(c, &s.open.values) },
		"names":  s.fleet.WalkNames,
		"counters": func(c *snapshot.Codec) {
			c.Values(&s.unread.records, &s.unread.rejected, &s.sealed, &s.whole, &s.heard.records, &s.heard.elapsed)
			snapshot.Slice(c, &s.unread.offsets)
			s.clock.walk(c)
			s.walkJoins(c)
		},
	}
}

func (c *clock) walk(codec *snapshot.Codec) {
	codec.Values(&c.readings)
	snapshot.Slice(codec, &c.times)
	snapshot.Slice(codec, &c.heard)
	codec.Require(len(c.times) == len(c.heard), "clock")
}

// walkRows goes through plain words, which the codec copies many times faster than structs.
func (b *buffer) walkRows(c *snapshot.Codec) {
	const perRow = 4
	words := make([]int64, 0, perRow*b.len())
	for _, r := range b.rows {
		words = append(words, r.time, r.offset, int64(r.partition)<<32|int64(r.sensor), int64(r.records))
	}
	snapshot.Slice(c, &words)
	if c.Reading() && c.Require(len(words)%perRow == 0, "rows") {
		b.rows = make([]row, 0, len(words)/perRow)
		for w := range slices.Chunk(words, perRow) {
			b.rows = append(b.rows, row{w[0], w[1], int32(w[2] >> 32), int32(w[2]), int32(w[3])})
		}
	}
}

func (s *stream) pendingJoins() (pending buffer) {
	for _, sensor := range slices.Sorted(maps.Keys(s.joins)) {
		pending.push(s.joins[sensor].row, s.joins[sensor].values, 0)
	}
	return pending
}

func (s *stream) walkJoins(c *snapshot.Codec) {
	pending := s.pendingJoins()
	pending.walkRows(c)
	snapshot.Slice(c, &pending.values)
	width := len(s.pipeline.options.Features)
	if c.Reading() && c.Require(len(pending.values) == pending.len()*width, "joins") && pending.len() > 0 {
		s.joins = map[int32]*join{}
		for i, r := range pending.rows {
			s.joins[r.sensor] = &join{r, pending.values[i*width : (i+1)*width]}
		}
	}
}
