package consumer

import (
	"context"
	"time"
	"unsafe"

	"escalier/internal/record"
	"escalier/internal/wire"
)

const (
	// parcelBytes is how much output gathers before it is sent ahead of its commit. The tasks share it,
	// down to leastParcelBytes each.
	parcelBytes, leastParcelBytes = 2 << 20, 256 << 10
	letterBytes                   = int(unsafe.Sizeof(letter{}))
)

// A parcel is a run of records on their way into a transaction.
type parcel struct {
	letters []letter
	bytes   []byte // what the letters point into
}

type letter struct {
	topic string
	record.Message
}

// keep copies b into the parcel. Null stays null, and empty stays empty.
func (p *parcel) keep(b []byte) []byte {
	if len(b) == 0 {
		return b[:0:0]
	}
	p.bytes = append(p.bytes, b...)
	return p.bytes[len(p.bytes)-len(b):]
}

// deliver adds the parcel to the open transaction, and commits that if there is a seal.
func (p *parcel) deliver(ctx context.Context, transactor *wire.Transactor, s *seal) error {
	for i := range p.letters {
		transactor.Add(p.letters[i].topic, &p.letters[i].Message)
	}
	if s == nil {
		return transactor.Flush(ctx)
	}
	return transactor.Commit(ctx, s.progress)
}

// An outbox gathers a transaction's records, and sends them in the background so that the clustering
// goes on meanwhile. It holds two parcels at most: when both are full, the caller waits.
type outbox struct {
	deliver        func(*parcel, *seal) error
	filling, spare *parcel
	limit          int
	// sending yields the outcome for the parcel under way, and is nil if there is none.
	sending chan error
	// begun is when the transaction's first parcel was sent ahead, or zero.
	begun time.Time
	// err is the first failure. From then on the outbox drops what it is given.
	err error
}

func newOutbox(tasks int, deliver func(*parcel, *seal) error) *outbox {
	return &outbox{deliver: deliver, filling: &parcel{}, spare: &parcel{}, limit: max(parcelBytes/tasks, leastParcelBytes)}
}

// add copies a record into the transaction.
func (o *outbox) add(topic string, m *record.Message) {
	p := o.filling
	p.letters = append(p.letters, letter{topic, record.Message{
		Partition: m.Partition, Key: p.keep(m.Key), Value: p.keep(m.Value), Headers: p.keep(m.Headers),
	}})
	if len(p.bytes)+len(p.letters)*letterBytes >= o.limit {
		o.send(nil)
	}
}

// pending reports whether the transaction holds any record.
func (o *outbox) pending() bool { return !o.begun.IsZero() || len(o.filling.letters) > 0 }

// openFor returns how long the brokers have known of the transaction.
func (o *outbox) openFor(now time.Time) time.Duration {
	if o.begun.IsZero() {
		return 0
	}
	return now.Sub(o.begun)
}

// send starts to deliver what has gathered, once the parcel before it is through.
func (o *outbox) send(s *seal) {
	if o.wait() == nil {
		p, outcome := o.filling, make(chan error, 1)
		go func() { outcome <- o.deliver(p, s) }()
		o.filling, o.spare, o.sending = o.spare, p, outcome
	}
	if s != nil {
		o.begun = time.Time{}
	} else if o.begun.IsZero() {
		o.begun = time.Now()
	}
	o.filling.letters, o.filling.bytes = o.filling.letters[:0], o.filling.bytes[:0]
}

// wait returns the outbox's error once nothing is under way.
func (o *outbox) wait() error {
	if o.sending != nil {
		o.delivered(<-o.sending)
	}
	return o.err
}

// delivered takes what was received from sending.
func (o *outbox) delivered(err error) { o.sending, o.err = nil, err }
