package clustering

import (
	"cmp"
	"math"
	"slices"
	"time"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

var (
	mergeCredit = 4000.0
	// calmCredit and restlessCredit bound the records that a cluster outlives its evidence by.
	calmCredit, restlessCredit = 3000.0, 30000.0
	// birthPoints is the number of points that a grown model needs to announce a cluster.
	birthPoints = 20.0
	regimeBirth = 200.0
	splitDelay  = 1000.0
	anchorTime  = 200000.0
)

// memory is how long a cluster that disappeared can return under its id.
const memory = 30 * 24 * time.Hour

// A tracker follows clusters from one offer to the next.
//
// Every cluster earns credit, in records, while it is seen on its own, and spends it while it is not
// seen or shares a group with a larger one. It disappears or merges when the credit runs out.
// So a young model corrects itself at once, and a grown one is not moved by a passing doubt.
type tracker struct {
	view  view
	grain grain
	// live holds the announced clusters by ascending id. waiting holds those that disappeared,
	// oldest first and at most maxWaiting, and those not yet announced.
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
		grain:      grain{granularity: options.Granularity, width: math.Sqrt(float64(features))},
		maxWaiting: 128,
		nextID:     max(options.FirstID, 1),
	}
	if options.Compact {
		t.maxWaiting = 16
	}
	return t
}

// A round is one review in progress.
type round struct {
	*tracker
	records int
	now     time.Time
	// taken holds the clusters that a part carries on.
	taken map[*life]bool
	steps []step
}

// review matches the offer's parts with the clusters, and returns what happened to them.
func (t *tracker) review(o *offer, now time.Time, work *scratch) []step {
	o.inherit(&t.view, work)
	parts := t.grain.divide(o, t.live)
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
	t.seen += o.records
	return r.steps
}

// claims returns, for each part, the clusters that passed more to it than to any other, largest first.
func (r *round) claims(parts []*part) [][]*life {
	type flow struct {
		part   int
		weight float32
	}
	largest := map[*life]flow{}
	flows := map[*life]float32{}
	for i, p := range parts {
		clear(flows)
		for _, piece := range p.pieces {
			if flows[piece.heir] += piece.weight; flows[piece.heir] > largest[piece.heir].weight {
				largest[piece.heir] = flow{i, flows[piece.heir]}
			}
		}
	}
	claims := make([][]*life, len(parts))
	for _, l := range r.live {
		// A neighbour that brushes the place where a cluster was does not keep it alive.
		if f, ok := largest[l]; ok && f.weight >= min(l.weight, parts[f.part].weight)/5 {
			claims[f.part] = append(claims[f.part], l)
			r.taken[l] = true
		}
	}
	for _, claimants := range claims {
		slices.SortStableFunc(claimants, func(a, b *life) int { return cmp.Compare(largest[b].weight, largest[a].weight) })
	}
	return claims
}

// carryOn gives a part to its first claimant. The others keep their pieces until they merge.
func (r *round) carryOn(p *part, claimants []*life) {
	first := claimants[0]
	r.give(p, first)
	r.taken[first] = p.active()
	merged := []ClusterID{first.id}
	for _, other := range claimants[1:] {
		if other.credit = min(other.credit, first.credit) - r.records; other.credit <= 0 {
			merged = append(merged, other.id)
			r.live = slices.DeleteFunc(r.live, func(l *life) bool { return l == other })
			continue
		}
		for _, piece := range p.pieces {
			if piece.heir == other {
				piece.owner = other
			}
		}
	}
	if len(merged) > 1 {
		slices.Sort(merged)
		r.steps = append(r.steps, step{Merged, first, merged, []ClusterID{first.id}})
	}
}

// give makes a cluster the owner of a part.
func (r *round) give(p *part, l *life) {
	for _, piece := range p.pieces {
		piece.owner = l
	}
	pace, most := float32(1), mergeCredit
	if r.grain.regimes() {
		pace, most = min(1, float32(r.records)/float32(anchorTime)), restlessCredit
	}
	blend(l.anchor, p.center, pace)
	l.extent, l.weight = p.extent, p.weight
	if p.active() {
		l.credit = min(l.credit+r.records, int(most))
	}
}

// settle finds a cluster for a part that none claims: one that jumped there, returns, or is new.
func (r *round) settle(p *part) {
	parent := heaviest(p, func(p *piece) *life {
		if p.inside {
			return p.heir
		}
		return nil
	})
	if parent != nil && !slices.Contains(r.live, parent) {
		parent = nil
	}
	for _, piece := range p.pieces {
		piece.owner = parent
	}
	if !p.active() {
		return
	}
	if l := r.nearest(p, r.live, 4); l != nil && !r.grain.regimes() {
		r.taken[l] = true
		r.give(p, l)
		return
	}
	l := r.nearest(p, r.waiting, 1.5)
	if l == nil {
		l = newLife(r.view.features)
		r.waiting = append(r.waiting, l)
	}
	r.taken[l] = true
	l.points += float32(p.hits * float32(r.records))
	l.credit += r.records
	copy(l.anchor, p.center)
	l.extent = p.extent
	if r.convinced(l, parent) {
		l.credit = 0
		r.give(p, l)
		r.announce(l, parent)
	}
}

// nearest returns the cluster nearest to a part, if it is free and within some extents of it.
func (r *round) nearest(p *part, among []*life, extents float32) *life {
	var best *life
	least := float32(math.Inf(1))
	for _, l := range among {
		reach := extents * min(p.extent, l.extent)
		if r.grain.regimes() {
			reach = r.grain.reach() * float32(loyalty)
		}
		if d := kernel.Distance(p.center, l.anchor); d <= reach*reach && d < least && !r.taken[l] {
			best, least = l, d
		}
	}
	return best
}

// convinced reports whether a waiting cluster has been seen enough to be announced.
func (r *round) convinced(l, parent *life) bool {
	if r.grain.regimes() {
		return float64(l.points) >= regimeBirth
	}
	return float64(l.points) >= min(birthPoints, float64(r.seen+r.records)/100) &&
		(parent == nil || l.credit >= min(int(splitDelay), r.seen/10))
}

// announce makes a waiting cluster live.
func (r *round) announce(l, parent *life) {
	r.waiting = slices.DeleteFunc(r.waiting, func(other *life) bool { return other == l })
	kind := Returned
	if l.id == NoCluster || parent != nil {
		kind, l.id = Appeared, r.nextID
		r.nextID++
	}
	if parent != nil {
		r.steps = append(r.steps, step{Split, parent, []ClusterID{parent.id}, []ClusterID{parent.id, l.id}})
	} else {
		r.steps = append(r.steps, step{kind: kind, subject: l})
	}
	l.points, l.reported = 0, nil
	clear(l.moments)
	at, _ := slices.BinarySearchFunc(r.live, l.id, func(l *life, id ClusterID) int { return cmp.Compare(l.id, id) })
	r.live = slices.Insert(r.live, at, l)
}

// retire charges the clusters that were not seen, and forgets those that will not return.
func (r *round) retire() {
	r.waiting = slices.DeleteFunc(r.waiting, func(l *life) bool {
		if r.taken[l] {
			return false
		}
		l.points, l.credit = 0, 0
		return l.id == NoCluster || !l.gone.IsZero() && r.now.Sub(l.gone) > memory
	})
	r.live = slices.DeleteFunc(r.live, func(l *life) bool {
		if r.taken[l] {
			return false
		}
		if !r.grain.regimes() {
			l.credit = min(l.credit, int(calmCredit))
		}
		if l.credit -= r.records; l.credit > 0 {
			return false
		}
		l.credit, l.size, l.gone = 0, 0, r.now
		r.waiting = append(r.waiting, l)
		r.steps = append(r.steps, step{kind: Disappeared, subject: l})
		return true
	})
	r.waiting = slices.Delete(r.waiting, 0, max(0, len(r.waiting)-r.maxWaiting))
}

// publish replaces the view. If no piece has a live owner, each cluster stands for itself.
func (t *tracker) publish(o *offer) {
	v := &t.view
	if v.leastRadius = 0; t.grain.regimes() {
		v.leastRadius = t.grain.reach() / 4
	}
	v.centers, v.radii, v.owners, v.groups = v.centers[:0], v.radii[:0], v.owners[:0], v.groups[:0]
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
	c.Values(&t.nextID, &t.seen, &t.grain.churn, &t.grain.novelty, &t.grain.unrest, &t.grain.restless)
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
