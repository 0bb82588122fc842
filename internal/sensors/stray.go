package sensors

import (
	"slices"

	"escalier/clustering"
)

const (
	// farOutside is the score against the fleet's range at which one reading is proof enough.
	farOutside = 2
	// proof is the doubt at which a sensor has left its usual clusters. With one reading in ten being
	// noise, chance reaches it less than once in ten million readings.
	proof = 8
	// A strayed sensor recovers after this many readings in bounds, doubled for each relapse up to
	// maxDoublings, so that a flickering fault is reported a few times and not hundreds.
	recovery, maxDoublings = 16, 4
	// leastCompany is the fewest sensors whose leaving a cluster together is a change in the world.
	leastCompany = 3
)

// judge weighs one reading before anything is learnt from it. One far outside the fleet's range is
// enough to stray; it takes several just outside it, or away from the sensor's usual clusters.
func (f *Fleet) judge(index int32, s *sensor, values []float64, assigned clustering.Assignment, ranges []clustering.Range) {
	switch outside := !inRange(values, ranges); {
	case outside && (s.strayed || againstRanges(values, ranges).score > farOutside):
		s.calm = 0
		if !s.strayed {
			f.report(Strayed, index, values, againstRanges(values, ranges))
			s.stray()
		}
	case s.trial == 0 && (outside || !s.atHome(values, ranges)):
		s.calm /= 2
		if s.strayed {
			return
		}
		if s.doubt = min(s.doubt+1, proof); s.doubt == proof && s.suspicion == nil {
			v := s.againstHomes(values, ranges)
			if outside {
				v = againstRanges(values, ranges)
			}
			s.suspicion = &Finding{Strayed, f.names[index], slices.Clone(values), v.score, v.blamed}
		}
	default:
		s.calm, s.doubt = min(s.calm+1, habitMemory), max(s.doubt-1, 0)
		if s.strayed {
			return
		}
		if s.calm == habitMemory {
			s.relapses = 0
		}
		s.trial = max(s.trial-1, 0)
		s.learn(values)
		if assigned.Cluster != s.home() && !assigned.Outlier && s.doubt == 0 {
			if home := f.places[assigned.Cluster]; home != nil {
				s.adopt(home)
			}
		}
	}
}

func (h *habit) stray() {
	h.strayed, h.doubt, h.suspicion = true, 0, nil
}

// settleSuspects reports the sensors that left their usual clusters alone. When much of a cluster
// leaves together, as at sunrise, that is a cluster event, and they learn their habits afresh.
func (f *Fleet) settleSuspects() {
	var leaving, staying map[clustering.ClusterID]int
	for _, index := range f.heard {
		s := f.sensors[index]
		if s.suspicion == nil {
			continue
		}
		if leaving == nil {
			leaving, staying = f.census()
		}
		if home := s.home(); leaving[home] >= leastCompany && 2*leaving[home] >= staying[home] {
			s.trial, s.left, s.doubt, s.suspicion = probation, home, 0, nil
		} else {
			f.findings = append(f.findings, *s.suspicion)
			s.stray()
		}
	}
}

// census counts, per cluster, the sensors that are leaving or have just left it, and the rest.
func (f *Fleet) census() (leaving, staying map[clustering.ClusterID]int) {
	leaving, staying = map[clustering.ClusterID]int{}, map[clustering.ClusterID]int{}
	for _, s := range f.sensors {
		switch {
		case s == nil || s.strayed || s.silent:
		case s.trial > 0:
			leaving[s.left]++
		case s.suspicion != nil || s.doubt >= proof/2:
			leaving[s.home()]++
		default:
			staying[s.home()]++
		}
	}
	return leaving, staying
}

// considerRecovery ends a sensor's stray or silence, at the end of a window that held it.
func (f *Fleet) considerRecovery(index int32, s *sensor, ranges []clustering.Range) {
	back := s.silent && !s.strayed
	if s.strayed && s.calm >= recovery<<min(s.relapses, maxDoublings) {
		back, s.strayed = true, false
		s.relapses++
	}
	s.silent = false
	if back {
		f.report(Recovered, index, s.last, verdict{score: againstRanges(s.last, ranges).score})
	}
}
