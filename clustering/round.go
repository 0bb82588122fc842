package clustering

import (
	"cmp"
	"slices"
	"time"

	"escalier/clustering/internal/kernel"
)

const (
	// The most credit that a cluster can have, and that a regime can.
	calmCredit, regimeCredit = 3000, 30_000
	// The points that a grown model must see in a new cluster, and in a new regime, to announce it.
	birthPoints, regimePoints = 20, 200
	// splitRecords is how long a grown model must see a split to announce it,
	// unless the cluster has merged within blendRecords: then the two were only passing.
	splitRecords, blendRecords = 1500, 20_000
	// A part that no cluster claims is one that jumped there from within jumpExtents of its own extent,
	// or one that returns from within returnExtents.
	jumpExtents, returnExtents = 4, 1.5
	// memory is how long, in event time, a cluster that disappeared can return under its id.
	memory = 30 * 24 * time.Hour
)

// A round is one review in progress.
type round struct {
	*tracker
	records int
	now     time.Time
	// taken holds the clusters that were seen in this round.
	taken map[*life]bool
	steps []step
}

// claims returns, for each part, the clusters that passed more to it than to any other, largest first.
func (r *round) claims(parts []*part) [][]*life {
	type flow struct {
		part   int
		weight float32
	}
	largest, flows := map[*life]flow{}, map[*life]float32{}
	for i, p := range parts {
		clear(flows)
		for _, piece := range p.pieces {
			flows[piece.heir] += piece.weight
		}
		for heir, weight := range flows {
			if weight > largest[heir].weight {
				largest[heir] = flow{i, weight}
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

// carryOn gives a part to its first claimant. The others keep their pieces until they merge into it.
func (r *round) carryOn(p *part, claimants []*life) {
	first := claimants[0]
	r.give(p, first)
	merged := []ClusterID{first.id}
	for _, other := range claimants[1:] {
		if other.credit = min(other.credit, first.credit) - r.records; other.credit <= 0 {
			merged = append(merged, other.id)
			r.live = without(r.live, other)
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
		first.blended = blendRecords
		r.steps = append(r.steps, step{Merged, first, merged, []ClusterID{first.id}})
	}
}

// give makes a cluster the owner of a part.
func (r *round) give(p *part, l *life) {
	for _, piece := range p.pieces {
		piece.owner = l
	}
	pace, most := float32(1), calmCredit
	if r.grain.regimes() {
		pace, most = min(1, float32(r.records)/regimeMemory), regimeCredit
	}
	kernel.Blend(l.anchor, p.center, pace)
	l.extent, l.weight, l.blended = p.extent, p.weight, max(0, l.blended-r.records)
	if r.taken[l] = p.active(); r.taken[l] {
		l.credit = min(l.credit+r.records, most)
	}
}

// settle finds a cluster for a part that none claims: one that jumped there, returns, or is new.
// Until that is announced the part stays with the cluster that it came from, if any.
func (r *round) settle(p *part) {
	parent := heaviest(p, (*piece).parent)
	if !slices.Contains(r.live, parent) {
		parent = nil
	}
	for _, piece := range p.pieces {
		piece.owner = parent
	}
	if !p.active() {
		return
	}
	if l := r.free(p, r.live, jumpExtents); l != nil && !r.grain.regimes() {
		r.give(p, l)
		return
	}
	l := r.free(p, r.waiting, returnExtents)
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
		r.announce(l, parent)
		r.give(p, l)
	}
}

// free returns the cluster nearest to a part, of those that were not seen and are within some extents.
func (r *round) free(p *part, among []*life, extents float32) *life {
	return nearest(among, p.center, func(l *life) ([]float32, float32) {
		switch {
		case r.taken[l]:
			return l.anchor, -1
		case r.grain.regimes():
			return l.anchor, loyalty * r.grain.reach()
		}
		return l.anchor, extents * min(p.extent, l.extent)
	})
}

// convinced reports whether a waiting cluster has been seen enough to be announced.
func (r *round) convinced(l, parent *life) bool {
	if r.grain.regimes() {
		return l.points >= regimePoints
	}
	lasted := parent == nil || parent.blended > 0 || l.credit >= min(splitRecords, r.seen/10)
	return lasted && l.points >= min(birthPoints, float32(r.seen)/100)
}

// announce makes a waiting cluster live, as a child of parent unless that is nil.
func (r *round) announce(l, parent *life) {
	s := step{kind: Returned, subject: l}
	if l.id == NoCluster || parent != nil {
		s.kind, l.id = Appeared, r.nextID
		r.nextID++
	}
	if parent != nil {
		s = step{Split, parent, []ClusterID{parent.id}, []ClusterID{parent.id, l.id}}
	}
	r.steps = append(r.steps, s)
	l.credit, l.points, l.reported = 0, 0, nil
	clear(l.moments)
	at, _ := slices.BinarySearchFunc(r.live, l.id, func(l *life, id ClusterID) int { return cmp.Compare(l.id, id) })
	r.live, r.waiting = slices.Insert(r.live, at, l), without(r.waiting, l)
}

// retire charges the clusters that were not seen, and forgets those that will not return.
func (r *round) retire() {
	r.waiting = slices.DeleteFunc(r.waiting, func(l *life) bool {
		if r.taken[l] {
			return false
		}
		l.credit, l.points = 0, 0
		return l.id == NoCluster || !l.gone.IsZero() && r.now.Sub(l.gone) > memory
	})
	r.live = slices.DeleteFunc(r.live, func(l *life) bool {
		if r.taken[l] {
			return false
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

func without(lives []*life, l *life) []*life {
	return slices.DeleteFunc(lives, func(other *life) bool { return other == l })
}
