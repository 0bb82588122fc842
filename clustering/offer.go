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
	centers []float32
	pieces  []piece
	// resolution and binding are those of the Summary.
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

// parent returns the cluster that the piece lies within, if any.
func (p *piece) parent() *life {
	if p.inside {
		return p.heir
	}
	return nil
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
		p, distance := &o.pieces[i], kernel.Sqrt(nearest.Distance[i])
		if distance <= p.radius+before.radii[former] {
			p.heir, p.formerGroup = before.owners[former], before.groups[former]
			p.inside = distance <= before.radii[former]
		}
	}
}
