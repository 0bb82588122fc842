package config

// Input says how to find readings in records.
type Input struct {
	InputFormat string   `key:"input-format" default:"auto" help:"Format of the records."`
	Features    []string `key:"features" help:"Fields to cluster on (default: the numeric ones other than id and time)."`
	ID          string   `key:"id" help:"Field that names the sensor."`
	Time        string   `key:"time" help:"Field that holds the reading's time."`
}

// File says how to read a file.
type File struct {
	Order string `key:"order" default:"time" oneof:"time file" help:"Order in which a file with times is read."`
}
