package metrics

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/consumer"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

const rulesFile = "../../deploy/prometheus-rules.yml"

func scrape(m *Metrics) string {
	answer := httptest.NewRecorder()
	m.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return answer.Body.String()
}

func idle() *Metrics { return New(func() State { return State{} }) }

func TestMetricsSumTheTasksWithoutNewSeries(t *testing.T) {
	m := New(func() State {
		return State{
			Status: consumer.Status{Joined: true, Tasks: []consumer.TaskStatus{
				{Lag: 5, CheckpointSize: 100, Gaps: 1, Skipped: 9}, {Task: 1, Lag: 7, CheckpointSize: 50, Restoring: true},
			}},
			Census: pipeline.Census{Models: 2, Clusters: 6, Sensors: 40, Strayed: 3, Silent: 1},
		}
	})
	m.Window(&pipeline.Closed{Model: "secret", Events: []schemas.Event{
		{Type: schemas.SensorStrayed, Finding: &schemas.Finding{Sensor: "secret"}},
		{Type: schemas.WindowClosed, Summary: &schemas.Summary{Readings: 90, Outliers: 4}},
	}}, 250*time.Millisecond)
	m.Commit(consumer.Commit{Records: 100, Rejected: map[string]int{"malformed": 10}, CheckpointBytes: 30, Took: 2 * time.Second})

	text := scrape(m)
	for _, line := range []string{
		"ready 0", "tasks 2", "restoring_tasks 1", "lag_records 12", "checkpoint_size_bytes 150", "input_gaps 1", "skipped_records 9",
		"models 2", "clusters 6", "sensors 40", "strayed_sensors 3", "silent_sensors 1",
		"records_total 100", "readings_total 90", "outliers_total 4", "checkpoint_written_bytes_total 30",
		`rejected_records_total{reason="malformed"} 10`, `events_total{type="sensor.strayed"} 1`,
		"window_duration_seconds_sum 0.25", "commit_duration_seconds_sum 2",
	} {
		assert.Contains(t, text, "\nescalier_"+line+"\n")
	}
	assert.NotContains(t, text, "secret")
	assert.Equal(t, strings.Count(scrape(idle()), "\nescalier_"), strings.Count(text, "\nescalier_"))
}

func TestRulesAndManualNameTheMetricsThatExist(t *testing.T) {
	rules, err := os.ReadFile(rulesFile)
	require.NoError(t, err)
	manual, err := os.ReadFile("../../docs/operations.md")
	require.NoError(t, err)
	text := scrape(idle())
	for _, name := range regexp.MustCompile(`escalier_\w+`).FindAllString(string(rules)+string(manual), -1) {
		assert.Regexp(t, `\b`+name+`\b`, text)
	}
	for _, match := range regexp.MustCompile(`# TYPE (escalier_\w+)`).FindAllStringSubmatch(text, -1) {
		assert.Contains(t, string(manual), "`"+match[1]+"`")
	}
}
