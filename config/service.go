package config

// Service holds the settings of the consumer.
type Service struct {
	Scope        string `key:"scope" default:"topic" oneof:"topic partition key" help:"What one model covers."`
	OutputFormat string `key:"output-format" default:"avro" oneof:"avro json" help:"Format of the events."`
}
