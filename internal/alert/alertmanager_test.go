//go:build integration

package alert

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/files"
	"escalier/internal/kafkatest"
	"escalier/internal/lab"
	"escalier/internal/replay"
	"escalier/internal/wire"
	"escalier/schemas"
)

// A realAlertmanager is Prometheus Alertmanager on loopback, with a receiver of ours behind it.
type realAlertmanager struct {
	t               *testing.T
	address, folder string
	// pages holds "STATUS SENSOR" for each notification that it has sent.
	pages sync.Map
}

func newRealAlertmanager(t *testing.T) *realAlertmanager {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	a := &realAlertmanager{t: t, address: listener.Addr().String(), folder: t.TempDir()}
	pager := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var page struct {
			Status      string
			GroupLabels struct{ Sensor string }
		}
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&page))
		a.pages.Store(page.Status+" "+page.GroupLabels.Sensor, true)
	}))
	t.Cleanup(pager.Close)
	require.NoError(t, os.WriteFile(filepath.Join(a.folder, "alertmanager.yml"), fmt.Appendf(nil, `
route: {receiver: pager, group_by: [sensor], group_wait: 0s, group_interval: 1s}
receivers: [{name: pager, webhook_configs: [{url: %q}]}]`, pager.URL), 0o600))
	return a
}

func (a *realAlertmanager) start() (kill func()) {
	program, err := exec.LookPath("alertmanager")
	if err != nil {
		program = "prometheus-alertmanager" // Debian's name for it.
	}
	command := exec.Command(program, "--config.file=alertmanager.yml", "--storage.path=data", "--cluster.listen-address=", "--web.listen-address="+a.address)
	command.Dir = a.folder
	require.NoError(a.t, command.Start())
	kill = sync.OnceFunc(func() { _, _ = command.Process.Kill(), command.Wait() })
	a.t.Cleanup(kill)
	return kill
}

// strays returns the summaries of the firing alerts on strayed sensors, by sensor.
func (a *realAlertmanager) strays() map[string]string {
	response, err := http.Get("http://" + a.address + "/api/v2/alerts?filter=alertname=EscalierSensorStrayed")
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var alerts []postableAlert
	assert.NoError(a.t, json.NewDecoder(response.Body).Decode(&alerts))
	summaries := map[string]string{}
	for _, alert := range alerts {
		summaries[alert.Labels["sensor"]] = alert.Annotations["summary"]
	}
	return summaries
}

func (a *realAlertmanager) awaitPage(page string) {
	require.Eventually(a.t, func() bool { _, ok := a.pages.Load(page); return ok }, time.Minute, 20*time.Millisecond, page)
}

func TestIntegrationAlertmanager(t *testing.T) {
	const sensor = `<script>"é`
	a := newRealAlertmanager(t)
	r := newRig(t, map[string]string{"alertmanager": "http://" + a.address, "resend": "100ms"})
	r.publish(sensorEvent(schemas.SensorStrayed, sensor))
	stop, _ := r.start()
	kill := a.start()
	a.awaitPage("firing " + sensor)

	// Alertmanager forgets its alerts in a restart. The forwarder, restarted too, does not.
	kill()
	stop()
	r.start()
	a.pages.Clear()
	a.start()
	a.awaitPage("firing " + sensor)
	assert.Contains(t, a.strays()[sensor], "temperature=122")

	r.publish(sensorEvent(schemas.SensorRecovered, sensor))
	a.awaitPage("resolved " + sensor)
	assert.Empty(t, a.strays())
}

// strayAfterReplay runs readings through Apache Kafka, the service and the forwarder.
func strayAfterReplay(t *testing.T, source replay.Source) map[string]string {
	a, name := newRealAlertmanager(t), kafkatest.Name("alert")
	a.start()
	settings, err := config.New(map[string]string{
		"brokers": kafkatest.Shared(t)[0], "group": name, "input-topic": name, "partitions": "4", "until-end": "true",
		"alertmanager": "http://" + a.address, "max-age": "0",
	})
	require.NoError(t, err)
	client, err := wire.Dial(t.Context(), settings.Bus)
	require.NoError(t, err)
	defer client.Close()
	_, err = replay.Publish(t.Context(), client, name, source, settings.Replay)
	require.NoError(t, err)
	require.NoError(t, consumer.Run(t.Context(), settings, consumer.Options{}))
	require.NoError(t, Forward(t.Context(), settings))
	return a.strays()
}

func TestIntegrationTheSimulatedLabNamesItsFailingSensor(t *testing.T) {
	strays := strayAfterReplay(t, lab.New(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
	assert.Regexp(t, "^sensor "+lab.FailingSensor+` strayed in .*temperature=\d`, strays[lab.FailingSensor])
}

func TestIntegrationTheIntelLogNamesADyingMote(t *testing.T) {
	data := os.Getenv("ESCALIER_DATA")
	if data == "" {
		t.Skip("ESCALIER_DATA is not set")
	}
	defaults, err := config.New(nil)
	require.NoError(t, err)
	reader, err := files.Open(filepath.Join(data, "intel", "data.txt.gz"), defaults.Input, defaults.File, nil)
	require.NoError(t, err)
	defer reader.Close()

	// Nearly every battery runs down, and the thermometer then reads what no room does.
	dying := 0
	for mote, summary := range strayAfterReplay(t, reader) {
		if regexp.MustCompile("^sensor " + mote + ` strayed in temperature.* temperature=(-\d|[4-9]\d|\d{3})`).MatchString(summary) {
			dying++
		}
	}
	t.Log(dying, "alerts name a dying mote and its temperature")
	assert.Greater(t, dying, 27, "half of the 54 motes")
}
