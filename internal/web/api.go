package web

import (
	"net/http"
	"slices"
	"strings"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

// pageSize is the most models or sensors in one answer.
const pageSize = 1000

var errNoModels = refuse(http.StatusServiceUnavailable, "this member holds no model: it is starting, standing by or waiting for its first records")

func (s *Server) api() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/status", answer(http.MethodGet, func(*http.Request) (status, error) { return describeStatus(s.status()), nil }))
	mux.Handle("/api/models", answer(http.MethodGet, s.listModels))
	mux.Handle("/api/clusters", answer(http.MethodGet, s.listClusters))
	mux.Handle("/api/sensors", answer(http.MethodGet, s.listSensors))
	mux.Handle("/api/sensors/{id...}", answer(http.MethodGet, s.findSensor))
	mux.Handle("/api/score", answer(http.MethodPost, s.score))
	mux.Handle("/api/view", answer(http.MethodGet, s.view))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, refuse(http.StatusNotFound, "no such path: /api/ has status, models, clusters, sensors, sensors/ID and score"))
	})
	return mux
}

// A model is one that was found in its pipeline.
type model struct {
	name     string
	pipeline *pipeline.Pipeline
	pipeline.ModelState
}

// lookAtModel returns what read makes of the model that the request names, or else of the only one.
func lookAtModel[T any](s *Server, r *http.Request, read func(model) (T, error)) (T, error) {
	name := r.URL.Query().Get("model")
	return look(r.Context(), s.gate, func(all pipelines) (none T, err error) {
		if name == "" {
			if name, err = onlyModel(all); err != nil {
				return none, err
			}
		}
		for p := range all {
			if state, ok := p.Describe(name); ok {
				return read(model{name, p, state})
			}
		}
		return none, errNoModel(name)
	})
}

func errNoModel(name string) error {
	if name == "" {
		return errNoModels
	}
	return refuse(http.StatusNotFound, "this member has no model %.300q: it may be restoring, or another member may have it", name)
}

func onlyModel(all pipelines) (string, error) {
	switch names := modelNames(all); len(names) {
	case 0:
		return "", errNoModels
	case 1:
		return names[0], nil
	default:
		return "", refuse(http.StatusBadRequest, "this member has %d models: name one of /api/models with ?model=", len(names))
	}
}

// modelNames lists the models task by task.
func modelNames(all pipelines) (names []string) {
	for p := range all {
		names = append(names, p.Models()...)
	}
	return names
}

type modelList struct {
	Models []string `json:"models"`
	// More says that the list goes on after its last entry.
	More bool `json:"more"`
}

func (s *Server) listModels(r *http.Request) (modelList, error) {
	names, err := look(r.Context(), s.gate, func(all pipelines) ([]string, error) { return modelNames(all), nil })
	after, part := r.URL.Query().Get("after"), r.URL.Query().Get("contains")
	names = slices.DeleteFunc(names, func(name string) bool { return name <= after || !strings.Contains(name, part) })
	slices.Sort(names)
	return modelList{append([]string{}, names[:min(len(names), pageSize)]...), len(names) > pageSize}, err
}

type clusterList struct {
	Model    string            `json:"model"`
	Window   int64             `json:"window"`
	Features []string          `json:"features"`
	Clusters []schemas.Cluster `json:"clusters"`
}

func (s *Server) listClusters(r *http.Request) (clusterList, error) {
	m, err := lookAtModel(s, r, func(m model) (model, error) { return m, nil })
	list := clusterList{m.name, m.Windows, m.Features, make([]schemas.Cluster, len(m.Clusters))}
	for i, c := range m.Clusters {
		list.Clusters[i] = schemas.Cluster{
			ClusterID: int64(c.ID), Size: int64(c.Size),
			Center: schemas.NamedValues(m.Features, c.Center), Spread: schemas.NamedValues(m.Features, c.Spread),
		}
	}
	return list, err
}
