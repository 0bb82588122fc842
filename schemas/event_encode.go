package schemas

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/linkedin/goavro/v2"
)

// AppendJSON adds the event to dst as one line of plain JSON, without a line end.
func (e *Event) AppendJSON(dst []byte) ([]byte, error) {
	line, err := json.Marshal(e)
	return append(dst, line...), err
}

// orderedEventCodec writes the same bytes as eventCodec, but takes each map as a list of entries.
// goavro would write a map in random order, and equal events should be equal bytes.
var orderedEventCodec = func() *goavro.Codec {
	const (
		valueMap = `{"type": "map", "values": "double"}`
		entry    = `{"type": "record", "name": "Entry", "fields": [{"name": "key", "type": "string"}, {"name": "value", "type": "double"}]}`
	)
	schema := strings.Replace(EventSchema, valueMap, `{"type": "array", "items": `+entry+`}`, 1)
	return mustCodec(strings.ReplaceAll(schema, valueMap, `{"type": "array", "items": "Entry"}`))
}()

type record = map[string]any

// AppendAvro adds the event to dst in EventSchema.
func (e *Event) AppendAvro(dst []byte, framing Framing) ([]byte, error) {
	native := record{"id": e.ID, "type": e.Type, "model": e.Model, "window": e.Window}
	set := func(field, branch string, value any) { native[field] = goavro.Union(branch, value) }
	if e.Time != nil {
		set("time", "long", e.Time.UnixMicro())
	}
	if e.Cluster != nil {
		set("cluster_id", "long", e.ClusterID)
		set("center", "array", e.Center.entries())
		set("spread", "array", e.Spread.entries())
		set("size", "long", e.Size)
	}
	if len(e.Parents)+len(e.Children) > 0 {
		set("parents", "array", e.Parents)
		set("children", "array", e.Children)
	}
	if e.Summary != nil {
		set("records", "long", e.Records)
		set("rejected", "long", e.Rejected)
		set("readings", "long", e.Readings)
		set("late", "long", e.Late)
		set("outliers", "long", e.Outliers)
		set("clusters", "array", convert(e.Clusters, func(c Cluster) any {
			return record{"cluster_id": c.ClusterID, "center": c.Center.entries(), "size": c.Size}
		}))
		set("offsets", "array", convert(e.Offsets, func(r OffsetRange) any {
			return record{"partition": r.Partition, "first": r.First, "last": r.Last}
		}))
		if e.Note != "" {
			set("note", "string", e.Note)
		}
	}
	if e.Finding != nil {
		set("sensor", "string", e.Sensor)
		set("reading", "array", e.Reading.entries())
		set("score", "double", e.Score)
		set("features", "array", e.Features)
	}
	return orderedEventCodec.BinaryFromNative(append(dst, framing...), native)
}

func (v Values) entries() []any {
	return convert(slices.Sorted(maps.Keys(v)), func(key string) any { return record{"key": key, "value": v[key]} })
}

func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}
