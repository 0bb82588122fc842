package cdenstream

import (
	"errors"
	"fmt"
	"slices"
)

// Constraints relate sensors, by the names in clustering.Window.Sources. Every reading of one
// sensor of a pair is constrained with every reading of the other.
type Constraints struct {
	// MustLink pairs are always one cluster. They are transitive.
	MustLink [][2]string
	// CannotLink pairs are never one cluster.
	CannotLink [][2]string
}

// Validate reports each cannot-link that the must-links contradict.
func (c Constraints) Validate() error {
	_, err := c.compile()
	return err
}

// rules are Constraints by tag, which is a sensor's index in sensors.
type rules struct {
	sensors []string
	tags    map[string]int
	// team is the same for the sensors of a chain of must-links, and linked marks such sensors.
	team   []int
	linked []bool
	// apart maps two teams, in both orders, to a cannot-link between them.
	apart map[[2]int][2]string
}

func (c Constraints) compile() (rules, error) {
	r := rules{tags: map[string]int{}, apart: map[[2]int][2]string{}}
	for _, pair := range slices.Concat(c.MustLink, c.CannotLink) {
		r.sensors = append(r.sensors, pair[:]...)
	}
	slices.Sort(r.sensors)
	r.sensors = slices.Compact(r.sensors)
	r.linked = make([]bool, len(r.sensors))
	for tag, sensor := range r.sensors {
		r.tags[sensor], r.team = tag, append(r.team, tag)
	}
	for _, pair := range c.MustLink {
		r.link(r.tags[pair[0]], r.tags[pair[1]])
	}
	var problems []error
	for _, pair := range c.CannotLink {
		a, b := r.team[r.tags[pair[0]]], r.team[r.tags[pair[1]]]
		r.apart[[2]int{a, b}], r.apart[[2]int{b, a}] = pair, pair
		if pair[0] == pair[1] {
			problems = append(problems, fmt.Errorf("sensor %q cannot be kept apart from itself", pair[0]))
		} else if a == b {
			problems = append(problems, fmt.Errorf("the cannot-link of %q and %q contradicts the must-links that join %q", pair[0], pair[1], r.members(a)))
		}
	}
	return r, errors.Join(problems...)
}

func (r *rules) link(a, b int) {
	r.linked[a], r.linked[b] = true, true
	into, from := r.team[a], r.team[b]
	for tag, team := range r.team {
		if team == from {
			r.team[tag] = into
		}
	}
}

func (r *rules) members(team int) (sensors []string) {
	for tag, sensor := range r.sensors {
		if r.team[tag] == team {
			sensors = append(sensors, sensor)
		}
	}
	return sensors
}

// forbids finds a cannot-link between one of these teams and one of those.
func (r *rules) forbids(these, those []int) (pair [2]string, found bool) {
	for _, a := range these {
		for _, b := range those {
			if pair, found = r.apart[[2]int{a, b}]; found {
				return pair, true
			}
		}
	}
	return pair, false
}
