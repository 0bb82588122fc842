package files

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const plainCSV = "time,sensor,t,rh\n2024-01-31 18:05:00,b,-1.5,40\n2024-01-30 06:00:00,a,1234.25,\n"

func avroContainer(t testing.TB, records ...any) string {
	var file bytes.Buffer
	writer, err := goavro.NewOCFWriter(goavro.OCFConfig{W: &file, CompressionName: "deflate", Schema: `{"type":"record","name":"R","fields":[
		{"name":"time","type":{"type":"long","logicalType":"timestamp-millis"}},{"name":"sensor","type":"string"},
		{"name":"t","type":"double"},{"name":"rh","type":["null","int"]}]}`})
	require.NoError(t, err)
	require.NoError(t, writer.Append(records))
	return file.String()
}

// spellings holds the readings of plainCSV as different programs and people write them.
func spellings(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plainCSV, ",", "\t"))
	require.NoError(t, err)
	first, second := `{"time":"2024-01-31T18:05:00Z","sensor":"b","t":-1.5,"rh":40}`, `{"sensor":"a","time":1706594400,"t":"1234.25"}`
	return map[string]string{
		"plain":               plainCSV,
		"gzip":                gzipped(t, plainCSV),
		"byte-order mark":     "\ufeff" + strings.ReplaceAll(plainCSV, "\n", "\r\n"),
		"UTF-16 with tabs":    utf16,
		"old Mac line ends":   strings.ReplaceAll(plainCSV, "\n", "\r"),
		"no last line end":    strings.TrimSpace(plainCSV),
		"padded":              strings.ReplaceAll(plainCSV, ",", " , "),
		"trailing separators": strings.ReplaceAll(plainCSV, "\n", ",\n") + ",,,,\n\n",
		"title and units":     "Export of the hall\nLogger,7\n\n,,Air,Air\ntime,sensor,t,rh\n,,°C,%\n" + plainCSV[17:],
		"commented header":    "# made by hand\n# " + plainCSV,
		"decimal commas":      "sep=;\nDate;Time;Device;t;rh\n31/01/2024;18.05.00;b;-1,5;40\n30/01/2024;06.00.00;a;1.234,25;NA\n",
		"twelve-hour clock":   "\"#\",\"Date Time, GMT-04:00\",Sensor ID,t,rh\n1,01/31/24 02:05:00 PM,b,−1.5,40\n2,01/30/24 02:00:00 AM,a,\"1,234.25\",\n",
		"quoted":              "\"when\",\"note\",\"node\",\"t\",\"rh\"\n\"31 Jan 2024 18:05\",\"say \"\"a,\nb\"\"\",\"b\",\"-1.5\",\"40\"\n\"30 Jan 2024 6:00\",5\" pipe,\"a\",\"1234.25\",\"\"\n",
		"row names of R":      "\"time\",\"sensor\",\"t\",\"rh\",\n\"7\",2024-01-31 18:05:00,\"b\",-1.5,40,\n\"9\",2024-01-30 06:00:00,\"a\",1234.25,NA,\n",
		"index of pandas":     ",time,sensor,t,rh,label\n7,202401311805,b,-1.5,40,1\n9,202401300600,a,1234.25,,2\n",
		"aligned":             "  time                 sensor        t   rh\n  2024-01-31 18:05:00  b          -1.5   40\n  2024-01-30 06:00:00  a       1234.25  nan\n",
		"single spaces":       "ts mote rh t\n1706724300 b 40 -1.5\n1706594400 a  1234.25\n",
		"JSON lines":          "// remark\n" + first + "\n\n" + second + "\n",
		"JSON list":           "[\n" + first + ",\n" + strings.ReplaceAll(second, ",", ",\n  ") + "\n]\n",
		"JSON list on a line": "[" + first + "," + second + "]",
		"line protocol":       "# remark\nair,sensor=b t=-1.5,rh=40i 1706724300000000000\nair,sensor=a t=1234.25 1706594400000000000\n",
		"SenML":               `[{"bn":"b/","bt":1706724300,"n":"t","v":-1.5},{"n":"rh","v":40}]` + "\n" + `[{"n":"a/t","t":1706594400,"v":1234.25}]`,
		"ARFF": "% remark\n@RELATION air\n@attribute time date \"yyyy-MM-dd HH:mm:ss\"\n@attribute 'sensor' string\n@attribute t real\n@attribute\trh\tinteger\n" +
			"@attribute mode {1, 2}\n@data\n'2024-01-31 18:05:00','b',-1.5,40,1\n% remark\n\"2024-01-30 06:00:00\",a,1234.25,?,2,\n",
		"Avro container": avroContainer(t,
			map[string]any{"time": time.Unix(1706724300, 0), "sensor": "b", "t": -1.5, "rh": goavro.Union("int", 40)},
			map[string]any{"time": time.Unix(1706594400, 0), "sensor": "a", "t": 1234.25, "rh": nil}),
	}
}

func TestEverySpellingGivesTheSameReadings(t *testing.T) {
	for name, content := range spellings(t) {
		got, err := read(t, content, "")
		assert.NoError(t, err, name)
		assert.Equal(t, []string{"rh|t", "2 a|2024-01-30 06:00:00|[NaN 1234.25]", "1 b|2024-01-31 18:05:00|[40 -1.5]"}, got, name)
	}
}

// numbered repeats a row whose first verb takes its number, from 1.
func numbered(count int, format string) string {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, format+"\n", i+1)
	}
	return rows.String()
}

func TestTables(t *testing.T) {
	for name, c := range map[string]struct {
		content, settings string
		// want is how the result begins.
		want []string
	}{
		"the Intel layout": {"2004-03-18 18:11:17.68583 56786 28 21.7818 44.9121  2.54901\n2004-02-28 01:00:00 3 5    3.07716e-15\n2004-02-28 00:58:15.315133 1     \n", "",
			[]string{"humidity|light|temperature|voltage", "2 5|2004-02-28 01:00:00|[NaN NaN NaN 3.07716e-15]", "3 no-values: 2004-02-28 00:58:15.315133 1     ", "1 28|2004-03-18 18:11:17.68583|[44.9121 NaN 21.7818 2.54901]"}},
		"bad rows are kept with their text": {"a,b\nx,2\n1,2\n3\n4,5,6\n\"7,8\n9,10\n1,2\n1,2\n1,2\n", "",
			[]string{"a|b", "1 bad-value: x,2", "2 ||[1 2]", "3 malformed: 3", "4 malformed: 4,5,6", "5 bad-value: \"7,8", "6 ||[9 10]"}},
		"bars in a text":               {"a,tags,b\n1,x|y,2\n", "", []string{"a|b", "1 ||[1 2]"}},
		"spaces and decimal commas":    {"a b c\n1,5 2,5 3,5\n", "", []string{"a|b|c", "1 ||[1.5 2.5 3.5]"}},
		"symbols like usual names":     {"i_d,Ts\n0.5,21\n", "", []string{"i_d|Ts", "1 ||[0.5 21]"}},
		"names that differ in case":    {"t,T\n5,21\n", "time=t", []string{"T", "1 |1970-01-01 00:00:05|[21]"}},
		"a logger's details and units": {"TOA5,site,CR1000,1234,Std.32\nTIMESTAMP,RECORD,BattV\nTS,RN,Volts\n,,Smp\n2024-01-01 00:10:00,0,12.5\n", "", []string{"BattV", "1 |2024-01-01 00:10:00|[12.5]"}},
		"a calendar":                   {"year,month,day,t\n2024,1,31,5\n", "", []string{"t", "1 ||[5]"}},
		"a title and no header":        {"Hall two\n1 2 3 4\n", "", []string{"column1|column2|column3|column4"}},
		"no header":                    {"1.5 2\n3 4\n", "", []string{"column1|column2", "1 ||[1.5 2]"}},
		"one column":                   {"t\n1.5\n2\n", "", []string{"t", "1 ||[1.5]"}},
		"numbers for names":            {"time,400,410\n5,1,2\n6,1,2\n", "", []string{"400|410", "1 |1970-01-01 00:00:05|[1 2]"}},
		"the same name twice":          {"t,t\n1,2\n", "", []string{"t|t_2", "1 ||[1 2]"}},
		"a short row of notes":         {"a,b,note\n1,2\n3,4,x\n5,6,y\n7,8,z\n", "", []string{"a|b", "1 ||[1 2]"}},
		"a row number":                 {"case,t\n" + numbered(20, "%d,5"), "", []string{"t", "1 ||[5]"}},
		"an id that counts rows":       {"t,ID\n" + numbered(20, "5,%d"), "", []string{"t", "1 ||[5]"}},
		"a large fleet":                {"id,t\n" + numbered(1500, "%d,5") + "1,5\n", "", []string{"t", "1 1||[5]"}},
		"a late column":                {"a,b\n" + strings.Repeat("1,\n", 1500) + "1,2\n", "", []string{"a|b"}},
		"a late 13th":                  {"date,t\n" + strings.Repeat("01/02/2024,5\n", 1500) + "01/13/2024,5\n", "", []string{"t", "1 |2024-01-02 00:00:00|[5]"}},
		"a clock without a date":       {"time,t\n23:59,1\n00:01,2\n", "", []string{"t", "1 ||[1]"}},
		"an hour beside a date":        {"date,time,t\n2024-01-31,1800,1\n2024-02-01,600,2\n", "", []string{"t", "1 |2024-01-31 00:00:00|[1]"}},
		"a row of totals":              {"room,t\nhall,1\nTotal,1\n", "", []string{"t", "1 ||[1]", "2 malformed: Total,1"}},
		"totals beside a counter":      {"n,room,t\n" + numbered(20, "%d,hall,1") + ",Std Dev,0\n", "", slices.Concat([]string{"t"}, strings.Split(numbered(20, "%d ||[1]")+"21 malformed: ,Std Dev,0", "\n"))},
		"a statistic as data":          {"stat,t\nmax,2\nmin,1\nmax,3\n", "", []string{"t", "1 ||[2]"}},
		"first rows without values":    {"a,b\nNA,NA\n1,2\n3,4\n", "", []string{"a|b", "1 no-values: NA,NA", "2 ||[1 2]"}},
		"first rows with faults":       {"time,a,b\n5,ERR,ERR\n6,1,2\n7,3,4\n", "", []string{"a|b", "1 bad-value: 5,ERR,ERR"}},
		"a short first row":            {"1 2\n1 2 3\n4 5 6\n7 8 9\n", "", []string{"column1|column2|column3", "1 malformed: 1 2"}},
		"a short first Intel line":     {"2004-02-28 01:00:00 3 5 1 2\n2004-02-28 01:00:01 3 5 1 2 3 4\n", "", []string{"humidity|light|temperature|voltage"}},
		"a serial number in one row":   {"t,Serial Number\n1.5,010023\n2.5\n3.5\n4.5\n", "delimiter=,", []string{"t", "1 ||[1.5]", "2 ||[2.5]"}},
		"units in the cells":           {"room;t;rh;p\n4B;21,5 °C;40%;9 W\n5B;22°C;;8 W\n6B;23 °C;41 %;1 kW\n", "", []string{"p|rh|t", "1 ||[9 40 21.5]", "2 ||[8 NaN 22]", "3 bad-value: 6B;23 °C;41 %;1 kW"}},
		"epoch times without a name":   {numbered(20, "17067243%02d,5"), "", []string{"column2", "1 |2024-01-31 18:05:01|[5]"}},
		"large measurements":           {"bytes\n" + strings.Repeat("1706724300\n1606724300\n", 10), "", []string{"bytes"}},
		"a date in digits and a clock": {"date,time,t\n20240131,18:05,1\n", "", []string{"t", "1 |2024-01-31 18:05:00|[1]"}},
		"zeros after a power cut":      {"a,b\n1,2\n" + strings.Repeat("\x00", 512), "", []string{"a|b", "1 ||[1 2]"}},
		"three decimals":               {"a;b\n950;1,5\n980;2\n1,020;3\n", "decimal=comma", []string{"a|b", "1 ||[950 1.5]", "2 ||[980 2]", "3 ||[1.02 3]"}},
		"a table of details":           {"latitude,longitude,zone\n52.5,13.4,GMT\n\ntime,t\n2024-01-31,1\n2024-02-01,2\n2024-02-02,3\n", "", []string{"t", "1 |2024-01-31 00:00:00|[1]"}},
		"details as wide as the table": {"Interval,60\nSerial,12345\nStart,2024-01-31\ntime,t\n" + strings.Repeat("2024-01-31,1\n", 4), "", []string{"t", "1 |2024-01-31 00:00:00|[1]"}},
		"numbered columns":             {",0,1\n0,1.5,2.5\n1,1.5,2.5\n", "", []string{"0|1", "1 ||[1.5 2.5]"}},
		"the same header again":        {"a,b\n1,2\n\ufeffa,b\n1,2\n1,2\n", "", []string{"a|b", "1 ||[1 2]", "2 bad-value: \ufeffa,b", "3 ||[1 2]"}},
		"dots with the month first":    {"date,t\n03.04.2024,1\n03.14.2024,2\n", "", []string{"t", "1 |2024-03-04 00:00:00|[1]"}},
		"elapsed milliseconds":         {"Time (ms),t\n1500,1\n", "", []string{"t", "1 |1970-01-01 00:00:01.5|[1]"}},
		"the file's order":             {plainCSV, "order=file features=T", []string{"t", "1 b|2024-01-31 18:05:00|[-1.5]"}},
		"a label":                      {plainCSV, "label=rh", []string{"t", "2 a|2024-01-30 06:00:00|[1234.25]", "1 b|2024-01-31 18:05:00|[-1.5]40"}},
		"a filter and a marker":        {plainCSV, "filter=sensor=b missing=40", []string{"t", "1 b|2024-01-31 18:05:00|[-1.5]", "2 passed over"}},
		"named columns":                {"d,c,who,x\n01/02/2024,6:05,7,1\n", "time=d,c id=WHO date-order=dmy time-zone=Europe/Rome", []string{"x", "1 7|2024-02-01 05:05:00|[1]"}},
		"serial dates":                 {"time;x\n45322,75;1\n", "time-unit=spreadsheet", []string{"x", "1 |2024-01-31 18:00:00|[1]"}},
		"another encoding":             {"sensor:\xb0C\nk\xfcche:1\n", "encoding=windows-1252 delimiter=:", []string{"°C", "1 küche||[1]"}},
		"a quantity a row":             {"sensor,kind,value\na,t,1\na,rh,2\n", "measurement=kind", []string{"rh|t", "1 a||[NaN 1]", "2 a||[2 NaN]"}},
	} {
		got, err := read(t, c.content, c.settings)
		assert.NoError(t, err, name)
		assert.Equal(t, c.want, got[:min(len(got), len(c.want))], name)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	long := gzipped(t, "a,b\n"+numbered(50_000, "%d,2"))
	for _, c := range []struct{ content, settings, cause string }{
		{"", "", "the file is empty"},
		{"a,b\n", "", "no data rows"},
		{"a,b\nx,y\n", "", "no data rows with numbers"},
		{"Logged in room 7 at noon\n", "", "no data rows with numbers"},
		{"PK\x03\x04", "", "save it as CSV"},
		{"a\x00,\x00b\x00", "", "not text"},
		{"\xb0C,b\n1,2\n", "", "setting encoding"},
		{"date,t\n01/02/2024,1\n", "", `"01/02/2024" may have the day or the month first`},
		{"time,t\n45322.75,1\n", "", "setting time-unit"},
		{"time,t\nnoon,1\n", "", `the time is "noon"`},
		{"a;b\n1,234;2\n", "", "the comma in 1,234"},
		{"a;b\n1,5;2.5\n", "", "b has decimal points and a has commas"},
		{"a;b\n950;1,5\n980;2\n1,020;3\n", "", "1,020 stands among whole hundreds"},
		{"a;b\n950;1\n980;2\n1.020;3\n", "", "1.020 stands among whole hundreds"},
		{"a,b\n1,2\n1,2\nb,a\n2,1\n2,1\n", "", "row 3 is a header with other columns, or in another order"},
		{"time,a,b\n5,1,2\ntime,c,d\n6,2,1\n7,2,1\n", "", "row 2 is a header with other columns"},
		{"date,t\n24-03-14,1\n24-03-15,1\n", "", "may have the year first"},
		{`{"t":[0,1,2,3,4,5,6,7,8,9,10]}`, "", "a list for each column"},
		{"t\n21,5\n21,7\n", "", "set --delimiter"},
		{plainCSV, "features=tmp", `"tmp" never appears; the fields found are rh, sensor, t, time`},
		{plainCSV, "label=class", `label: "class" is in none`},
		{plainCSV, "label=t features=t", `"t" is the label`},
		{"t,rh\n21,5,40,2\n", "", "the header has 2 names, but the rows have 4 fields"},
		{"Air temp  Rel hum\n21.5  40\n", "", "names with spaces in quotes"},
		{plainCSV, "input-format=avro", "the file is not avro"},
		{"@relation r\n@attribute a real\n@data\n{0 1}\n", "", "sparse ARFF"},
		{long[:len(long)-100], "", "cut short"},
		{strings.Repeat(gzipped(t, strings.Repeat("1", 1<<20)), 4000), "", "row 1 is longer than the limit of 1 MiB"},
		{gzipped(t, "a\n1\n") + strings.Repeat(gzipped(t, strings.Repeat("\n", 1<<20)), 4000), "", "32 MiB of empty lines"},
		{strings.Repeat("1,", 10_000) + "\n", "", "the limit is 8192"},
	} {
		_, err := read(t, c.content, c.settings)
		assert.ErrorContains(t, err, c.cause)
	}
}

// FuzzFile checks that any file is refused or gives the same rows in either order and by either path.
func FuzzFile(f *testing.F) {
	for _, content := range spellings(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		inOrder, err := read(t, content, "order=file")
		if err == nil {
			sorted, err := read(t, content, "")
			require.NoError(t, err)
			require.ElementsMatch(t, inOrder, sorted)
			// A marker turns off the short cut for plain rows.
			general, err := read(t, content, "order=file missing=\x00")
			require.NoError(t, err)
			require.True(t, strings.Contains(content, "\x00") || slices.Equal(inOrder, general), "%q\n%q", inOrder, general)
		}
	})
}
