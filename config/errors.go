package config

import "fmt"

// An Error blames a setting. Commands exit with status 2 on one.
type Error struct {
	Key, Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("setting %s: %s", e.Key, e.Problem) }

// Invalid returns an Error for the setting with that key.
func Invalid(key, format string, args ...any) error {
	return &Error{Key: key, Problem: fmt.Sprintf(format, args...)}
}
