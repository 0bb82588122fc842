// Package events subscribes to escalier's events.
//
// The events are written in transactions, and kafka-go's Reader also delivers those that were
// aborted. A Subscription delivers committed events only, in order within each model, from Avro or
// JSON alike.
package events

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"escalier/config"
	"escalier/internal/wire"
	"escalier/schemas"
)

const (
	pollWait = 500 * time.Millisecond
	// watchInterval is how often a subscription looks for new partitions and a recreated topic.
	watchInterval = 10 * time.Second
)

// ErrEnd ends a subscription that has UntilEnd set.
var ErrEnd = errors.New("no more events")

// Options say where a subscription begins and ends. The zero value follows the topic from its start.
type Options struct {
	config.Range
	// Resume is a Position that was saved earlier. It takes precedence over From.
	Resume Position
	// Warn hears of what a subscription gets past by itself: an outage, a topic that is not there
	// yet, a message that is no event, events that retention removed. The default logs with slog.
	Warn func(error)
}

// A Position is how far a subscription has read. It can be saved as JSON.
type Position struct {
	// TopicID tells a topic from a later one of the same name.
	TopicID string `json:"topic_id"`
	// Next holds the offset to read next in each partition.
	Next map[int32]int64 `json:"next"`
}

// A Delivery is an event as the topic held it.
type Delivery struct {
	schemas.Event
	// Written is the message's Kafka timestamp, whereas the event's Time is that of the readings.
	Written time.Time
}

// A Subscription reads every partition of a topic of events. It joins no consumer group, and is
// not safe for concurrent use.
type Subscription struct {
	client   *wire.Client
	topic    string
	warn     func(error)
	position Position
	// ends is nil for a subscription that follows the topic.
	ends    map[int32]int64
	watched time.Time
}

// Subscribe connects to the bus. Unless UntilEnd is set, it waits for the topic to exist.
func Subscribe(ctx context.Context, bus config.Bus, topic string, options Options) (*Subscription, error) {
	client, err := wire.Dial(ctx, bus)
	if err != nil {
		return nil, err
	}
	s := &Subscription{client: client, topic: topic, warn: options.Warn}
	if s.warn == nil {
		s.warn = func(err error) { slog.Warn(err.Error()) }
	}
	if err := s.begin(ctx, options); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Subscription) begin(ctx context.Context, options Options) error {
	s.position = Position{options.Resume.TopicID, maps.Clone(options.Resume.Next)}
	place := wire.Place(options.From)
	if s.position.Next != nil {
		place = wire.Earliest
	}
	err := s.watch(ctx, place)
	if errors.Is(err, wire.ErrNoTopic) && !options.UntilEnd {
		s.warn(fmt.Errorf("waiting for topic %s, which escalier run creates", s.topic))
		if options.From.Latest {
			place = wire.Earliest // All that the topic will hold is yet to come.
		}
		for errors.Is(err, wire.ErrNoTopic) {
			time.Sleep(pollWait)
			err = s.watch(ctx, place)
		}
	}
	if err == nil && options.UntilEnd {
		// The last stable offset may still lie before a transaction whose commit has been acknowledged.
		s.ends, err = s.client.Offsets(ctx, s.topic, wire.HighWatermark)
	}
	return err
}

// watch begins to read, at a place, the partitions that have no position.
func (s *Subscription) watch(ctx context.Context, place int64) error {
	topic, err := s.client.Describe(ctx, s.topic)
	if err != nil {
		return err
	}
	if s.position.TopicID != "" && topic.ID != s.position.TopicID {
		s.warn(fmt.Errorf("topic %s was recreated: reading it from its start", s.topic))
		s.position.Next = nil
	}
	s.position.TopicID = topic.ID
	if len(s.position.Next) < topic.Partitions {
		offsets, err := s.client.Offsets(ctx, s.topic, place)
		if err != nil {
			return err
		}
		maps.Copy(offsets, s.position.Next)
		s.position.Next = offsets
	}
	s.watched = time.Now()
	return nil
}

// Poll returns the next events, or none after a short wait. It waits out an outage for as long as
// ctx lasts. With UntilEnd it returns ErrEnd once everything has been delivered.
func (s *Subscription) Poll(ctx context.Context) ([]Delivery, error) {
	var fetched []*wire.Records
	err := wire.Retry(ctx, s.warn, func() (err error) {
		fetched, err = s.fetch(ctx)
		return err
	})
	if gap, ok := errors.AsType[*wire.OutOfRangeError](err); ok {
		s.warn(fmt.Errorf("%w: events were lost, going on from the earliest", gap))
		delete(s.position.Next, gap.Partition)
		s.watched, err = time.Time{}, nil
	} else if bad, ok := errors.AsType[*wire.BadBatchError](err); ok {
		s.warn(fmt.Errorf("skipping to offset %d: %w", bad.Next, err))
		s.position.Next[bad.Partition], err = bad.Next, nil
	}
	return s.decode(fetched), err
}

func (s *Subscription) fetch(ctx context.Context) ([]*wire.Records, error) {
	if time.Since(s.watched) > watchInterval {
		if err := s.watch(ctx, wire.Earliest); err != nil {
			return nil, err
		}
	}
	unread := maps.Clone(s.position.Next)
	maps.DeleteFunc(unread, func(partition int32, next int64) bool { return s.ends != nil && next >= s.ends[partition] })
	if len(unread) == 0 {
		return nil, ErrEnd
	}
	return s.client.Fetch(ctx, s.topic, unread, pollWait)
}

func (s *Subscription) decode(fetched []*wire.Records) (deliveries []Delivery) {
	for _, records := range fetched {
		for _, m := range records.Messages {
			event, err := schemas.DecodeEvent(m.Value)
			if err != nil {
				s.warn(fmt.Errorf("skipping offset %d in partition %d of topic %s: %w", m.Offset, m.Partition, s.topic, err))
				continue
			}
			deliveries = append(deliveries, Delivery{event, time.UnixMilli(m.Timestamp)})
		}
		s.position.Next[records.Partition] = records.Next
		records.Release()
	}
	return deliveries
}

// Position lies just past the events that Poll has returned. Saved together with their effects, it
// lets a program handle each event exactly once.
func (s *Subscription) Position() Position {
	return Position{s.position.TopicID, maps.Clone(s.position.Next)}
}

// Close releases the connections.
func (s *Subscription) Close() { s.client.Close() }
