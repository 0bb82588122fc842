package alert

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/schemas"
)

func sensorEvent(kind, sensor string) schemas.Event {
	return schemas.Event{ID: kind + sensor, Type: kind, Model: "lab", Window: 5, Finding: &schemas.Finding{
		Sensor: sensor, Score: 2, Features: []string{"temperature"}, Reading: schemas.Values{"temperature": 122, "wind speed": 3, "score": 9},
	}}
}

func clusterEvent(kind string, id int64, parents, children []int64) schemas.Event {
	return schemas.Event{ID: fmt.Sprint(kind, id), Type: kind, Model: "lab", Window: 5, Parents: parents, Children: children,
		Cluster: &schemas.Cluster{ClusterID: id, Size: 40, Center: schemas.Values{"temperature": -5}}}
}

func windowEvent(number int64, live ...int64) schemas.Event {
	event := schemas.Event{Type: schemas.WindowClosed, Model: "lab", Window: number, Summary: &schemas.Summary{}}
	for _, id := range live {
		event.Clusters = append(event.Clusters, schemas.Cluster{ClusterID: id})
	}
	return event
}

func TestRules(t *testing.T) {
	all := []schemas.Event{
		sensorEvent(schemas.SensorStrayed, "1"), sensorEvent(schemas.SensorRecovered, "1"), windowEvent(1),
		clusterEvent(schemas.ClusterAppeared, 1, nil, nil), clusterEvent(schemas.ClusterDisappeared, 1, nil, nil),
	}
	for rules, want := range map[string]string{
		"*":                                 "sensor.strayed cluster.appeared ",
		"cluster.disappeared,sensor.silent": "cluster.disappeared ",
		"* score>=2":                        "sensor.strayed ",
		"* score>2":                         "",
		"sensor.* feature:score>8":          "sensor.strayed ",
		"* size <= 40 window>1":             "cluster.appeared ",
		"* temperature>-1e1 temperature<0":  "cluster.appeared ",
		"* wind speed<4,cluster.appeared size>99": "sensor.strayed ",
	} {
		settings, err := config.New(map[string]string{"rule": rules})
		require.NoError(t, err)
		got := ""
		for _, event := range all {
			if chosen(settings.Rules, &event) {
				got += event.Type + " "
			}
		}
		assert.Equal(t, want, got, rules)
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for rule, cause := range map[string]string{
		"sensor.stayed":         "does not begin with",
		"sensor.* score=2":      `has "score=2" where a condition`,
		"sensor.* score>1.2.3":  `has "1.2.3" where a number`,
		"sensor.strayed size>1": "can never hold",
	} {
		_, err := config.New(map[string]string{"rule": rule})
		assert.ErrorContains(t, err, cause)
	}
}

func TestAMisspeltFeatureIsNoticed(t *testing.T) {
	settings, err := config.New(map[string]string{"rule": "sensor.* score>1 temprature>50,cluster.* size>1 temperature>50"})
	require.NoError(t, err)
	assert.Equal(t, []string{"temprature"}, strangers(settings.Rules, new(clusterEvent(schemas.ClusterMoved, 1, nil, nil))))
}

func TestWhatResolvesAnAlert(t *testing.T) {
	elsewhere := sensorEvent(schemas.SensorRecovered, "7")
	elsewhere.Model = "another"
	const cluster, silent, strayed = "lab/cluster/1/cluster.appeared", "lab/sensor/7/sensor.silent", "lab/sensor/7/sensor.strayed"
	for name, test := range map[string]struct {
		event schemas.Event
		want  []string
	}{
		"recovery":              {sensorEvent(schemas.SensorRecovered, "7"), []string{silent, strayed}},
		"another sensor":        {sensorEvent(schemas.SensorRecovered, "8"), nil},
		"another model":         {elsewhere, nil},
		"heard, but astray":     {sensorEvent(schemas.SensorStrayed, "7"), []string{silent}},
		"disappearance":         {clusterEvent(schemas.ClusterDisappeared, 1, nil, nil), []string{cluster}},
		"merged into another":   {clusterEvent(schemas.ClusterMerged, 2, []int64{1, 2}, []int64{2}), []string{cluster}},
		"survives its merge":    {clusterEvent(schemas.ClusterMerged, 1, []int64{1, 2}, []int64{1}), nil},
		"still listed":          {windowEvent(5, 1), nil},
		"no longer listed":      {windowEvent(6, 2), []string{cluster}},
		"the model starts over": {windowEvent(1, 1), []string{cluster, silent, strayed}},
	} {
		firing := board{}
		for _, event := range []schemas.Event{
			sensorEvent(schemas.SensorStrayed, "7"), sensorEvent(schemas.SensorSilent, "7"),
			clusterEvent(schemas.ClusterAppeared, 1, nil, nil), clusterEvent(schemas.ClusterDisappeared, 3, nil, nil),
		} {
			firing.fire(&event, time.Now())
		}
		var ended []string
		for _, n := range firing.resolve(&test.event) {
			ended = append(ended, n.key())
		}
		assert.Equal(t, test.want, ended, name)
		assert.Len(t, firing.firing(), 3-len(test.want), name)
	}
}

func TestHistory(t *testing.T) {
	began := time.Now()
	at := func(hours int) time.Time { return began.Add(time.Duration(hours) * time.Hour) }
	for name, test := range map[string]struct {
		happened *time.Time
		written  time.Time
		want     bool
	}{
		"live, however late we read it": {new(at(30)), at(30), false},
		"a backlog that is worked off":  {new(at(20)), at(30), true},
		"from before the first run":     {new(at(-2)), at(-2), true},
		"just before the first run":     {new(at(-1)), at(-1), false},
		"no time, written long ago":     {nil, at(-2), true},
		"no time, written since":        {nil, at(2), false},
	} {
		delivery := events.Delivery{Event: schemas.Event{Time: test.happened}, Written: test.written}
		assert.Equal(t, test.want, isHistory(delivery, began, time.Hour), name)
		assert.False(t, isHistory(delivery, began, 0), name)
	}
}
