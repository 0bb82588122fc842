package config

// Bus says how to reach Kafka.
type Bus struct {
	Brokers []string `key:"brokers" default:"localhost:9092" help:"Kafka brokers, as HOST:PORT."`
}
