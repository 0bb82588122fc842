package clustering

import (
	"slices"
	"time"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

// maxWaiting and compactWaiting bound the clusters that wait to be announced or to return.
const maxWaiting, compactWaiting = 128, 16

// A tracker follows clusters from one offer to the next.
//
// Every cluster earns credit, in records, while it is seen on its own, and spends it while it is not
// seen or shares a part with a larger one. It disappears or merges when the credit runs out.
// So a young model corrects itself at once, and a grown one is not moved by a passing doubt.
type tracker struct {
	view  view
	grain grain
	// live holds the announced clusters by ascending id. waiting holds, oldest first, those that
	// disappeared and those not yet announced.
	live, waiting []*life
	maxWaiting    int
	nextID        ClusterID
	// seen counts the records that were reviewed.
	seen int
}

// A step is a Transition whose cluster is yet to be described.
type step struct {
	kind              TransitionKind
	subject           *life
	parents, children []ClusterID
}

func newTracker(features int, options Options) tracker {
	t := tracker{
		view:       view{features: features, set: kernel.NewSet(features)},
		grain:      grain{granularity: options.Granularity, width: kernel.Sqrt(float32(features))},
		maxWaiting: maxWaiting,
		nextID:     max(options.FirstID, 1),
	}
	if options.Compact {
		t.maxWaiting = compactWaiting
	}
	return t
}

// review matches the offer's parts with the clusters, and returns what happened to them.
func (t *tracker) review(o *offer, now time.Time, work *scratch) []step {
	o.inherit(&t.view, work)
	parts := t.grain.divide(o, t.live)
	t.seen += o.records
	r := round{tracker: t, records: o.records, now: now, taken: map[*life]bool{}}
	claims := r.claims(parts)
	for i, p := range parts {
		if len(claims[i]) > 0 {
			r.carryOn(p, claims[i])
		}
	}
	for i, p := range parts {
		if len(claims[i]) == 0 {
			r.settle(p)
		}
	}
	r.retire()
	t.publish(o)
	return r.steps
}

// publish replaces the view. If no piece has a live owner, each cluster stands for itself.
func (t *tracker) publish(o *offer) {
	v := &t.view
	v.reset()
	if t.grain.regimes() {
		v.leastRadius = t.grain.reach() / 4
	}
	for _, p := range o.pieces {
		if p.owner != nil && p.owner.credit > 0 {
			v.add(p.center, p.radius, p.owner, p.group)
		}
	}
	if len(v.owners) == 0 {
		for _, l := range t.live {
			v.add(l.anchor, 2*l.extent, l, -1)
		}
	}
	v.index()
}

func (t *tracker) rescale(change Rescaling) {
	t.view.rescale(change)
	for _, l := range slices.Concat(t.live, t.waiting) {
		change.Apply(l.anchor)
	}
}

func (t *tracker) state(c *snapshot.Codec) {
	c.Values(&t.nextID, &t.seen, &t.grain.unrest)
	for _, lives := range []*[]*life{&t.live, &t.waiting} {
		snapshot.Each(c, lives, func(l **life) {
			if c.Reading() {
				*l = newLife(t.view.features)
			}
			(*l).state(c)
		})
	}
	t.view.state(c, t.live)
}
