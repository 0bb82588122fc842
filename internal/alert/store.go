package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"escalier/consumer/events"
	"escalier/internal/record"
	"escalier/internal/wire"
)

const (
	bookmarkKey        = "bookmark"
	transactionTimeout = time.Minute
)

var storeConfig = map[string]string{"cleanup.policy": "compact", "segment.bytes": strconv.Itoa(16 << 20)}

// A bookmark says which events have been dealt with.
type bookmark struct {
	events.Position
	// Began is when the forwarder first ran.
	Began time.Time `json:"began"`
}

// A store keeps the bookmark and each firing alert in a compacted topic. Its transactions keep
// them in step, and let only the newest forwarder write.
type store struct {
	topic  string
	writer *wire.Transactor
}

func openStore(ctx context.Context, client *wire.Client, topic string) (*store, error) {
	if _, err := client.Ensure(ctx, wire.TopicSpec{Name: topic, Partitions: 1, Config: storeConfig}); err != nil {
		return nil, err
	}
	settings, err := client.TopicConfig(ctx, topic)
	if err != nil {
		return nil, err
	}
	if policy := settings["cleanup.policy"]; policy != "compact" {
		return nil, fmt.Errorf("topic %s has cleanup.policy=%s, so retention would delete firing alerts: set it to compact", topic, policy)
	}
	writer, err := client.Fence(ctx, topic, transactionTimeout)
	return &store{topic, writer}, err
}

func (s *store) load(ctx context.Context, client *wire.Client) (board, bookmark, error) {
	latest := map[string][]byte{}
	err := client.ReadToEnd(ctx, s.topic, 0, func(m *record.Message) {
		if latest[string(m.Key)] = append([]byte(nil), m.Value...); m.Value == nil {
			delete(latest, string(m.Key))
		}
	})
	firing, mark := board{}, bookmark{Began: time.Now()}
	if err != nil {
		return nil, mark, err
	}
	for key, value := range latest {
		a := new(alert)
		switch {
		case key == bookmarkKey && json.Unmarshal(value, &mark) == nil:
		case json.Unmarshal(value, a) == nil && a.Event.Subject() != "" && a.key() == key:
			firing.put(a)
		default:
			return nil, mark, fmt.Errorf("topic %s holds the key %q, which is no alert: name another alert-topic", s.topic, key)
		}
	}
	return firing, mark, nil
}

// save stores what the notices changed, with the bookmark that follows them.
func (s *store) save(ctx context.Context, notices []notice, mark bookmark) error {
	for _, n := range notices {
		if n.resolvedBy != nil {
			s.writer.Add(s.topic, &record.Message{Key: []byte(n.key())})
		} else if !n.fleeting() {
			if err := s.add(n.key(), n.alert); err != nil {
				return err
			}
		}
	}
	if err := s.add(bookmarkKey, mark); err != nil {
		return err
	}
	err := s.writer.Commit(ctx, wire.Progress{})
	if wire.Fenced(err) {
		return fmt.Errorf("another escalier alert has taken over topic %s; each receiver needs its own alert-topic: %w", s.topic, err)
	}
	return err
}

func (s *store) add(key string, content any) error {
	value, err := json.Marshal(content)
	if err == nil {
		s.writer.Add(s.topic, &record.Message{Key: []byte(key), Value: value})
	}
	return err
}
