package consumer

import (
	"context"
	"fmt"
	"strconv"

	"escalier/internal/checkpoint"
	"escalier/internal/pipeline"
	"escalier/internal/record"
	"escalier/internal/wire"
	"escalier/schemas"
)

// batchOverhead is room for what Kafka puts around a record, and for a dead letter's part header.
const batchOverhead = 512

// framings holds what precedes each kind of Avro value.
type framings struct{ event, assignment schemas.Framing }

// registerSchemas gives Confluent's framing if there is a registry, and Avro's own otherwise.
func (s *Service) registerSchemas(ctx context.Context) (f framings, err error) {
	if s.settings.OutputFormat != "avro" || !s.format.HasRegistry() {
		return framings{schemas.EventFraming, schemas.AssignmentFraming}, nil
	}
	register := func(topic, schema string) (schemas.Framing, error) {
		id, err := s.format.Register(ctx, topic+"-value", schema)
		if registryAway(err) {
			err = passing{err}
		}
		return schemas.ConfluentFraming(id), err
	}
	if f.event, err = register(s.settings.OutputTopic, schemas.EventSchema); err == nil && s.settings.AssignmentsTopic != "" {
		f.assignment, err = register(s.settings.AssignmentsTopic, schemas.AssignmentSchema)
	}
	return f, err
}

// An output encodes what a task has to say as records of its topics.
type output struct {
	topics  topics
	framing framings
	json    bool
	emit    checkpoint.Emit
	// message is reused for its buffers.
	message record.Message
}

// window emits a window's events, keyed by the model so that they stay in order, and its assignments.
func (o *output) window(window *pipeline.Closed) error {
	m := &o.message
	m.Key = append(m.Key[:0], window.Model...)
	m.Partition = wire.Partition(m.Key, o.topics.events.Partitions)
	for i := range window.Events {
		if err := o.encodeEvent(&window.Events[i]); err != nil {
			return fmt.Errorf("encoding a %s event: %w", window.Events[i].Type, err)
		}
		o.emit(o.topics.events.Name, m)
	}
	if o.topics.assignments.Name == "" {
		return nil
	}
	return o.assignments(window)
}

func (o *output) encodeEvent(event *schemas.Event) (err error) {
	m, contentType := &o.message, schemas.AvroContentType
	if o.json {
		contentType = schemas.JSONContentType
		m.Value, err = event.AppendJSON(m.Value[:0])
	} else {
		m.Value, err = event.AppendAvro(m.Value[:0], o.framing.event)
	}
	m.Headers = m.Headers[:0]
	for _, header := range event.CloudEventsHeaders(contentType) {
		m.Headers = m.Headers.Add(header.Key, []byte(header.Value))
	}
	return err
}

// assignments emits a record per reading, keyed by its sensor, in the partition with the number of
// the one that it came from.
func (o *output) assignments(window *pipeline.Closed) (err error) {
	m := &o.message
	m.Headers = m.Headers[:0]
	for i := range window.Assignments {
		a := window.Assignment(i)
		m.Key, m.Partition = append(m.Key[:0], a.Sensor...), a.Partition%int32(o.topics.assignments.Partitions)
		if !o.json {
			m.Value = a.AppendAvro(m.Value[:0], o.framing.assignment)
		} else if m.Value, err = a.AppendJSON(m.Value[:0]); err != nil {
			return fmt.Errorf("encoding an assignment: %w", err)
		}
		o.emit(o.topics.assignments.Name, m)
	}
	return nil
}

// deadLetter emits a rejected record whole, with headers for its origin and the reason.
func (o *output) deadLetter(origin *record.Message, why *schemas.Rejection) {
	var about record.Headers
	for _, header := range []schemas.Header{
		{Key: "escalier-topic", Value: o.topics.input.Name},
		{Key: "escalier-partition", Value: strconv.Itoa(int(origin.Partition))},
		{Key: "escalier-offset", Value: strconv.FormatInt(origin.Offset, 10)},
		{Key: "escalier-timestamp", Value: strconv.FormatInt(origin.Timestamp, 10)},
		{Key: "escalier-reason", Value: why.Reason},
		{Key: "escalier-error", Value: fmt.Sprintf("%.1000s", why.Detail)},
	} {
		about = about.Add(header.Key, []byte(header.Value))
	}
	o.message.Headers = append(append(o.message.Headers[:0], origin.Headers...), about...)
	letter := record.Message{
		Partition: origin.Partition % int32(o.topics.deadLetters.Partitions),
		Key:       origin.Key, Value: origin.Value, Headers: o.message.Headers,
	}
	room := o.topics.deadLetters.messageLimit - batchOverhead
	if len(letter.Key)+len(letter.Value)+len(letter.Headers) <= room {
		o.emit(o.topics.deadLetters.Name, &letter)
	} else {
		o.emitInParts(letter, about, room)
	}
}

// emitInParts cuts up the value of a dead letter that its topic would refuse, which would stop the
// task for good. A key and headers that leave too little room are cut up with it, in Kafka's encoding.
func (o *output) emitInParts(letter record.Message, about record.Headers, room int) {
	whole := letter.Value
	if len(letter.Key)+len(letter.Headers) > room/2 {
		whole = record.AppendField(record.AppendField(nil, letter.Key), letter.Value)
		whole = append(whole, letter.Headers[:len(letter.Headers)-len(about)]...)
		letter.Key, letter.Headers = nil, about.Add("escalier-packed", []byte("key,value,headers"))
	}
	headers := letter.Headers
	size := max(room-len(letter.Key)-len(headers), batchOverhead)
	parts := (len(whole) + size - 1) / size
	for i := range parts {
		letter.Value = whole[i*size : min((i+1)*size, len(whole))]
		letter.Headers = headers.Add("escalier-part", fmt.Appendf(nil, "%d/%d", i+1, parts))
		o.emit(o.topics.deadLetters.Name, &letter)
	}
}
