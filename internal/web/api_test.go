package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/sensors"
	"escalier/schemas"
)

// clusterAt returns the live cluster whose humidity is near a value.
func clusterAt(t *testing.T, list clusterList, humidity float64) int64 {
	t.Helper()
	at := slices.IndexFunc(list.Clusters, func(c schemas.Cluster) bool {
		return c.Center["humidity"] > humidity-2 && c.Center["humidity"] < humidity+2
	})
	require.GreaterOrEqual(t, at, 0, "%+v", list)
	return list.Clusters[at].ClusterID
}

func TestClustersSensorsAndScoresAgreeAndTeachNothing(t *testing.T) {
	r := newRig(t, nil, "humidity", "temperature")
	const awkward = "floor 1/../?#%"
	r.feedUntilStrayed("", awkward)
	for range r.pipeline.Changes() { //nolint:revive // Reading the changes clears them.
	}

	clusters := fetch[clusterList](t, r.server, "api/clusters", "")
	assert.EqualValues(t, 10, clusters.Window)
	low, high := clusterAt(t, clusters, 10), clusterAt(t, clusters, 50)

	well := fetch[sensor[schemas.Values]](t, r.server, "api/sensors/s01", "")
	assert.Equal(t, stateOK, well.State)
	assert.EqualValues(t, high, *well.Cluster)
	strayed := fetch[sensor[schemas.Values]](t, r.server, "api/sensors/"+url.PathEscape(awkward), "")
	assert.Equal(t, stateStrayed, strayed.State)
	assert.InDelta(t, 510, strayed.Reading["humidity"], 5)
	assert.Equal(t, []sensor[schemas.Values]{strayed}, fetch[sensorList](t, r.server, "api/sensors?state=strayed", "").Sensors)
	assert.Len(t, fetch[sensorList](t, r.server, "api/sensors?after=s16", "").Sensors, 3)

	one := fetch[verdict](t, r.server, "api/score", `{"humidity": 10, "temperature": 10}`)
	assert.EqualValues(t, low, *one.Cluster)
	assert.False(t, one.Outlier)
	many := fetch[[]verdict](t, r.server, "api/score", ` [{"humidity": null, "temperature": 50}, {"humidity": -1e308, "temperature": 1e308}]`)
	require.Len(t, many, 2)
	assert.EqualValues(t, high, *many[0].Cluster)
	assert.True(t, many[1].Outlier)

	assert.Empty(t, maps.Collect(r.pipeline.Changes()))
	assert.Equal(t, clusters, fetch[clusterList](t, r.server, "api/clusters", ""))
}

func TestBadRequestsAreRefusedWithTheCause(t *testing.T) {
	r := newRig(t, map[string]string{"scope": "key", "window": "100"}, "humidity", "temperature")
	r.feed("a", 100, "s00", 0)
	r.feed("b/c", 100, "only-b", 0)
	for _, c := range []struct {
		path, body string
		status     int
		cause      string
	}{
		{"clusters", "", 400, "has 2 models"},
		{"clusters?model=z", "", 404, `no model "z"`},
		{"clusters", "{}", 405, "takes GET"},
		{"sensors/s01", "", 400, "both have this sensor"},
		{"sensors/only-b?model=a", "", 404, "no sensor"},
		{"sensors?model=a&state=odd", "", 400, "not ok, strayed or silent"},
		{"nothing", "", 404, "no such path"},
		{"view?x=-1&y=0", "", 400, "indexes of features"},
		{"score?model=a", "", 405, "takes POST"},
		{"score?model=a", `{"humidty": 1}`, 400, `"humidty", which is not a feature; the features are humidity, temperature`},
		{"score?model=a", `[{"humidity": 1}, {"humidity": null}]`, 400, "reading 2 has no value"},
		{"score?model=a", `[null]`, 400, "reading 1 has no value"},
		{"score?model=a", `{"humidity": "wet"}`, 400, "not a JSON object of numbers"},
		{"score?model=a", `{"humidity": 1e999}`, 400, "not a JSON object of numbers"},
		{"score?model=a", `{"humidity": 1} {}`, 400, "not a JSON object of numbers"},
		{"score?model=a", strings.Repeat("[", 100_000), 400, "not JSON"},
		{"score?model=a", "[" + strings.Repeat("{},", maxReadings) + "{}]", 413, "over 1000 readings"},
		{"score?model=a", strings.Repeat(" ", maxBody+1), 413, "over 1048576 bytes"},
	} {
		status, answer := call(t, r.server, "api/"+c.path, c.body)
		var failure struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte(answer), &failure), c.path)
		assert.Equal(t, c.status, status, c.path)
		assert.Contains(t, failure.Error, c.cause)
	}
	assert.Equal(t, "b/c", fetch[sensor[schemas.Values]](t, r.server, "api/sensors/only-b", "").Model)
	assert.Equal(t, "b/c", fetch[clusterList](t, r.server, "api/clusters?model=b/c", "").Model)
}

func TestAMemberWithoutModelsSaysSo(t *testing.T) {
	server := listen(t)
	for _, path := range []string{"api/clusters", "api/sensors/a"} {
		status, answer := call(t, server, path, "")
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.Contains(t, answer, "holds no model")
	}
	assert.Equal(t, modelList{Models: []string{}}, fetch[modelList](t, server, "api/models", ""))
	assert.Contains(t, fetch[update](t, server, "api/view?x=0&y=1", "").Excuse, "holds no model")
}

func TestModelsAreListedInPages(t *testing.T) {
	r := newRig(t, map[string]string{"scope": "key"}, "a")
	for key := range pageSize + 5 {
		r.feed(fmt.Sprintf("%04d", key), 1, "s00", 0)
	}
	first := fetch[modelList](t, r.server, "api/models", "")
	require.True(t, first.More)
	assert.Equal(t, modelList{Models: []string{"1000", "1001", "1002", "1003", "1004"}}, fetch[modelList](t, r.server, "api/models?after="+first.Models[pageSize-1], ""))
	assert.Equal(t, []string{"0777"}, fetch[modelList](t, r.server, "api/models?contains=777", "").Models)
}

func TestFirstSensorsAreTheFirstByNameInAnyOrder(t *testing.T) {
	var all []sensors.Status
	for i := range 1000 {
		all = append(all, sensors.Status{Sensor: fmt.Sprintf("%03d", (500+i*367)%1000), Strayed: i%2 == 0})
	}
	first, count := firstSensors(slices.Values(all), 3, func(s sensors.Status) bool { return s.Strayed })
	assert.Equal(t, 500, count)
	assert.Equal(t, []sensors.Status{{Sensor: "000", Strayed: true}, {Sensor: "002", Strayed: true}, {Sensor: "004", Strayed: true}}, first)
}
