package sensors

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"escalier/clustering"
)

const (
	// maxHomes is the number of usual clusters that a sensor remembers.
	maxHomes = 4
	// probation is the number of readings that a sensor's habits are learnt from before they count.
	probation = 100
	// habitMemory is about the number of readings that its mean and deviation remember.
	habitMemory = 8192
	// A home reaches this many deviations, the cluster's or the sensor's own, plus a share of the
	// feature's range, so that a steady sensor is not blamed for a step that is small to the fleet.
	homeDeviations, homeMargin = 5, 0.1
	// maxScore keeps scores finite.
	maxScore = 1e12
)

// A place is where a cluster was when it was last alive.
type place struct {
	id             clustering.ClusterID
	center, spread []float64
}

// A habit is where a sensor usually is, and how it stands against that.
type habit struct {
	// homes lists its usual clusters, the latest first. Each follows its cluster while that lives.
	homes []*place
	// mean and deviation describe its usual readings; learnt counts them. The deviation is the mean
	// absolute one, which stray readings inflate less than a standard deviation.
	mean, deviation []float64
	learnt          int32
	// trial counts down the readings of probation, and left is the home it had when that began.
	trial int32
	left  clustering.ClusterID
	// doubt rises with each reading away from home, and falls with each at home.
	doubt int32
	// suspicion is the finding that doubt has raised in this window.
	suspicion *Finding

	strayed bool
	// calm counts the readings in bounds since the last that was not, and relapses the times it strayed.
	calm, relapses int32
}

func newHabit(features int) habit {
	h := habit{mean: make([]float64, features), deviation: make([]float64, features), trial: probation}
	for f := range h.mean {
		h.mean[f] = math.NaN()
	}
	return h
}

// learn takes a reading as usual.
func (h *habit) learn(values []float64) {
	h.learnt = min(h.learnt+1, habitMemory)
	rate := 1 / float64(h.learnt)
	for f, value := range values {
		if step := value - h.mean[f]; !math.IsNaN(step) {
			h.mean[f] += float64(rate * step)
			h.deviation[f] += float64(rate * (math.Abs(step) - h.deviation[f]))
		} else if !math.IsNaN(value) {
			h.mean[f] = value
		}
	}
}

// adopt makes a cluster the latest home.
func (h *habit) adopt(home *place) {
	at := slices.Index(h.homes, home)
	if at < 0 {
		at = min(len(h.homes), maxHomes-1)
		h.homes = append(h.homes[:at], nil)
	}
	copy(h.homes[1:at+1], h.homes)
	h.homes[0] = home
}

// home returns the id of the latest home.
func (h *habit) home() clustering.ClusterID {
	if len(h.homes) == 0 {
		return clustering.NoCluster
	}
	return h.homes[0].id
}

// reach is how far from a home's centre a feature may lie.
func (h *habit) reach(home *place, f int, r clustering.Range) float64 {
	spread := h.deviation[f]
	if home.spread[f] > spread {
		spread = home.spread[f]
	}
	return float64(homeDeviations*spread) + float64(homeMargin*r.Unit)
}

// atHome reports whether a home reaches the reading. Missing values count as reached.
func (h *habit) atHome(values []float64, ranges []clustering.Range) bool {
homes:
	for _, home := range h.homes {
		for f, value := range values {
			if math.Abs(value-home.center[f]) > h.reach(home, f, ranges[f]) {
				continue homes
			}
		}
		return true
	}
	return len(h.homes) == 0
}

// A verdict says how far out of bounds a reading is, 1 being the bound, and in which features.
type verdict struct {
	score  float64
	blamed []int
}

// weigh builds a verdict from each feature's distance and bound.
func weigh(features int, measure func(f int) (distance, bound float64)) (v verdict) {
	scores := make([]float64, features)
	for f := range scores {
		distance, bound := measure(f)
		if score := distance / bound; score > 0 {
			scores[f] = min(score, maxScore)
		}
		if v.score = max(v.score, scores[f]); scores[f] > 1 {
			v.blamed = append(v.blamed, f)
		}
	}
	slices.SortStableFunc(v.blamed, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return v
}

// againstHomes judges a reading by the home that suits it best.
func (h *habit) againstHomes(values []float64, ranges []clustering.Range) (best verdict) {
	for i, home := range h.homes {
		v := weigh(len(values), func(f int) (float64, float64) {
			return math.Abs(values[f] - home.center[f]), h.reach(home, f, ranges[f])
		})
		if i == 0 || v.score < best.score {
			best = v
		}
	}
	return best
}

// welcomePlaces gives new clusters a place, so that sensors can adopt them.
func (f *Fleet) welcomePlaces(clusters []clustering.Cluster) {
	if f.places == nil {
		f.places = map[clustering.ClusterID]*place{}
	}
	for _, c := range clusters {
		if f.places[c.ID] == nil {
			f.places[c.ID] = &place{c.ID, slices.Clone(c.Center), slices.Clone(c.Spread)}
		}
	}
}

// movePlaces brings the places up to date, after the window has been judged against the old ones.
func (f *Fleet) movePlaces(clusters []clustering.Cluster) {
	for _, c := range clusters {
		copy(f.places[c.ID].center, c.Center)
		copy(f.places[c.ID].spread, c.Spread)
	}
	if len(f.places) > len(clusters) {
		maps.DeleteFunc(f.places, func(id clustering.ClusterID, _ *place) bool {
			return !slices.ContainsFunc(clusters, func(c clustering.Cluster) bool { return c.ID == id })
		})
	}
}
