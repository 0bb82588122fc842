package schemas

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// DecodeEvent reads a message of the events topic: JSON, or Avro in either framing.
func DecodeEvent(message []byte) (Event, error) {
	event, err := decodeEvent(message)
	if err == nil && !event.complete() {
		err = fmt.Errorf("it lacks the fields of the type %q", event.Type)
	}
	if err != nil {
		return Event{}, fmt.Errorf("not an escalier event: %w", err)
	}
	return event, nil
}

func decodeEvent(message []byte) (event Event, err error) {
	switch confluent := ConfluentFraming(0); {
	case bytes.HasPrefix(message, []byte("{")):
		err = json.Unmarshal(message, &event)
		return event, err
	case bytes.HasPrefix(message, EventFraming):
		return decodeAvroEvent(message[len(EventFraming):])
	case len(message) > len(confluent) && message[0] == confluent[0]:
		return decodeAvroEvent(message[len(confluent):])
	}
	return event, errors.New("it is neither JSON nor Avro in the event schema")
}

// complete reports whether the event has the part that its type promises.
func (e *Event) complete() bool {
	switch family, _, _ := strings.Cut(e.Type, "."); family {
	case "window":
		return e.Summary != nil
	case "cluster":
		return e.Cluster != nil
	case "sensor":
		return e.Finding != nil
	}
	return false
}

func decodeAvroEvent(body []byte) (Event, error) {
	decoded, rest, err := eventCodec.NativeFromBinary(body)
	if err != nil {
		return Event{}, err
	}
	if len(rest) > 0 {
		return Event{}, fmt.Errorf("%d bytes follow its end", len(rest))
	}
	native := decoded.(record)
	event := Event{ID: native["id"].(string), Type: native["type"].(string), Model: native["model"].(string), Window: native["window"].(int64)}
	if native["time"] != nil {
		event.Time = TimeOf(optional[int64](native["time"]))
	}
	long := func(field string) int64 { return optional[int64](native[field]) }
	list := func(field string) []any { return optional[[]any](native[field]) }
	values := func(field string) Values { return valuesOf(optional[record](native[field])) }
	if native["cluster_id"] != nil {
		event.Cluster = &Cluster{long("cluster_id"), values("center"), values("spread"), long("size")}
	}
	if native["parents"] != nil {
		event.Parents, event.Children = convert(list("parents"), as[int64]), convert(list("children"), as[int64])
	}
	if native["records"] != nil {
		event.Summary = &Summary{
			long("records"), long("rejected"), long("readings"), long("late"), long("outliers"),
			convert(list("clusters"), clusterOf), convert(list("offsets"), offsetRangeOf), optional[string](native["note"]),
		}
	}
	if native["sensor"] != nil {
		event.Finding = &Finding{
			optional[string](native["sensor"]), values("reading"),
			optional[float64](native["score"]), convert(list("features"), as[string]),
		}
	}
	return event, nil
}

func as[T any](native any) T { return native.(T) }

// optional unwraps a union of null and T, giving the zero T for null.
func optional[T any](union any) (value T) {
	branches, _ := union.(record)
	for _, branch := range branches {
		value = branch.(T)
	}
	return value
}

func valuesOf(native record) Values {
	values := make(Values, len(native))
	for feature, value := range native {
		values[feature] = value.(float64)
	}
	return values
}

func clusterOf(native any) Cluster {
	fields := native.(record)
	return Cluster{ClusterID: fields["cluster_id"].(int64), Center: valuesOf(fields["center"].(record)), Size: fields["size"].(int64)}
}

func offsetRangeOf(native any) OffsetRange {
	fields := native.(record)
	return OffsetRange{fields["partition"].(int32), fields["first"].(int64), fields["last"].(int64)}
}
