// Package config declares every setting once, and reads it from flags, ESCALIER_* variables and a
// YAML file, in that order of precedence.
//
// A setting is a field of a section, described by its tags:
//
//	key      the flag, the YAML key and, in upper case after ESCALIER_, the variable
//	default  its value, as a user would type it
//	help     one sentence for --help and the settings reference
//	oneof    the words allowed, separated by spaces
//	min, max its bounds, both included
//
// A section may have a method settle() error, which fills in derived values and refuses
// contradictory ones.
package config

import "regexp"

// Settings holds every section. The title tag heads a section in the settings reference.
type Settings struct {
	Bus        `title:"Connection"`
	Topics     `title:"Topics"`
	Range      `title:"Where to read"`
	Input      `title:"Input"`
	File       `title:"Files"`
	Windows    `title:"Windows"`
	Model      `title:"Model"`
	Algorithms `title:"Other algorithms"`
	Sensors    `title:"Sensors"`
	Keys       `title:"A model per key"`
	Service    `title:"Service"`
	HTTP       `title:"Page, API and metrics"`
	Export     `title:"Output of cluster"`
	Report     `title:"Report of cluster"`
	Replay     `title:"Replay"`
	Simulation `title:"Replay without a file"`
	Tail       `title:"Output of tail"`
	Alert      `title:"Alerts"`
	Eval       `title:"Scoring by eval"`
	Broker     `title:"Embedded broker"`
	Logging    `title:"Logging"`
}

// A Section is the zero value of one of the structs in Settings. It stands for that struct's settings.
type Section any

// Topics names the consumer group and its topics.
type Topics struct {
	Group           string `key:"group" default:"escalier" help:"Consumer group. Each deployment needs its own."`
	InputTopic      string `key:"input-topic" default:"readings" help:"Topic of sensor readings."`
	OutputTopic     string `key:"output-topic" help:"Topic of events (default GROUP-events)."`
	CheckpointTopic string `key:"checkpoint-topic" help:"Compacted topic of checkpoints (default GROUP-checkpoints)."`
	DeadLetterTopic string `key:"dead-letter-topic" help:"Topic of records that cannot be read (default GROUP-dead-letters)."`
}

func (t *Topics) settle() error {
	if t.Group == "" {
		return Invalid("group", "must not be empty")
	}
	used := map[string]string{}
	for _, topic := range []struct {
		key, suffix string
		name        *string
	}{
		{"input-topic", "", &t.InputTopic},
		{"output-topic", "-events", &t.OutputTopic},
		{"checkpoint-topic", "-checkpoints", &t.CheckpointTopic},
		{"dead-letter-topic", "-dead-letters", &t.DeadLetterTopic},
	} {
		if *topic.name == "" && topic.suffix != "" {
			*topic.name = t.Group + topic.suffix
		}
		if !topicName.MatchString(*topic.name) {
			return Invalid(topic.key, "%q is not a topic name: use 1 to 249 letters, digits, dots, dashes and underscores", *topic.name)
		}
		if other, ok := used[*topic.name]; ok {
			return Invalid(topic.key, "%q is also the %s", *topic.name, other)
		}
		used[*topic.name] = topic.key
	}
	return nil
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Export holds what cluster writes beside its events.
type Export struct {
	Assignments string `key:"assignments" help:"CSV file to write each reading's cluster to."`
}

// Logging shapes the log on standard error.
type Logging struct {
	LogLevel  string `key:"log-level" default:"info" oneof:"debug info warn error" help:"Least level that is logged."`
	LogFormat string `key:"log-format" default:"text" oneof:"text json" help:"Format of the log."`
}
