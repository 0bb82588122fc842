package sensors

import (
	"escalier/clustering"
)

const (
	// farOutside is the score against the fleet's range that no company excuses.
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

// judge weighs one reading before anything is learnt from it. Far outside the fleet's range, the
// sensor has strayed. One reading just outside it, or several away from its usual clusters, make it a suspect.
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
		against := s.againstHomes
		if s.doubt = min(s.doubt+1, proof); outside {
			s.calm, s.doubt, against = 0, proof, againstRanges
		}
		if s.doubt == proof && s.suspicion == nil {
			s.suspicion = f.finding(Strayed, index, values, against(values, ranges))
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

// settleSuspects reports the sensors that left alone. When much of the fleet leaves together, as at
// sunrise, or much of a cluster moves within the fleet's range, that is a cluster event, and the
// sensors learn their habits afresh.
func (f *Fleet) settleSuspects(ranges []clustering.Range) {
	var fleet company
	var clusters map[clustering.ClusterID]company
	for _, index := range f.heard {
		s := f.sensors[index]
		if s.suspicion == nil {
			continue
		}
		if clusters == nil {
			fleet, clusters = f.census()
		}
		if fleet.moving() || (clusters[s.home()].moving() && inRange(s.suspicion.Reading, ranges)) {
			s.trial, s.left, s.doubt, s.suspicion = probation, s.home(), 0, nil
		} else {
			f.findings = append(f.findings, *s.suspicion)
			s.stray()
		}
	}
}

// A company counts the sensors that are leaving their homes or have just left, and the rest.
type company struct{ leaving, staying int }

func (c company) moving() bool { return c.leaving >= leastCompany && 2*c.leaving >= c.staying }

func (f *Fleet) census() (fleet company, clusters map[clustering.ClusterID]company) {
	clusters = map[clustering.ClusterID]company{}
	for _, s := range f.sensors {
		if s == nil || s.strayed || s.silent {
			continue
		}
		home, one := s.home(), company{staying: 1}
		if s.trial > 0 && s.left != clustering.NoCluster {
			home, one = s.left, company{leaving: 1}
		} else if s.suspicion != nil || s.doubt >= proof/2 {
			one = company{leaving: 1}
		}
		fleet, clusters[home] = fleet.plus(one), clusters[home].plus(one)
	}
	return fleet, clusters
}

func (c company) plus(other company) company {
	return company{c.leaving + other.leaving, c.staying + other.staying}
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
