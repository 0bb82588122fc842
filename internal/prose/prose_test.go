package prose

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"escalier/schemas"
)

func TestLine(t *testing.T) {
	event := schemas.Event{Type: schemas.SensorStrayed, Model: "lab", Window: 12, Time: schemas.TimeOf(1079000000e6), Finding: &schemas.Finding{
		Sensor: "15", Score: 9.87654, Features: []string{"temperature"}, Reading: schemas.Values{"light": 123456.7, "temperature": 122.153},
	}}
	assert.Equal(t, "2004-03-11 10:13:20  lab #12   sensor.strayed       sensor 15 strayed in temperature (score 9.8765): temperature=122.15 light=123457", Line(&event))
}

func TestSentence(t *testing.T) {
	wide := schemas.Values{}
	for i := range 10 {
		wide[fmt.Sprint("f", i)] = 0
	}
	for want, event := range map[string]schemas.Event{
		"9 records, 1 cluster, 0 outliers, 2 rejected": {Summary: &schemas.Summary{Records: 9, Rejected: 2, Clusters: make([]schemas.Cluster, 1)}},
		"1, 2 -> 1: cluster 1, 5 readings at °C=20": {
			Parents: []int64{1, 2}, Children: []int64{1}, Cluster: &schemas.Cluster{ClusterID: 1, Size: 5, Center: schemas.Values{"°C": 20}},
		},
		"sensor 7 is silent, last seen at f0=0 f1=0 f2=0 f3=0 f4=0 f5=0 f6=0 f7=0 and 2 more": {
			Type: schemas.SensorSilent, Finding: &schemas.Finding{Sensor: "7", Reading: wide},
		},
	} {
		assert.Equal(t, want, Sentence(&event))
	}
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\n\r\u009b\u202e\x9b"
	assert.Equal(t, "a�[2J�����", Printable(hostile))
	for _, kind := range []string{schemas.SensorStrayed, hostile} {
		event := schemas.Event{Type: kind, Model: hostile, Finding: &schemas.Finding{
			Sensor: hostile, Features: []string{hostile}, Reading: schemas.Values{hostile: 1},
		}}
		assert.Regexp(t, `^[ -~]+$`, Line(&event))
	}
}
