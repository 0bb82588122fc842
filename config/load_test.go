package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func allSections() (sections []Section) {
	for _, section := range reflect.ValueOf(Settings{}).Fields() {
		sections = append(sections, section.Interface())
	}
	return sections
}

func load(t *testing.T, yaml string, args ...string) (*Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	AddFlags(flags, allSections()...)
	require.NoError(t, flags.Parse(append(args, "--config", path)))
	return Load(flags, allSections()...)
}

func TestDefaults(t *testing.T) {
	settings, err := load(t, "", "--group", "plant")
	require.NoError(t, err)
	require.Equal(t, Span{Count: 1000}, settings.Window)
	require.Equal(t, 30*time.Second, settings.MaxWait)
	require.Equal(t, []string{"plant-events", "plant-checkpoints", "plant-dead-letters"},
		[]string{settings.OutputTopic, settings.CheckpointTopic, settings.DeadLetterTopic})
}

func TestFlagsBeatVariablesBeatTheFile(t *testing.T) {
	t.Setenv("ESCALIER_SEED", "2")
	t.Setenv("ESCALIER_MAX_WAIT", "2s")
	settings, err := load(t, "seed: 3\nmax-wait: 3s\nwindow: 5m\nGranularity: -2\n", "--seed", "1")
	require.NoError(t, err)
	require.EqualValues(t, 1, settings.Seed)
	require.Equal(t, 2*time.Second, settings.MaxWait)
	require.Equal(t, Span{Time: 5 * time.Minute}, settings.Window)
	require.Equal(t, -2, settings.Granularity)
}

func TestListsInEverySpelling(t *testing.T) {
	want := []string{"Temp, °F", "light"}
	for _, source := range [][]string{
		{`features: ["Temp, °F", light]`},
		{`features: '"Temp, °F", light'`},
		{"", "--features", `"Temp, °F",light`},
		{"", "--features", `"Temp, °F"`, "--features", "light"},
	} {
		settings, err := load(t, source[0], source[1:]...)
		require.NoError(t, err)
		require.Equal(t, want, settings.Features, source)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for yaml, want := range map[string]string{
		"windw: 5":                          "windw: there is no such setting; did you mean window?",
		"kafka: {brokers: a}":               "kafka.brokers: there is no such setting",
		"max-wait: 5":                       `max-wait: "5" is not a duration with its unit`,
		"max-wait: -5s":                     "max-wait: -5s is below",
		"window: 0":                         `window: "0" is not a count`,
		"window: 99999999":                  "window:",
		"window: [1, 2]":                    "window: takes one value",
		"granularity: 4":                    "granularity: 4 is above",
		"granularity: 1.5":                  "granularity:",
		"algorithm: kmeans":                 `algorithm: "kmeans" is not one of escalier,`,
		"scale: light=0":                    "scale:",
		"slide: 5m":                         "slide:",
		"slide: 300":                        "slide: must divide",
		"lateness: 1m":                      "lateness: needs a window of event time",
		"output-topic: readings":            `output-topic: "readings" is also the input-topic`,
		"input-topic: my readings":          "input-topic:",
		"window: 10\n  stray: indentation:": "config:",
	} {
		_, err := load(t, yaml)
		require.ErrorContains(t, err, "setting "+want, yaml)
		var named *Error
		require.ErrorAs(t, err, &named)
	}
}

func TestUnknownVariables(t *testing.T) {
	t.Setenv("ESCALIER_DATA", "data")
	t.Setenv("ESCALIER_PORT_8080_TCP", "set by Kubernetes")
	_, err := load(t, "")
	require.NoError(t, err)

	t.Setenv("ESCALIER_BROKER", "kafka:9092")
	_, err = load(t, "")
	require.ErrorContains(t, err, "did you mean ESCALIER_BROKERS?")
}

func TestEverySettingIsDeclaredOnceAndExplained(t *testing.T) {
	seen := map[string]bool{}
	for _, d := range new(Settings).declarations() {
		require.False(t, seen[d.key], d.key)
		require.NotEmpty(t, d.tag.Get("help"), d.key)
		seen[d.key] = true
	}
}

func TestSecretsComeFromFilesAndNeverPrint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte("hunter2\n"), 0o600))
	settings, err := load(t, "", "--sasl-password-file", path, "--sasl", "scram-sha-256", "--sasl-username", "u")
	require.NoError(t, err)
	require.Equal(t, "hunter2", settings.SASLPassword.Reveal())
	require.NotContains(t, fmt.Sprintf("%v %+v %#v", settings, settings, settings), "hunter2")
}
