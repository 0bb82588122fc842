// Package rdenstream is rDenStream (Liu, Huang, Guo and Chen, 2009): DenStream that keeps what it
// prunes in a historical buffer, and gives it back to the clusters that form there later.
package rdenstream

import (
	"cmp"
	"slices"

	"escalier/clustering"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/kernel"
	"escalier/clustering/internal/micro"
	"escalier/clustering/internal/param"
	"escalier/clustering/snapshot"
)

// DefaultHistory is a good size for the historical buffer.
const DefaultHistory = 256

// lifetime is the number of horizons for which an entry is kept. It has then faded to 5%.
const lifetime = 3

// New returns the algorithm, for clustering.New, which checks the parameters. The buffer holds up
// to history micro-clusters; with none, this is DenStream.
func New(options denstream.Options, history int) clustering.Algorithm {
	r := &retrospective{size: history}
	r.Discard = r.keep
	return micro.New(r, options, param.Within("history", history, 0, 100_000))
}

type retrospective struct {
	micro.Fading
	size int
	// history is in order of pruning.
	history []entry
}

// An entry is a micro-cluster as it was when it was pruned.
type entry struct {
	micro.Feature
	pruned int
}

func (r *retrospective) Initialize(options micro.Options, features int, points clustering.Points) {
	r.history = nil
	r.Fading.Initialize(options, features, points)
}

// keep adds to the buffer, which overflows at its oldest and then its lightest.
func (r *retrospective) keep(pruned []micro.Feature) {
	slices.SortFunc(pruned, func(a, b micro.Feature) int { return cmp.Compare(a.Weight, b.Weight) })
	for _, feature := range pruned {
		r.history = append(r.history, entry{feature, r.Now})
	}
	r.history = slices.Delete(r.history, 0, max(0, len(r.history)-r.size))
}

// Summarize runs the retrospect phase before the offline one.
func (r *retrospective) Summarize() clustering.Summary {
	r.Settle()
	r.history = slices.DeleteFunc(r.history, func(e entry) bool {
		return r.Now-e.pruned > lifetime*r.Horizon || r.recover(e)
	})
	return r.Fading.Summarize()
}

// recover merges an entry, faded to the present, into the nearest potential micro-cluster if it
// lies within reach and keeps the radius within ε.
func (r *retrospective) recover(e entry) bool {
	i, distance := r.Potential.Nearest(e.Center)
	if reach := r.Reach * r.Epsilon; i < 0 || distance > reach*reach {
		return false
	}
	e.Fade(kernel.Exp(float64(e.pruned-r.Now) / float64(r.Horizon)))
	nearest := &r.Potential.Clusters[i]
	if !nearest.Fits(&e.Feature, distance, r.Epsilon) {
		return false
	}
	nearest.Add(&e.Feature)
	r.Potential.Moved(i)
	return true
}

func (r *retrospective) Rescale(change clustering.Rescaling) {
	r.Fading.Rescale(change)
	for i := range r.history {
		r.history[i].Rescale(change)
	}
}

func (r *retrospective) State(c *snapshot.Codec) {
	r.Fading.State(c)
	snapshot.Each(c, &r.history, func(e *entry) {
		e.State(c, r.Features)
		c.Values(&e.pruned)
	})
}
