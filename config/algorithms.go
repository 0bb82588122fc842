package config

// Algorithms holds the parameters of the algorithms other than the default.
type Algorithms struct{}
