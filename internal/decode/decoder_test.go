package decode_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/internal/decode"
	"escalier/internal/record"
	"escalier/schemas"
)

const sent = "2025-06-01T00:00:00Z"

func TestReadings(t *testing.T) {
	for name, c := range map[string]struct {
		input    config.Input
		values   []string
		features string
		want     []string
	}{
		"usual names in any case": {
			values:   []string{`{"id":9,"DeviceID":"a","Timestamp":1700000000,"t":1,"label":3,"seq":7,"site_id":4,"on":true}`},
			features: "t", want: []string{"a|2023-11-14T22:13:20Z|[1]"},
		},
		"nested paths, lists and numbers in strings": {
			values:   []string{`{"device":{"id":12345678901234567890},"env":{"t":"21.5"},"acc":[1,2],"radios":[{"rssi":-80}]}`},
			features: "acc.0 acc.1 env.t", want: []string{"12345678901234567890|" + sent + "|[1 2 21.5]"},
		},
		"named fields, whatever their usual use": {
			input:    config.Input{Features: []string{"radios.0.rssi", "ON", "epoch"}, ID: "who", Time: "day,clock"},
			values:   []string{`{"who":"a","day":"2024-01-31","clock":"18:05","on":true,"epoch":3,"radios":[{"rssi":-80}]}`},
			features: "epoch on radios.0.rssi", want: []string{"a|2024-01-31T18:05:00Z|[3 1 -80]"},
		},
		"date and time apart": {
			values:   []string{`{"date":"2024-01-31","time":"18:05:00","t":1}`, `{"date":"2024-01-31","t":2}`},
			features: "t", want: []string{"|2024-01-31T18:05:00Z|[1]", "|2024-01-31T00:00:00Z|[2]"},
		},
		"missing values are never zero": {
			input:    config.Input{Missing: []string{"-200", "ERR"}},
			values:   []string{`{"a":1,"b":2}`, `{"a":null,"b":2}`, `{"b":NaN,"a":1}`, `{"a":-200.0,"b":2}`, `{"a":"ERR","b":2}`, `{"a":""}`},
			features: "a b", want: []string{"|" + sent + "|[1 2]", "|" + sent + "|[NaN 2]", "|" + sent + "|[1 NaN]", "|" + sent + "|[NaN 2]", "|" + sent + "|[NaN 2]", "rejected: no-values"},
		},
		"readings inherit from their envelope": {
			values:   []string{`{"readings":[{"id":1,"ts":10,"t":1},{"id":2,"t":2,"battery":5},{"ts":30,"t":"x"}]}`, `{"readings":[{"ts":10,"t":1},{"t":2,"battery":5}],"device":"a","battery":9,"time":20}`},
			features: "battery t", want: []string{"rejected: bad-value", "a|1970-01-01T00:00:10Z|[9 1]", "a|1970-01-01T00:00:20Z|[5 2]"},
		},
		"a list of readings": {
			values:   []string{`[{"sensor":"a","t":1},{"sensor":"b","note":"idle"},{"sensor":"c","t":3}]`},
			features: "t", want: []string{"a|" + sent + "|[1]", "c|" + sent + "|[3]"},
		},
		"JSON lines, a byte-order mark and the terminator of C": {
			values:   []string{"{\"t\":1}\r\n{\"t\":2}\n", "\ufeff{\"t\":3}\x00", "{\"t\":4}\n{\"t\""},
			features: "t", want: []string{"|" + sent + "|[1]", "|" + sent + "|[2]", "|" + sent + "|[3]", "rejected: malformed"},
		},
		"an envelope with a feature's name": {
			input:    config.Input{Readings: "object"},
			values:   []string{`{"data":"KADX","object":{"data":1,"t":2}}`, `{"data":"KADX","object":{"t":2}}`},
			features: "data t", want: []string{"|" + sent + "|[1 2]", "|" + sent + "|[NaN 2]"},
		},
		"readings in nested lists": {
			input:    config.Input{Readings: "sites.probes", ID: "name"},
			values:   []string{`{"version":2,"load":1,"sites":[{"ts":5,"probes":[{"name":"a","t":1},{"name":"b","t":2}]}]}`},
			features: "t", want: []string{"a|1970-01-01T00:00:05Z|[1]", "b|1970-01-01T00:00:05Z|[2]"},
		},
		"filters": {
			input:    config.Input{Filter: []string{"kind=air", "kind=soil", "port=2"}},
			values:   []string{`{"kind":"air","port":2,"t":1}`, `{"kind":"cpu","port":2,"t":"x","load":1}`, `{"kind":"soil","port":3,"t":1}`, `{"t":1}`, `{"kind":"soil","port":2,"t":2}`},
			features: "t", want: []string{"|" + sent + "|[1]", "passed over", "passed over", "passed over", "|" + sent + "|[2]"},
		},
		"one measurement a message": {
			input:    config.Input{Measurement: "type", Features: []string{"t", "rh"}},
			values:   []string{`{"sensor":"a","type":"t","value":1}`, `{"sensor":"a","type":"rh","value":"2"}`, `{"sensor":"a","type":"door","value":"open"}`, `{"value":1}`},
			features: "rh t", want: []string{"a|" + sent + "|[NaN 1]", "a|" + sent + "|[2 NaN]", "passed over", "rejected: no-values"},
		},
		"SenML with base values and relative times": {
			values:   []string{`[{"bn":"urn:dev:ow:10e2:","bv":10,"n":"t","v":1,"t":-5},{"n":"note","vs":"x"},{"n":"t","v":2},{"n":"t","v":3}]`},
			features: "t", want: []string{"urn:dev:ow:10e2|2025-05-31T23:59:55Z|[11]", "urn:dev:ow:10e2|" + sent + "|[12]", "urn:dev:ow:10e2|" + sent + "|[13]"},
		},
		"SenML with whole names, or units for names": {
			values:   []string{`[{"n":"hall/t","v":1,"t":1.7e9}]`, `[{"bn":"urn:dev:ow:10e2","bu":"%RH","v":20},{"u":"Cel","v":5}]`},
			features: "%RH Cel t", want: []string{"hall|2023-11-14T22:13:20Z|[NaN NaN 1]", "urn:dev:ow:10e2|" + sent + "|[20 5 NaN]"},
		},
		"line protocol": {
			values:   []string{"air,sensor=a\\ b,floor=3 t=1.5,n=2i,ok=T,s=\"x y\" 1700000000000000000\n# remark\nair,sensor=c t=2", "air t=1 x"},
			features: "n t", want: []string{"a b|2023-11-14T22:13:20Z|[2 1.5]", "c|" + sent + "|[NaN 2]", "rejected: malformed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			features, batch := decodeAll(t, c.input, messages(c.values...))
			assert.Equal(t, c.features, strings.Join(features, " "))
			assert.Equal(t, c.want, describe(batch))
		})
	}
}

func TestPartsOfTheKafkaRecord(t *testing.T) {
	m := messages(`{"t":1,"time":5}`)
	m[0].Key, m[0].Headers = []byte("site/a"), record.Headers(nil).Add("who", []byte("b")).Add("at", []byte("1700000000"))
	for want, input := range map[string]config.Input{
		"site/a|1970-01-01T00:00:05Z|[1]": {},
		"a|" + sent + "|[1]":              {ID: "kafka.key[-1]", Time: "kafka.timestamp"},
		"b|2023-11-14T22:13:20Z|[1]":      {ID: "kafka.header.who", Time: "kafka.header.at"},
		"|no time|[1]":                    {ID: "none", Time: "none"},
	} {
		_, batch := decodeAll(t, input, m)
		assert.Equal(t, []string{want}, describe(batch))
	}
	m[0].Key = []byte{0, 0, 0, 7}
	_, batch := decodeAll(t, config.Input{}, m)
	assert.Equal(t, "00000007", string(batch.Sensors[0]))
}

func TestRejectionsNameTheirCause(t *testing.T) {
	decoder := open(t, config.Input{ID: "sensor", Time: "time"}).Decoder([]string{"t"})
	for _, c := range []struct{ value, reason, cause string }{
		{``, decode.NoValues, "empty"},
		{`{"sensor":"a","time":1`, decode.Malformed, "not JSON"},
		{`2004-02-28 00:58:15.315133 1`, decode.Malformed, "not JSON, line protocol or framed Avro"},
		{`{"sensor":"a","time":1,"t":"1,234"}`, decode.BadValue, `t is "1,234"`},
		{`{"sensor":"a","time":1,"t":1e999}`, decode.BadValue, "not a finite number"},
		{`{"sensor":"a","time":1,"t":{"double":1}}`, decode.BadValue, `t is "{\"double\":1}"`},
		{`{"sensor":"a","time":1}`, decode.NoValues, "no value for any feature (t)"},
		{`{"time":1,"t":1}`, decode.BadID, "no sensor"},
		{`{"sensor":"` + strings.Repeat("x", 257) + `","time":1,"t":1}`, decode.BadID, "limit is 256"},
		{"{\"sensor\":\"\xff\",\"time\":1,\"t\":1}", decode.BadID, "not UTF-8"},
		{`{"sensor":"a","t":1}`, decode.BadTime, "no time"},
		{`{"sensor":"a","time":"01/02/2024","t":1}`, decode.BadTime, "--date-order"},
		{`{"t":"` + strings.Repeat("x", decode.MaxRecordSize) + `"}`, decode.TooLarge, "limit is 1048576"},
		{"[" + strings.Repeat("{},", decode.MaxReadings) + "{}]", decode.TooLarge, "more than 10000 readings"},
		{strings.Repeat("[", 100_000), decode.Malformed, "not JSON"},
		{"\x00\x00\x00\x00\x07\x02", decode.UnknownSchema, "--schema-registry"},
		{"\xC3\x0112345678\x02", decode.UnknownSchema, "--schema"},
	} {
		batch := appendAll(t, decoder, messages(c.value))
		require.NotNil(t, batch.Records[0].Rejection, c.cause)
		assert.Equal(t, c.reason, batch.Records[0].Rejection.Reason, c.cause)
		assert.ErrorContains(t, batch.Records[0].Rejection, c.cause)
		assert.Empty(t, batch.Values)
	}
}

func TestEverChangingKeysDoNoHarm(t *testing.T) {
	var values []string
	for i := range 40_000 {
		values = append(values, fmt.Sprintf(`{"k%d":0,"t":%[1]d}`, i))
	}
	for i, x := range appendAll(t, open(t, config.Input{}).Decoder([]string{"t"}), messages(values...)).Values {
		if x != float64(i) {
			t.Fatalf("record %d gave %v", i, x)
		}
	}
}

// FuzzDecoder checks the contract of a batch, and that a record's result owes nothing to the one before.
func FuzzDecoder(f *testing.F) {
	for _, p := range producers(f) {
		m := labMessages(p, 2)
		f.Add(m[0].Value, m[1].Value, uint8(0))
	}
	f.Add([]byte(`{"data":[{"type":"light","value":1}]}`), []byte(`[{"light":[1,{}],"date":"1.2.2024","time":"6:05"}]`), uint8(1))
	formats := []*decode.Format{
		open(f, config.Input{}),
		open(f, config.Input{Measurement: "type", ID: "sensor[1]"}),
		open(f, config.Input{Readings: "fields", Filter: []string{"name=lab"}, Missing: []string{"0"}}),
		open(f, config.Input{Schema: schemaFile(f, labSchema)}),
	}
	f.Fuzz(func(t *testing.T, before, value []byte, choice uint8) {
		format, both := formats[int(choice)%len(formats)], messages(string(before), string(value))
		_, _ = format.Choose(t.Context(), both)
		used := format.Decoder(labFeatures)
		appendAll(t, used, both[:1])
		batch := appendAll(t, used, both[1:])
		require.Equal(t, describe(appendAll(t, format.Decoder(labFeatures), both[1:])), describe(batch))
		require.Len(t, batch.Sensors, int(batch.Records[0].Readings))
		require.Len(t, batch.Values, len(batch.Times)*len(labFeatures))
		for i, sensor := range batch.Sensors {
			require.LessOrEqual(t, len(sensor), schemas.MaxSensorLength)
			require.Equal(t, strings.ToValidUTF8(string(sensor), ""), string(sensor))
			require.NotEqual(t, "[NaN NaN NaN NaN]", fmt.Sprint(batch.Values[4*i:][:4]))
		}
		for _, x := range batch.Values {
			require.False(t, math.IsInf(x, 0))
		}
	})
}
