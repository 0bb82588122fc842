package web

import (
	"net/http"
	"slices"
	"strconv"

	"escalier/clustering"
	"escalier/internal/sensors"
	"escalier/internal/web/history"
)

// The most rows in the page's tables.
const (
	shownClusters = 200
	shownSensors  = 200
)

// A view is all that the page draws. page/types.d.ts has its twin. Rows of values follow Features.
type view struct {
	Model    string        `json:"model"`
	Features []string      `json:"features"`
	Window   int64         `json:"window"`
	Pending  int           `json:"pending"`
	Clusters []liveCluster `json:"clusters"`
	// Troubled lists sensors that have strayed or are silent.
	Troubled []sensor[history.Numbers] `json:"troubled"`
	Counts   counts                    `json:"counts"`
	history.Snapshot
}

type liveCluster struct {
	ID     clustering.ClusterID `json:"id"`
	Size   int                  `json:"size"`
	Center history.Numbers      `json:"center"`
	Spread history.Numbers      `json:"spread"`
}

// counts are in full, where the view's lists may be cut short.
type counts struct {
	Clusters int `json:"clusters"`
	Sensors  int `json:"sensors"`
	Strayed  int `json:"strayed"`
	Silent   int `json:"silent"`
}

// present gives the part of a view that the model itself knows, and so outlasts a restart.
func present(m model) *view {
	v := &view{Model: m.name, Window: m.Windows, Pending: m.Pending, Counts: counts{Clusters: len(m.Clusters)}}
	for _, feature := range m.Features {
		v.Features = append(v.Features, history.Clip(feature))
	}
	slices.SortStableFunc(m.Clusters, func(a, b clustering.Cluster) int { return b.Size - a.Size })
	for _, c := range m.Clusters[:min(len(m.Clusters), history.Rows(shownClusters, len(m.Features)))] {
		v.Clusters = append(v.Clusters, liveCluster{c.ID, c.Size, c.Center, c.Spread})
	}
	troubled, _ := firstSensors(m.pipeline.Sensors(m.name), history.Rows(shownSensors, len(m.Features)), v.Counts.add)
	for _, s := range troubled {
		v.Troubled = append(v.Troubled, describeSensor(m.name, s, history.Numbers(s.Reading)))
	}
	return v
}

// add counts a sensor, and reports whether it is in trouble.
func (c *counts) add(s sensors.Status) bool {
	c.Sensors++
	if s.Strayed {
		c.Strayed++
	}
	if s.Silent {
		c.Silent++
	}
	return s.Strayed || s.Silent
}

// An update is the answer to the live page's poll.
type update struct {
	Status status `json:"status"`
	Pulse  []beat `json:"pulse"`
	Models int    `json:"models"`
	// View is nil if there is no such model, or none could be reached. Excuse then says why.
	View   *view  `json:"view"`
	Excuse string `json:"excuse"`
}

// view shows the model that the request names or else the first, with the readings on the features
// whose indexes are x and y.
func (s *Server) view(r *http.Request) (update, error) {
	query := r.URL.Query()
	x, xErr := strconv.ParseUint(query.Get("x"), 10, 16)
	y, yErr := strconv.ParseUint(query.Get("y"), 10, 16)
	if xErr != nil || yErr != nil {
		return update{}, refuse(http.StatusBadRequest, "x and y must be indexes of features")
	}
	u, err := look(r.Context(), s.gate, func(all pipelines) (update, error) { return survey(all, query.Get("model")) })
	if u.Status, u.Pulse = describeStatus(s.status()), s.pulse.copy(); err != nil {
		u.Excuse = err.Error()
	} else {
		u.View.Snapshot = s.history.Snapshot(u.View.Model, slices.Compact([]int{int(x), int(y)}))
	}
	return u, nil
}

// survey counts the models and presents one, with a single visit to each task.
func survey(all pipelines, name string) (u update, _ error) {
	for p := range all {
		names := p.Models()
		if u.Models += len(names); name == "" && len(names) > 0 {
			name = names[0]
		}
		if state, ok := p.Describe(name); ok {
			u.View = present(model{name, p, state})
		}
	}
	if u.View == nil {
		return u, errNoModel(name)
	}
	return u, nil
}
