// Package decode turns messages, and the rows of files, into readings.
//
// Each syntax has a walker that hands a record's scalars to a tree of fields. The tree knows what
// every field is for, so paths, ids, times, filters and the choice of features work alike in all
// of them. Decoding a record never depends on the records before it.
package decode

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"escalier/config"
	"escalier/internal/avro"
	"escalier/internal/scalar"
	"escalier/schemas"
)

// Limits on one record. One that is past a limit is rejected.
const (
	MaxRecordSize = 1 << 20
	MaxDepth      = avro.MaxDepth
	MaxReadings   = 10_000
	// MaxValues bounds readings times features.
	MaxValues = 1 << 20
)

// The reasons for a rejection.
const (
	Malformed     = "malformed"
	TooLarge      = "too-large"
	UnknownSchema = "unknown-schema"
	NoValues      = "no-values"
	BadValue      = "bad-value"
	BadID         = "bad-id"
	BadTime       = "bad-time"
)

// ErrUnavailable marks a failure to get an answer from the Schema Registry. The record is not at
// fault: try it again later.
var ErrUnavailable = errors.New("the Schema Registry is unavailable")

// A Format is the settings for reading an input. It is safe for concurrent use.
type Format struct {
	input   config.Input
	file    File
	times   scalar.Times
	missing markers
	// schema is the writer's schema from a file, and fingerprints holds it and our own.
	schema       *avro.Schema
	fingerprints map[uint64]*avro.Schema
	registry     *registry
}

// File holds what a file says about its rows. They are then decoded as messages are.
type File struct {
	// Label is the field of known classes, if any.
	Label string
	// Schema is the writer's schema of an Avro container.
	Schema string
	// Table is set for delimited text.
	Table *Table
}

// Open prepares to read messages. It does not contact the registry.
func Open(input config.Input) (*Format, error) { return OpenFile(input, File{}) }

// OpenFile prepares to read the rows of a file.
func OpenFile(input config.Input, file File) (*Format, error) {
	zone, err := time.LoadLocation(input.TimeZone)
	if err != nil {
		return nil, err
	}
	if file.Table != nil && input.TimeZone == "" {
		zone = cmp.Or(file.Table.Zone, zone)
	}
	f := &Format{
		input:   input,
		file:    file,
		times:   scalar.Times{Zone: zone, Order: scalar.DateOrder(input.DateOrder), Unit: scalar.Unit(input.TimeUnit)},
		missing: newMarkers(input.Missing),
	}
	if err := f.loadSchemas(); err != nil {
		return nil, err
	}
	if input.Registry != "" {
		f.registry, err = newRegistry(input)
	}
	return f, err
}

func (f *Format) loadSchemas() error {
	f.fingerprints = map[uint64]*avro.Schema{}
	text := f.file.Schema
	if text == "" && f.input.Schema != "" {
		content, err := os.ReadFile(f.input.Schema)
		if err != nil {
			return config.Invalid("schema", "%v", err)
		}
		text = cmp.Or(string(content), "empty")
	}
	if text != "" {
		var err error
		if f.schema, err = f.addSchema(text); err != nil {
			return config.Invalid("schema", "%s is %v", f.input.Schema, err)
		}
	}
	_, err := f.addSchema(schemas.ReadingSchema)
	return err
}

func reject(reason, format string, args ...any) *schemas.Rejection {
	return &schemas.Rejection{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}
