package decode_test

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"escalier/config"
	"escalier/internal/record"
	"escalier/schemas"
)

func TestSettingsThatDoNotFitAreNamed(t *testing.T) {
	sample := messages(`{"sensor":"a","temperature":1,"env":{"rh":2},"state":"on"}`)
	for cause, input := range map[string]config.Input{
		`features: "temprature" never appears; the fields found are env.rh, sensor, state, temperature`: {Features: []string{"temprature"}},
		`features: "state" holds no numbers, but values such as "on"`:                                   {Features: []string{"state"}},
		`id: "mote" is in none`:             {ID: "mote"},
		`id: "kafka.key" is in none`:        {ID: "kafka.key"},
		`time: "when" is in none`:           {Time: "when"},
		`readings: "payload" is in none`:    {Readings: "payload"},
		`filter: none of the first 1`:       {Filter: []string{"state=off"}},
		`can be read: the time is "on"`:     {Time: "state"},
		`can be read: not line protocol`:    {InputFormat: "influx"},
		`measurement: "metric" is in none `: {Measurement: "metric"},
	} {
		_, err := open(t, input).Choose(t.Context(), sample)
		assert.ErrorContains(t, err, cause)
	}
}

func TestStrayRecordsAddNoFeatures(t *testing.T) {
	features, batch := decodeAll(t, config.Input{}, messages(append([]string{"42", `{"ping":1}`}, slices.Repeat([]string{`{"t":1}`}, 98)...)...))
	assert.Equal(t, []string{"t"}, features)
	assert.Equal(t, []string{"rejected: no-values", "rejected: no-values"}, describe(batch)[:2])
}

func TestTheChoiceIsLogged(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	row := `{"device":"a","ts":1,"NO":3,"co":-200,"class":2,"state":"on"}`
	features, _ := decodeAll(t, config.Input{}, messages("garbage", row, row, row))
	assert.Equal(t, []string{"co", "NO"}, features)
	assert.Contains(t, log.String(), `features="co, NO" id=device time=ts left_out="class (a label), state (text such as 'on')"`)
	assert.Contains(t, log.String(), "--missing=-200")
}

func TestMixedQuantitiesAreNotClusteredAsOne(t *testing.T) {
	bridged := messages("21.5", "40")
	bridged[0].Key, bridged[1].Key = []byte("home/hall/temperature"), []byte("home/hall/humidity")
	for fix, sample := range map[string][]record.Message{
		"--measurement type --value value":     messages(`{"type":"t","value":1}`, `{"type":"rh","value":2}`),
		"--measurement metric --value reading": messages(`{"metric":"t","reading":1,"battery":3}`, `{"metric":"rh","reading":2,"battery":3}`),
		"--measurement 'kafka.key[-1]'":        bridged,
	} {
		_, err := open(t, config.Input{}).Choose(t.Context(), sample)
		assert.ErrorContains(t, err, fix)
	}
}

func TestWhatLooksLikeALackingSettingIsWarnedOf(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	var rows []string
	for i := range 100 {
		rows = append(rows, fmt.Sprintf(`{"id":"u%d","sent":%d,"rh":40,"t":"21.5 °C","pm":%s,"room":"4B"}`, i, 1706724300+i, []string{"1", `"ERR"`, `"ERR"`}[i%3]))
	}
	features, _ := decodeAll(t, config.Input{}, messages(rows...))
	assert.Equal(t, []string{"rh"}, features)
	hints := []string{"set --time sent", "t is left out", `--missing=\"ERR\"`, "never repeats"}
	for _, hint := range hints {
		assert.Contains(t, log.String(), hint)
	}
	assert.Equal(t, len(hints), strings.Count(log.String(), "\n"))
}

func TestTooManyFeatures(t *testing.T) {
	wide := fmt.Sprintf(`{"x":[0%s]}`, strings.Repeat(",0", schemas.MaxFeatures))
	_, err := open(t, config.Input{}).Choose(t.Context(), messages(wide))
	assert.ErrorContains(t, err, "there are 1025, and the limit is 1024")
}

func TestOurOwnSchemaSaysWhatIsWhat(t *testing.T) {
	names := []string{"label", "light", "sensor", "time"}
	encoded := schemas.NewReadingEncoder(names).Append(nil, []byte("a"), 5, []float64{1, math.NaN(), 2, 3})
	timeless := schemas.NewReadingEncoder(names[:1]).Append(nil, nil, schemas.NoTime, []float64{1})
	features, batch := decodeAll(t, config.Input{ID: "moteid", Time: "date,time"}, messages(string(encoded), string(timeless)))
	assert.Equal(t, names, features)
	assert.Equal(t, []string{"a|1970-01-01T00:00:00.000005Z|[1 NaN 2 3]", "|no time|[1 NaN NaN NaN]"}, describe(batch))
}
