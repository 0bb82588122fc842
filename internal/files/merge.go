package files

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
)

// A run is a sequence of entries in time order.
type run struct {
	// source is nil if unread is all there is.
	source io.Reader
	buffer []byte
	unread []byte
}

// load makes unread begin with a whole entry and returns its time, or the highest at the end.
func (r *run) load() (int64, error) {
	for len(r.unread) < entryHeader || len(r.unread) < entrySize(r.unread) {
		if r.source == nil {
			return math.MaxInt64, nil
		}
		if len(r.unread) == len(r.buffer) {
			r.buffer = make([]byte, entrySize(r.unread))
		}
		kept := copy(r.buffer, r.unread)
		n, err := r.source.Read(r.buffer[kept:])
		if r.unread = r.buffer[:kept+n]; errors.Is(err, io.EOF) {
			r.source = nil
		} else if err != nil {
			return 0, fmt.Errorf("reading back the sorted rows: %w", err)
		}
	}
	return entryTime(r.unread), nil
}

// A contender is a run's next time. Of equal times the earlier run's goes first.
type contender struct {
	time int64
	run  int
}

// beats returns all ones if c goes before other and else zero. No branch could be predicted here.
func (c contender) beats(other contender) int64 {
	const sign = 1 << 63
	_, borrow := bits.Sub64(uint64(c.run), uint64(other.run), 0)
	_, borrow = bits.Sub64(uint64(c.time)^sign, uint64(other.time)^sign, borrow)
	return -int64(borrow)
}

// A merge yields the entries of several runs in order, by a tournament.
type merge struct {
	runs []run
	// losers holds the loser of each match, as a binary heap does its nodes, and the winner at 0.
	losers []contender
}

func newMerge(runs []run) (*merge, error) {
	n := len(runs)
	m := &merge{runs: runs, losers: make([]contender, n)}
	winners := make([]contender, 2*n)
	for i := range runs {
		time, err := runs[i].load()
		if err != nil {
			return nil, err
		}
		winners[n+i] = contender{time, i}
	}
	for match := n - 1; match > 0; match-- {
		winners[match], m.losers[match] = winners[2*match], winners[2*match+1]
		if m.losers[match].beats(winners[match]) != 0 {
			winners[match], m.losers[match] = m.losers[match], winners[match]
		}
	}
	m.losers[0] = winners[1]
	return m, nil
}

// time returns the time of the next entry, or the highest at the end.
func (m *merge) time() int64 { return m.losers[0].time }

// entry returns the next entry, which is valid until advance.
func (m *merge) entry() []byte { return firstEntry(m.runs[m.losers[0].run].unread) }

func (m *merge) advance() (err error) {
	winner := m.losers[0]
	r := &m.runs[winner.run]
	r.unread = r.unread[entrySize(r.unread):]
	winner.time, err = r.load()
	for match := (len(m.runs) + winner.run) / 2; match > 0; match /= 2 {
		loser := m.losers[match]
		swap := loser.beats(winner)
		time, run := (loser.time^winner.time)&swap, (loser.run^winner.run)&int(swap)
		m.losers[match] = contender{loser.time ^ time, loser.run ^ run}
		winner = contender{winner.time ^ time, winner.run ^ run}
	}
	m.losers[0] = winner
	return err
}
