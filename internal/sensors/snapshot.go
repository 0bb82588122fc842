package sensors

import (
	"maps"
	"slices"

	"escalier/clustering"
	"escalier/clustering/snapshot"
)

// WalkNames writes or reads the names, which change with Index and Evict.
func (f *Fleet) WalkNames(c *snapshot.Codec) {
	snapshot.Each(c, &f.names, func(name *string) { c.Values(name) })
	if !c.Reading() || !c.Require(len(f.names) >= max(len(f.sensors), 1), "number of sensors") {
		return
	}
	for index, name := range f.names[1:] {
		if name == "" {
			f.free = append(f.free, int32(index+1))
		} else {
			f.indexes[name] = int32(index + 1)
		}
	}
}

// WalkStates writes or reads what Review has learnt. Read it before the names.
func (f *Fleet) WalkStates(c *snapshot.Codec) {
	c.Values(&f.readings, &f.nextRollCall, &f.rhythm.away, f.rhythm.known.low, f.rhythm.known.high, f.rhythm.trip.low, f.rhythm.trip.high)
	places, live := f.listPlaces(), len(f.places)
	numbers := make(map[*place]int32, len(places))
	for number, p := range places {
		numbers[p] = int32(number)
	}
	// The sensors come first, so that their bytes stay in place as clusters come and go.
	var homes [][maxHomes]int32
	snapshot.Each(c, &f.sensors, func(s **sensor) {
		homes = append(homes, f.walkSensor(c, s, numbers))
	})
	c.Values(&live)
	snapshot.Each(c, &places, func(p **place) {
		if c.Reading() {
			*p = &place{center: make([]float64, f.features), spread: make([]float64, f.features)}
		}
		c.Values((*int64)(&(*p).id), (*p).center, (*p).spread)
	})
	if c.Reading() && c.Require(live >= 0 && live <= len(places), "number of clusters") {
		f.link(c, places, live, homes)
	}
}

// listPlaces returns the live places by id, and then those that only sensors remember.
func (f *Fleet) listPlaces() []*place {
	var places []*place
	listed := map[*place]bool{}
	for _, id := range slices.Sorted(maps.Keys(f.places)) {
		places, listed[f.places[id]] = append(places, f.places[id]), true
	}
	for _, s := range f.sensors {
		for i := 0; s != nil && i < len(s.homes); i++ {
			if home := s.homes[i]; !listed[home] {
				places, listed[home] = append(places, home), true
			}
		}
	}
	return places
}

// walkSensor returns the sensor's homes as positions in the list of places, counted from 1.
func (f *Fleet) walkSensor(c *snapshot.Codec, slot **sensor, numbers map[*place]int32) (homes [maxHomes]int32) {
	known := *slot != nil
	if c.Values(&known); !known {
		return homes
	}
	if c.Reading() {
		*slot = f.newSensor()
	}
	s := *slot
	for i, home := range s.homes {
		homes[i] = numbers[home] + 1
	}
	c.Values(homes[:], s.last, s.mean, s.deviation, (*int64)(&s.cluster), (*int64)(&s.left),
		&s.learnt, &s.trial, &s.doubt, &s.strayed, &s.calm, &s.relapses,
		&s.time, &s.position, &s.heardAt, &s.inTime.usual, &s.inTime.longest, &s.inReadings.usual, &s.inReadings.longest,
		&s.gaps, &s.silent)
	c.Require(s.relapses >= 0, "count of relapses")
	return homes
}

func (f *Fleet) link(c *snapshot.Codec, places []*place, live int, homes [][maxHomes]int32) {
	f.places = map[clustering.ClusterID]*place{}
	for _, p := range places[:live] {
		f.places[p.id] = p
	}
	for index, s := range f.sensors {
		for _, number := range homes[index] {
			if number > 0 && c.Require(int(number) <= len(places), "home") {
				s.homes = append(s.homes, places[number-1])
			}
		}
	}
}
