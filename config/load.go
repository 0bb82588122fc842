package config

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cast"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

const (
	configKey      = "config"
	variablePrefix = "ESCALIER_"
)

// foreignVariable matches variables with our prefix that are no settings: those of the tests, and
// those that Kubernetes sets for a service whose name begins with escalier.
var foreignVariable = regexp.MustCompile(`^ESCALIER_(DATA$|TEST_|(.*_)?(SERVICE_HOST$|PORT($|_)))`)

func variable(key string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
}

// Load reads the sections from the flags that AddFlags declared, the environment and the YAML file.
// Other sections keep their defaults, so that one file serves every command.
func Load(flags *pflag.FlagSet, sections ...Section) (*Settings, error) {
	source := viper.New()
	if err := source.BindPFlags(flags); err != nil {
		return nil, err
	}
	keys := knownKeys()
	variables := []string{}
	for _, key := range append(keys, configKey) {
		source.MustBindEnv(key, variable(key))
		variables = append(variables, variable(key))
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, variablePrefix) && !slices.Contains(variables, name) && !foreignVariable.MatchString(name) {
			return nil, unknown(name, variables)
		}
	}
	if path := source.GetString(configKey); path != "" {
		file := viper.New()
		file.SetConfigFile(path)
		file.SetConfigType("yaml")
		if err := file.ReadInConfig(); err != nil {
			return nil, Invalid(configKey, "%s: %v", path, err)
		}
		for _, key := range slices.Sorted(slices.Values(file.AllKeys())) {
			if !slices.Contains(keys, key) {
				return nil, fmt.Errorf("%s: %w", path, unknown(key, keys))
			}
		}
		if err := source.MergeConfigMap(file.AllSettings()); err != nil {
			return nil, Invalid(configKey, "%s: %v", path, err)
		}
	}
	return resolve(source, func(d declaration) bool { return d.in(sections) })
}

// New returns the defaults with some values replaced, given by key as a user would type them.
// It reads no flag, variable or YAML file.
func New(values map[string]string) (*Settings, error) {
	source, keys := viper.New(), knownKeys()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(keys, key) {
			return nil, unknown(key, keys)
		}
		source.Set(key, values[key])
	}
	return resolve(source, func(declaration) bool { return true })
}

func knownKeys() []string {
	var keys []string
	for _, d := range new(Settings).declarations() {
		keys = append(keys, d.keys()...)
	}
	return keys
}

func unknown(name string, known []string) error {
	distance := func(other string) int { return levenshtein.ComputeDistance(name, other) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= 3 {
		return Invalid(name, "there is no such setting; did you mean %s?", nearest)
	}
	return Invalid(name, "there is no such setting")
}

// resolve builds the settings, taking from source those that are wanted.
func resolve(source *viper.Viper, wanted func(declaration) bool) (*Settings, error) {
	settings := new(Settings)
	var problems []error
	for _, d := range settings.declarations() {
		value, err := any(d.tag.Get("default")), error(nil)
		if wanted(d) {
			value, err = d.lookUp(source)
		}
		problems = append(problems, err, d.assign(value))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	for _, section := range reflect.ValueOf(settings).Elem().Fields() {
		if section, ok := section.Addr().Interface().(interface{ settle() error }); ok {
			problems = append(problems, section.settle())
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return settings, nil
}

func (d declaration) lookUp(source *viper.Viper) (any, error) {
	if path := source.GetString(d.fileKey()); d.isSecret() && path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", Invalid(d.fileKey(), "%v", err)
		}
		return strings.TrimRight(string(content), "\r\n"), nil
	}
	if source.IsSet(d.key) {
		return source.Get(d.key), nil
	}
	return d.tag.Get("default"), nil
}

// assign takes a value as viper gives it: text, or whatever YAML made of it.
func (d declaration) assign(value any) error {
	values, isYAMLList := value.([]any)
	if !isYAMLList {
		values = []any{value}
	}
	if value == "" && (d.tag.Get("default") == "" || d.isList()) {
		return nil
	}
	items := make([]string, len(values))
	for i, value := range values {
		if moment, ok := value.(time.Time); ok {
			value = moment.Format(time.RFC3339Nano)
		}
		var err error
		if items[i], err = cast.ToStringE(value); err != nil {
			return Invalid(d.key, "takes plain values, not nested ones")
		}
	}
	if d.isList() && !isYAMLList {
		reader := csv.NewReader(strings.NewReader(items[0]))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		var err error
		if items, err = reader.Read(); err != nil {
			return Invalid(d.key, "is not a list separated by commas: %v", err)
		}
	}
	return d.set(items)
}
