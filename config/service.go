package config

import "time"

// Service holds the settings of the consumer.
type Service struct {
	Scope            string        `key:"scope" default:"topic" oneof:"topic partition key" help:"What one model covers."`
	OutputFormat     string        `key:"output-format" default:"avro" oneof:"avro json" help:"Format of the events and assignments."`
	AssignmentsTopic string        `key:"assignments-topic" help:"Topic to write each reading's cluster to (default: none)."`
	CommitInterval   time.Duration `key:"commit-interval" default:"1s" min:"1ms" max:"1h" help:"Time between commits while the service is behind. Once it has caught up, events are committed at once."`
	SessionTimeout   time.Duration `key:"session-timeout" default:"10s" min:"1s" max:"30m" help:"Silence after which a member's work passes to another."`
	LostInput        string        `key:"lost-input" default:"stop" oneof:"stop skip" help:"What to do if retention removed unread records, the input topic was recreated or a batch cannot be unpacked. Skipping is logged and counted."`
	MaxRejected      float64       `key:"max-rejected" default:"0.95" min:"0" max:"1" help:"Share of unreadable records above which the service stops instead of writing dead letters (1: never stop)."`
}
