package clustering

import "escalier/clustering/internal/kernel"

// leastRadius keeps scores finite around a prototype of identical points.
const leastRadius = 1e-4

// An offer is a Summary on its way to becoming the clusters.
type offer struct {
	features int
	// records counts the points learnt since the previous offer.
	records int
	// centers holds the centres of the pieces row by row.
	centers    []float32
	pieces     []piece
	resolution float32
	binding    bool
}

// A piece is a prototype, and what the tracker has found out about it.
type piece struct {
	center []float32
	radius float32
	// weight is its share of the Summary, and hits its share of the points since the previous offer.
	weight, hits float32
	group        int32
	// heir is the cluster that held this place before, if any, and formerGroup its group there, or -1.
	heir        *life
	formerGroup int32
	// inside says that the centre lies within the heir.
	inside bool
	// owner is the cluster that holds it from now on, if any.
	owner *life
}

// A part is a set of pieces that should be one cluster.
type part struct {
	pieces       []*piece
	weight, hits float32
	center       []float32
	// extent is about the root mean square distance of its points from the centre.
	extent float32
}

// newOffer checks a Summary against a probe of the given number of recent points.
func newOffer(summary Summary, probe []float32, records int, work *scratch) *offer {
	o := &offer{records: records, resolution: summary.Resolution, binding: summary.Binding, pieces: make([]piece, len(summary.Prototypes))}
	if len(o.pieces) == 0 {
		return o
	}
	o.features = len(summary.Prototypes[0].Center)
	o.centers = make([]float32, 0, len(o.pieces)*o.features)
	var total float32
	for _, p := range summary.Prototypes {
		o.centers = append(o.centers, p.Center...)
		total += max(p.Weight, 1e-30)
	}
	for i, p := range summary.Prototypes {
		o.pieces[i] = piece{
			center: row(o.centers, i, o.features), radius: max(p.Radius, leastRadius),
			weight: max(p.Weight, 1e-30) / total, group: int32(p.Group), formerGroup: -1,
		}
	}
	share := float32(o.features) / float32(len(probe))
	nearest := work.nearest(probe, o.centers, o.features)
	for i, index := range nearest.Index {
		if p := &o.pieces[index]; nearest.Distance[i] <= p.radius*p.radius {
			p.hits += share
		}
	}
	return o
}

// nearest finds the nearest centre to each point. The answer is valid until the next call.
func (s *scratch) nearest(points, centers []float32, features int) *kernel.Neighbors {
	s.points.Reset(features)
	s.points.Append(points)
	s.neighbors.Find(&s.points, centers)
	return &s.neighbors
}

// inherit gives each piece the cluster of the nearest earlier prototype, if the two touch.
func (o *offer) inherit(before *view, work *scratch) {
	if len(o.pieces) == 0 || len(before.owners) == 0 {
		return
	}
	nearest := work.nearest(o.centers, before.centers, o.features)
	for i, former := range nearest.Index {
		p, distance := &o.pieces[i], sqrt(nearest.Distance[i])
		if distance <= p.radius+before.radii[former] {
			p.heir, p.formerGroup = before.owners[former], before.groups[former]
			p.inside = distance <= before.radii[former]
		}
	}
}

// partition gathers pieces into parts by key, in order of first appearance.
func partition[K comparable](pieces []piece, key func(*piece) K) []*part {
	var parts []*part
	index := map[K]*part{}
	for i := range pieces {
		k := key(&pieces[i])
		p := index[k]
		if p == nil {
			p = new(part)
			index[k], parts = p, append(parts, p)
		}
		p.pieces = append(p.pieces, &pieces[i])
	}
	for _, p := range parts {
		p.measure()
	}
	return parts
}

// measure sums up the part's pieces.
func (p *part) measure() {
	p.weight, p.hits, p.center = 0, 0, make([]float32, len(p.pieces[0].center))
	for _, piece := range p.pieces {
		p.weight += piece.weight
		p.hits += piece.hits
		blend(p.center, piece.center, piece.weight/p.weight)
	}
	var scatter float32
	for _, piece := range p.pieces {
		own := float32(piece.radius*piece.radius) / 4
		scatter += float32(piece.weight * (kernel.Distance(piece.center, p.center) + float32(own)))
	}
	p.extent = sqrt(scatter / p.weight)
}

// active reports whether points still arrive in the part, rather than only in the algorithm's memory.
func (p *part) active() bool { return p.hits > min(p.weight/4, 0.01) }

// blend moves a point by a share of the way to another.
func blend(point, toward []float32, share float32) {
	for f, x := range toward {
		point[f] += float32(share * (x - point[f]))
	}
}
