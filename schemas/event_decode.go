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

// decodeAvroEvent follows EventSchema field by field. goavro would allocate whatever size a damaged
// message claims, unless a limit is lowered for the whole of the importing program.
func decodeAvroEvent(body []byte) (Event, error) {
	r := &avroReader{rest: body}
	event := Event{ID: r.text(), Type: r.text(), Model: r.text(), Window: r.long()}
	if r.present() {
		event.Time = TimeOf(r.long())
	}
	hasCluster := r.nextPresent()
	cluster := &Cluster{optional(r, r.long), optional(r, r.values), optional(r, r.values), optional(r, r.long)}
	event.Parents, event.Children = optionalList(r, r.long), optionalList(r, r.long)
	hasSummary := r.nextPresent()
	summary := &Summary{
		optional(r, r.long), optional(r, r.long), optional(r, r.long), optional(r, r.long), optional(r, r.long),
		optionalList(r, func() Cluster { return Cluster{ClusterID: r.long(), Center: r.values(), Size: r.long()} }),
		optionalList(r, func() OffsetRange { return OffsetRange{int32(r.long()), r.long(), r.long()} }),
		optional(r, r.text),
	}
	hasFinding := r.nextPresent()
	finding := &Finding{optional(r, r.text), optional(r, r.values), optional(r, r.double), optionalList(r, r.text)}
	if r.broken || len(r.rest) > 0 {
		return Event{}, errors.New("its bytes do not follow the event schema")
	}
	if hasCluster {
		event.Cluster = cluster
	}
	if hasSummary {
		event.Summary = summary
	}
	if hasFinding {
		event.Finding = finding
	}
	return event, nil
}
