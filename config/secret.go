package config

// A Secret is a setting that must never be printed. It has no flag, since flags show in process
// lists: it comes from its variable, the YAML file, or the file that the setting KEY-file names.
type Secret struct{ value *string }

// NewSecret hides a value.
func NewSecret(value string) Secret { return Secret{&value} }

// Reveal returns the value, which is empty if none was given.
func (s Secret) Reveal() string {
	if s.value == nil {
		return ""
	}
	return *s.value
}

func (Secret) String() string { return "[secret]" }
