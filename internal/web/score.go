package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"escalier/clustering"
	"escalier/internal/web/history"
)

// The limits of a request to score.
const (
	maxBody     = 1 << 20
	maxReadings = 1000
)

// A reading maps features to values. A value that is null or left out is missing.
type reading map[string]*float64

type verdict struct {
	Model   string                `json:"model"`
	Cluster *clustering.ClusterID `json:"cluster_id"`
	Score   float32               `json:"score"`
	Outlier bool                  `json:"outlier"`
}

// score answers a reading with a verdict, and an array of them with an array.
func (s *Server) score(r *http.Request) (any, error) {
	readings, single, err := parseReadings(r.Body)
	if err != nil {
		return nil, err
	}
	verdicts, err := lookAtModel(s, r, func(m model) ([]verdict, error) { return m.score(readings) })
	if err == nil && single {
		return verdicts[0], nil
	}
	return verdicts, err
}

func parseReadings(body io.Reader) (readings []reading, single bool, _ error) {
	text, err := io.ReadAll(body)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, false, refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes", maxBody)
	} else if err != nil {
		return nil, false, refuse(http.StatusBadRequest, "reading the body: %v", err)
	}
	// The one element past the limit shows a longer array, whose rest Unmarshal skips.
	var batch [maxReadings + 1]json.RawMessage
	if single = !bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")); single {
		batch[0] = text
	} else if err := json.Unmarshal(text, &batch); err != nil {
		return nil, false, refuse(http.StatusBadRequest, "the body is not JSON: %v", err)
	}
	if batch[maxReadings] != nil {
		return nil, false, refuse(http.StatusRequestEntityTooLarge, "the body has over %d readings", maxReadings)
	}
	for i := 0; batch[i] != nil; i++ {
		readings = append(readings, nil)
		if err := json.Unmarshal(batch[i], &readings[i]); err != nil {
			return nil, false, refuse(http.StatusBadRequest, `reading %d is not a JSON object of numbers, such as {"temperature": 21.5}: %.200v`, i+1, err)
		}
	}
	return readings, single, nil
}

func (m model) score(readings []reading) ([]verdict, error) {
	verdicts, values := make([]verdict, len(readings)), make([]float64, len(m.Features))
	for i, r := range readings {
		if err := r.arrange(values, m.Features); err != nil {
			return nil, refuse(http.StatusBadRequest, "reading %d %v; the features are %s", i+1, err, history.Clip(strings.Join(m.Features, ", ")))
		}
		a, _ := m.pipeline.Score(m.name, values)
		verdicts[i] = verdict{m.name, optionalID(a.Cluster), min(a.Score, math.MaxFloat32), a.Outlier}
	}
	return verdicts, nil
}

// arrange puts the values in the order of the features, which are sorted. An unknown name is refused,
// since a misspelt feature would otherwise pass for a missing one.
func (r reading) arrange(values []float64, features []string) error {
	for i := range values {
		values[i] = math.NaN()
	}
	err := errors.New("has no value")
	for name, value := range r {
		at, known := slices.BinarySearch(features, name)
		if !known {
			return fmt.Errorf("has %.100q, which is not a feature", name)
		}
		if value != nil {
			values[at], err = *value, nil
		}
	}
	return err
}
