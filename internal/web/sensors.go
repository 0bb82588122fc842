package web

import (
	"cmp"
	"iter"
	"net/http"
	"slices"
	"time"

	"escalier/clustering"
	"escalier/internal/sensors"
	"escalier/internal/web/history"
	"escalier/schemas"
)

// The states of a sensor. One that has strayed and then fallen silent is called silent.
const (
	stateOK      = "ok"
	stateStrayed = "strayed"
	stateSilent  = "silent"
)

// A sensor is described with its last reading, in the form R.
type sensor[R any] struct {
	Sensor  string                `json:"sensor"`
	Model   string                `json:"model"`
	State   string                `json:"state"`
	Strayed bool                  `json:"strayed"`
	Cluster *clustering.ClusterID `json:"cluster_id"`
	Time    *time.Time            `json:"time"`
	Reading R                     `json:"reading"`
}

func describeSensor[R any](model string, s sensors.Status, reading R) sensor[R] {
	return sensor[R]{s.Sensor, model, stateOf(s), s.Strayed, optionalID(s.Cluster), schemas.TimeOf(s.Time), reading}
}

func stateOf(s sensors.Status) string {
	switch {
	case s.Silent:
		return stateSilent
	case s.Strayed:
		return stateStrayed
	}
	return stateOK
}

func optionalID(id clustering.ClusterID) *clustering.ClusterID {
	if id == clustering.NoCluster {
		return nil
	}
	return &id
}

// firstSensors copies the first sensors by name of those that keep accepts, and counts those.
func firstSensors(all iter.Seq[sensors.Status], limit int, keep func(sensors.Status) bool) (first []sensors.Status, count int) {
	var beyond string
	cut := func() {
		slices.SortFunc(first, func(a, b sensors.Status) int { return cmp.Compare(a.Sensor, b.Sensor) })
		if len(first) > limit {
			first, beyond = first[:limit], first[limit].Sensor
		}
	}
	for s := range all {
		if !keep(s) {
			continue
		}
		if count++; beyond == "" || s.Sensor < beyond {
			if first = append(first, s); len(first) > 2*limit {
				cut()
			}
		}
	}
	cut()
	for i := range first {
		first[i].Reading = slices.Clone(first[i].Reading)
	}
	return first, count
}

type sensorList struct {
	Sensors []sensor[schemas.Values] `json:"sensors"`
	More    bool                     `json:"more"`
}

func (s *Server) listSensors(r *http.Request) (sensorList, error) {
	after, state := r.URL.Query().Get("after"), r.URL.Query().Get("state")
	if !slices.Contains([]string{"", stateOK, stateStrayed, stateSilent}, state) {
		return sensorList{}, refuse(http.StatusBadRequest, "the state %.40q is not ok, strayed or silent", state)
	}
	type page struct {
		model
		first []sensors.Status
		count int
	}
	p, err := lookAtModel(s, r, func(m model) (page, error) {
		first, count := firstSensors(m.pipeline.Sensors(m.name), history.Rows(pageSize, len(m.Features)), func(s sensors.Status) bool {
			return s.Sensor > after && (state == "" || state == stateOf(s) || state == stateStrayed && s.Strayed)
		})
		return page{m, first, count}, nil
	})
	list := sensorList{make([]sensor[schemas.Values], len(p.first)), p.count > len(p.first)}
	for i, status := range p.first {
		list.Sensors[i] = describeSensor(p.name, status, schemas.NamedValues(p.Features, status.Reading))
	}
	return list, err
}

// findSensor looks in the model that the request names, or else in all.
func (s *Server) findSensor(r *http.Request) (sensor[schemas.Values], error) {
	id, named := r.PathValue("id"), r.URL.Query().Get("model")
	return look(r.Context(), s.gate, func(all pipelines) (found sensor[schemas.Values], _ error) {
		err := errNoModels
		for p := range all {
			err = refuse(http.StatusNotFound, "this member knows no sensor %.300q: one is known once a window with its reading has closed", id)
			names := []string{named}
			if named == "" {
				names = p.Models()
			}
			for _, name := range names {
				status, ok := p.Sensor(name, id)
				if ok && found.Model != "" {
					return found, refuse(http.StatusBadRequest, "the models %q and %q both have this sensor: name one with ?model=", found.Model, name)
				} else if ok {
					found = describeSensor(name, status, schemas.NamedValues(p.Features(), status.Reading))
				}
			}
		}
		if found.Model != "" {
			return found, nil
		}
		return found, err
	})
}
