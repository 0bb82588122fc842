// Package schemas holds escalier's Avro schemas and the codecs for readings, events and checkpoints.
package schemas
