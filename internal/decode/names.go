package decode

import (
	"slices"
	"strings"
	"unicode"
)

// Usual names, in lower case and without separators. The first two lists begin with the likeliest.
var (
	idNames = strings.Fields(`sensorid deviceid moteid nodeid stationid machineid meterid assetid unitid loggerid entityid devid deveui
		sensor device mote node station machine meter asset sensorname devicename stationname
		id serialnumber serial mac hostname host`)
	timeNames = strings.Fields(`timestamp time datetime ts eventtime measuredat observedat recordedat
		createdat receivedat unixtime unixtimestamp epochtime epoch`)
	counterNames = strings.Fields(`row rowid rownum rownumber index idx no nr line record recordno scan
		seq sequence seqno sequencenumber fcnt`)
	labelNames    = strings.Fields(`label labels class target cluster category groundtruth truth`)
	listNames     = strings.Fields(`metrics readings measurements samples records events data values`)
	calendarNames = strings.Fields(`date year month day hour minute second`)
	unitWords     = strings.Fields(`s sec secs seconds ms millis us micros ns nanos utc local iso unix epoch`)
	clockWords    = strings.Fields(`at t time date`)
	valueNames    = strings.Fields(`value val reading`)
	// Beside a lone value, kindNames are as likely as quantityNames to say what it measures.
	quantityNames = strings.Fields(`measurement metric quantity sensortype parameter variable field unit`)
	kindNames     = strings.Fields(`name type kind topic`)
)

// words splits a name such as deviceId or "Time (s)", without its remark in brackets or after a comma.
func words(name string) []string {
	if i := strings.IndexAny(name, "([,"); i > 0 {
		name = name[:i]
	}
	var spaced strings.Builder
	last := ' '
	for _, c := range name {
		isPart := unicode.IsLetter(c) || unicode.IsDigit(c)
		if !isPart || unicode.IsUpper(c) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		if last = c; isPart {
			spaced.WriteRune(unicode.ToLower(c))
		}
	}
	return strings.Fields(spaced.String())
}

// plainName joins a name's words, without a last one that only gives a time's unit or zone.
func plainName(name string) string {
	found := words(name)
	if last := len(found) - 1; last > 0 && slices.Contains(unitWords, found[last]) {
		found = found[:last]
	}
	return strings.Join(found, "")
}

func rankIn(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return len(names) - i
	}
	return 0
}

// IDRank tells how likely a field of this name is to name the sensor: 0 for not at all.
func IDRank(name string) int { return rankIn(idNames, strings.Join(words(name), "")) }

// TimeRank tells how likely a field of this name is to hold the reading's time: 0 for not at all.
func TimeRank(name string) int {
	if strings.HasPrefix(name, "Ts") { // The symbol of a surface's temperature.
		return 0
	}
	return rankIn(timeNames, plainName(name))
}

func isListName(name string) bool { return slices.Contains(listNames, strings.ToLower(name)) }

const anID, aCounter = "an id", "a counter"

// bookkeeping says what a field of this name holds if that is no measurement, and is empty otherwise.
func bookkeeping(name string) string {
	found := words(name)
	// The formula of nitric oxide is not the abbreviation of "number".
	switch plain := plainName(name); {
	case name == "#" || strings.HasPrefix(name, "Unnamed: ") || slices.Contains(counterNames, plain) && !strings.HasPrefix(name, "NO") && name != "no":
		return aCounter
	case slices.Contains(labelNames, plain):
		return "a label"
	case TimeRank(name) > 0 || slices.Contains(calendarNames, plain) || slices.Contains(found, "timestamp"):
		return "a time"
	case IDRank(name) > 0 || len(found) > 0 && found[len(found)-1] == "id":
		return anID
	case slices.Contains(found, "version"):
		return "a version"
	}
	return ""
}
