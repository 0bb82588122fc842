package decode_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/record"
)

func loadInput(t *testing.T, yaml string) config.Input {
	path := filepath.Join(t.TempDir(), "escalier.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	config.AddFlags(flags, config.Input{})
	require.NoError(t, flags.Parse([]string{"--config", path}))
	settings, err := config.Load(flags, config.Input{})
	require.NoError(t, err)
	return settings.Input
}

func TestRecipesInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../docs/inputs.md")
	require.NoError(t, err)
	recipes := regexp.MustCompile("(?s)### ([^\n]+)\n.*?```(?:json|text)\n(.*?)\n```\\s+```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, recipes, 7)
	for _, recipe := range recipes {
		name, message, yaml := recipe[1], recipe[2], recipe[3]
		t.Run(name, func(t *testing.T) {
			all := messages(message)
			all[0].Key, all[0].Headers = []byte("home/hall/temperature"), record.Headers(nil).Add("event", []byte("up"))
			wantFeatures, want := []string{"humidity", "temperature"}, []string{"hall|2024-01-31T18:05:00Z|[40 21.5]"}
			switch name {
			case "MQTT bridges":
				wantFeatures, want = wantFeatures[1:], []string{"hall|" + sent + "|[21.5]"}
			case "ChirpStack":
				all = append(all, record.Message{Value: []byte(`{"batteryLevel":75}`), Headers: record.Headers(nil).Add("event", []byte("status"))})
				want = append(want, "passed over")
			case "The Things Stack":
				all = append(all, messages(`{"end_device_ids":{"device_id":"hall"},"join_accept":{}}`)...)
				want = append(want, "passed over")
			case "Telegraf, JSON":
				other := strings.NewReplacer("climate", "cpu", "humidity", "usage").Replace(message)
				_, batch := decodeAll(t, loadInput(t, strings.Replace(yaml, "fields", "metrics.fields", 1)), messages(`{"metrics":[`+other+","+message+"]}"))
				assert.Equal(t, want, describe(batch))
			}
			features, batch := decodeAll(t, loadInput(t, yaml), all)
			assert.Equal(t, wantFeatures, features)
			assert.Equal(t, want, describe(batch))
		})
	}
}
