package micro_test

import (
	"cmp"
	"math"
	"slices"

	"escalier/clustering/internal/micro"
)

// initPoints is the number of points that initialise DenStream.
const initPoints = 1000

type point struct {
	at     []float64
	time   int
	source string
}

// A bag is a micro-cluster that keeps its points.
type bag struct {
	points    []point
	potential bool
	pruned    int
}

// A reference follows the papers' definitions literally, recomputing everything from the points.
type reference struct {
	micro.Options
	// sliding makes it SDStream.
	sliding bool

	now           int
	bags, history []*bag
}

func (r *reference) lambda() float64 { return 1 / (float64(r.Horizon) * math.Ln2) }

func (r *reference) fade(age int) float64 {
	if r.sliding {
		return 1
	}
	return math.Exp2(-r.lambda() * float64(age))
}

func (r *reference) weight(points []point) (sum float64) {
	for _, p := range points {
		sum += r.fade(r.now - p.time)
	}
	return sum
}

func (r *reference) center(points []point) []float64 {
	center, total := make([]float64, len(points[0].at)), r.weight(points)
	for _, p := range points {
		share := r.fade(r.now-p.time) / total
		for f, x := range p.at {
			center[f] += share * x
		}
	}
	return center
}

func (r *reference) radius(points []point) float64 {
	center, sum := r.center(points), 0.0
	for _, p := range points {
		d := distance(p.at, center)
		sum += r.fade(r.now-p.time) * d * d
	}
	return math.Sqrt(sum / r.weight(points))
}

func distance(a, b []float64) (d float64) {
	for f := range a {
		d += (a[f] - b[f]) * (a[f] - b[f])
	}
	return math.Sqrt(d)
}

// absorb adds points to the nearest bag of a kind, if it is within reach and stays within ε.
func (r *reference) absorb(points []point, potential bool, reach float64) *bag {
	var nearest *bag
	center := r.center(points)
	for _, b := range r.bags {
		if b.potential != potential {
			continue
		}
		if d := distance(center, r.center(b.points)); d <= reach {
			nearest, reach = b, d
		}
	}
	if nearest == nil || r.radius(slices.Concat(nearest.points, points)) > r.Epsilon {
		return nil
	}
	nearest.points = append(nearest.points, points...)
	return nearest
}

func (r *reference) place(p point) {
	r.now = p.time
	if r.absorb([]point{p}, true, math.Inf(1)) != nil {
		return
	}
	if b := r.absorb([]point{p}, false, math.Inf(1)); b != nil {
		b.potential = r.weight(b.points) > r.Beta*r.Mu
	} else {
		r.bags = append(r.bags, &bag{points: []point{p}})
	}
}

func (r *reference) initialize(points []point) {
	r.now = len(points)
	covered := map[int]bool{}
	for _, seed := range points {
		near := slices.DeleteFunc(slices.Clone(points), func(p point) bool {
			return covered[seed.time] || covered[p.time] || distance(seed.at, p.at) > r.Epsilon
		})
		if r.weight(near) >= r.Beta*r.Mu {
			r.bags = append(r.bags, &bag{points: near, potential: true})
			for _, p := range near {
				covered[p.time] = true
			}
		}
	}
	for _, p := range points {
		if !covered[p.time] {
			r.place(p)
		}
	}
	if r.now = len(points); r.sliding {
		r.expire()
	}
}

func (r *reference) learn(points []point) {
	if r.now == 0 {
		r.initialize(points[:initPoints])
		points = points[initPoints:]
	}
	period := int(math.Ceil(math.Log2(r.Beta*r.Mu/(r.Beta*r.Mu-1)) / r.lambda()))
	for _, p := range points {
		if r.now = p.time; !r.sliding && r.now%period == 0 {
			r.prune(period)
		}
		r.place(p)
		if r.sliding && r.now%(r.Horizon/16) == 0 {
			r.expire()
		}
	}
}

func (r *reference) prune(period int) {
	r.bags = slices.DeleteFunc(r.bags, func(b *bag) bool {
		least := r.Beta * r.Mu
		if !b.potential {
			least = (r.fade(r.now-b.points[0].time+period) - 1) / (r.fade(period) - 1)
		}
		if r.weight(b.points) >= least {
			return false
		}
		b.pruned, r.history = r.now, append(r.history, b)
		return true
	})
}

func (r *reference) expire() {
	r.bags = slices.DeleteFunc(r.bags, func(b *bag) bool {
		b.points = slices.DeleteFunc(b.points, func(p point) bool { return p.time <= r.now-r.Horizon })
		b.potential = b.potential && r.weight(b.points) > r.Beta*r.Mu
		return len(b.points) == 0
	})
}

// A node is a potential micro-cluster in the offline phase. Its group is 0 while it is noise.
type node struct {
	*bag
	center         []float64
	weight, radius float64
	core           bool
	group          int
}

func (r *reference) neighbors(a, b *node) bool {
	return distance(a.center, b.center) <= r.Reach*min(max((a.radius+b.radius)/2, 0.72*r.Epsilon), r.Epsilon)
}

// nodes brings the bags up to date and returns the potential ones, with each core in its own group.
func (r *reference) nodes() (nodes []*node) {
	if r.sliding {
		r.expire()
	}
	for _, b := range r.bags {
		if b.potential {
			nodes = append(nodes, &node{bag: b, center: r.center(b.points), weight: r.weight(b.points), radius: r.radius(b.points)})
		}
	}
	for i, n := range nodes {
		density := n.weight
		for _, other := range nodes {
			if other != n && r.neighbors(n, other) {
				density += r.NeighborShare * other.weight
			}
		}
		if n.core = density > r.Mu; n.core {
			n.group = i + 1
		}
	}
	return nodes
}

// connect is DBSCAN, by relabelling: it joins cores, then attaches lighter nodes, nearest first and
// only where allowed.
func (r *reference) connect(nodes []*node, allowed func(a, b *node) bool) {
	var pairs [][2]*node
	for _, a := range nodes {
		for _, b := range nodes {
			if a.core && r.neighbors(a, b) {
				pairs = append(pairs, [2]*node{a, b})
			}
		}
	}
	slices.SortFunc(pairs, func(p, q [2]*node) int {
		return cmp.Compare(distance(p[0].center, p[1].center), distance(q[0].center, q[1].center))
	})
	for _, pair := range pairs {
		if pair[1].core && allowed(pair[0], pair[1]) {
			join(nodes, pair[0], pair[1])
		}
	}
	for _, pair := range pairs {
		if pair[1].group == 0 && allowed(pair[0], pair[1]) {
			pair[1].group = pair[0].group
		}
	}
	for i, pair := range pairs {
		if pair[1].group == 0 {
			pair[1].group = -1 - i
		}
	}
}

// together lists the nodes of n's group.
func together(nodes []*node, n *node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(m *node) bool { return m != n && (n.group == 0 || m.group != n.group) })
}

func join(nodes []*node, a, b *node) {
	group := cmp.Or(a.group, slices.Index(nodes, a)+1)
	for _, n := range append(together(nodes, b), a) {
		n.group = group
	}
}
