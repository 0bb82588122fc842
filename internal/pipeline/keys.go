package pipeline

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"escalier/clustering"
	"escalier/schemas"
)

// The reasons for which a pipeline with a model per key rejects a record.
const (
	ReasonKey     = "key"
	ReasonMaxKeys = "max-keys"
)

// longestStep is the most that a gap in the whole input adds to the keys' idle time, in microseconds:
// an outage or a jump of the clock must not expire every model.
const longestStep = int64(time.Hour / time.Microsecond)

// A moment is a point in a task's input, as a count of records and as event time gone by.
type moment struct{ records, elapsed int64 }

// keys holds the models of a pipeline that has one per record key.
type keys struct {
	streams map[string]*stream
	// ordered lists the streams by name, so that events come in a repeatable order.
	ordered []*stream
	// expired names the streams that Changes has yet to report as gone.
	expired []string

	clock clock
	now   moment
	// swept is the clock's latest time at a sweep, and nextSweep the record count that starts the next.
	swept, nextSweep int64
}

// route returns the stream of a record's key. A record that cannot have one is rejected.
func (p *Pipeline) route(record *schemas.Record, times []int64) (*stream, error) {
	k := &p.keys
	if k.now.records >= k.nextSweep {
		if err := p.sweep(); err != nil {
			return nil, err
		}
	}
	k.now.records++
	s := k.streams[string(record.Key)]
	if s == nil {
		var err error
		if s, err = p.admit(record); err != nil || s == p.main {
			return s, err
		}
	}
	s.heard = k.now
	if len(times) > 0 {
		k.clock.observe(voter(record.Key), times[0])
	}
	return s, nil
}

func voter(key []byte) (hash int32) {
	for _, b := range key {
		hash = (hash*31 + int32(b)) % maxVoters
	}
	return hash
}

// admit finds or makes the stream of a key that is not a known model's name.
func (p *Pipeline) admit(record *schemas.Record) (*stream, error) {
	name := string(record.Key)
	if !utf8.ValidString(name) {
		name = "0x" + hex.EncodeToString(record.Key)
	}
	var refusal schemas.Rejection
	switch s := p.keys.streams[name]; {
	case s != nil:
		return s, nil
	case name == "":
		refusal = schemas.Rejection{Reason: ReasonKey, Detail: "the record has no key, and the scope is key"}
	case len(record.Key) > schemas.MaxSensorLength:
		refusal = schemas.Rejection{Reason: ReasonKey, Detail: fmt.Sprintf("the key is longer than %d bytes", schemas.MaxSensorLength)}
	case len(p.keys.streams) >= p.options.MaxKeys:
		refusal = schemas.Rejection{Reason: ReasonMaxKeys, Detail: fmt.Sprintf(
			"the partition already has %d models, the limit: raise max-keys or lower key-expiry", p.options.MaxKeys)}
	default:
		return p.addKey(name, p.nextID)
	}
	record.Rejection = cmp.Or(record.Rejection, &refusal)
	return p.main, nil
}

func (p *Pipeline) addKey(name string, firstID int64) (*stream, error) {
	s, err := p.newStream(name, firstID)
	if err != nil {
		return nil, err
	}
	k := &p.keys
	at, _ := slices.BinarySearchFunc(k.ordered, name, func(s *stream, name string) int { return cmp.Compare(s.name, name) })
	k.streams[name], k.ordered = s, slices.Insert(k.ordered, at, s)
	return s, nil
}

// sweep looks for keys that have stopped. Their own clocks stand still, so the others' tell how long.
func (p *Pipeline) sweep() error {
	k := &p.keys
	k.nextSweep = k.now.records + int64(64+len(k.ordered)/4)
	now, _ := k.clock.read()
	if now == schemas.NoTime {
		return nil
	}
	// A vote that swings to and fro must not count the same time again, so only a long way back is followed.
	if step := now - k.swept; step > 0 || step < -agreement {
		k.now.elapsed += min(max(step, 0), longestStep)
		k.swept = now
	}
	// Evidence is counted in records too: every key must have had its turn several times.
	quiet := k.now.records - int64(64+16*len(k.ordered))
	for _, s := range k.ordered {
		if s.heard.records < quiet {
			if err := p.reviewIdle(s, k.now.elapsed-s.heard.elapsed); err != nil {
				return err
			}
		}
	}
	if len(k.ordered) > len(k.streams) {
		k.ordered = slices.DeleteFunc(k.ordered, func(s *stream) bool { return k.streams[s.name] != s })
	}
	return nil
}

func (p *Pipeline) reviewIdle(s *stream, idle int64) error {
	expired := p.options.KeyExpiry > 0 && idle > p.options.KeyExpiry.Microseconds()
	if expired {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if s.waiting() {
		// Its sensors have been heard since the fleet last saw them.
		return nil
	}
	c := s.begin()
	c.addFindings(s.fleet.Abandoned(idle))
	if expired {
		for _, cluster := range s.model.Clusters() {
			cluster.Size = 0
			c.addTransitions([]clustering.Transition{{Kind: clustering.Disappeared, Cluster: cluster}})
		}
		delete(p.keys.streams, s.name)
		p.keys.expired = append(p.keys.expired, s.name)
	} else if len(c.Events) > 0 {
		c.Clusters = s.model.Clusters()
	}
	if len(c.Events) == 0 {
		return nil
	}
	s.learntChanged = true
	s.digest++
	return s.publish(c, schemas.TimeOf(p.keys.swept))
}
