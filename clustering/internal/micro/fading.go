package micro

import (
	"math"
	"slices"

	"escalier/clustering"
	"escalier/clustering/internal/kernel"
	"escalier/clustering/snapshot"
)

// Faded holds the weights that fade along with a micro-cluster's own.
type Faded struct {
	// First is the weight of the first point, which tells the micro-cluster's age.
	First float64
	// Tagged holds the weight of the points that came from each tagged source. Missing ones are zero.
	Tagged []float64
}

// Fading is DenStream's online phase.
//
// Rather than fade every micro-cluster at every point, it gives each new point more weight than the
// last, and brings all weights back to scale when it prunes or summarises.
type Fading struct {
	Space[Faded]
	// Tags, if set, numbers the sources whose weight is followed in Faded.Tagged.
	Tags map[string]int
	// Discard, if set, is handed every micro-cluster that is pruned.
	Discard func(Feature)

	// unit is the weight of the newest point, and growth its ratio to the one before.
	unit, growth float64
	// period is Tp, the time in which a potential micro-cluster can fade into an outlier.
	period int
}

// Initialize starts afresh from the first points. Each that has βμ of weight within ε among those
// still uncovered forms a potential micro-cluster with them; the rest are placed one by one.
func (f *Fading) Initialize(options Options, features int, points clustering.Points) {
	f.Reset(options, features)
	f.growth = kernel.Exp(1 / float64(f.Horizon))
	f.period = int(math.Ceil(float64(f.Horizon) * kernel.Log(f.potential()/(f.potential()-1))))

	rows := slices.Collect(slices.Chunk(points.Values, features))
	weights := make([]float64, len(rows))
	f.unit, f.Now = 1, len(rows)
	for i := range weights {
		f.unit *= f.growth
		weights[i] = f.unit
	}
	covered := cover(points.Values, features, weights, f.Epsilon, f.potential()*f.unit, func(members []int) {
		f.makeRoom()
		var cluster Cluster[Faded]
		cluster.Center = convert(cluster.Center, rows[members[0]])
		for _, i := range members {
			f.point.SetPoint(rows[i], weights[i])
			cluster.Add(&f.point)
			f.record(&cluster.Age, points.Sources, i, weights[i])
		}
		f.Potential.Add(cluster)
	})
	for i, row := range rows {
		if !covered[i] {
			f.makeRoom()
			f.record(&f.Place(row, weights[i]).Age, points.Sources, i, weights[i])
		}
	}
}

// cover calls found with each neighbourhood of uncovered points that weighs at least enough, and
// reports which points it covered.
func cover(points []float32, features int, weights []float64, radius, enough float64, found func(members []int)) []bool {
	set, covered := kernel.NewSet(features), make([]bool, len(weights))
	set.Append(points)
	var distances []float32
	var members []int
	for seed := range covered {
		if covered[seed] {
			continue
		}
		distances, members = set.Distances(points[seed*features:], distances), members[:0]
		weight, limit := 0.0, float32(radius*radius)
		for i, distance := range distances {
			if distance <= limit && !covered[i] {
				members, weight = append(members, i), weight+weights[i]
			}
		}
		if weight >= enough {
			for _, i := range members {
				covered[i] = true
			}
			found(members)
		}
	}
	return covered
}

// Insert learns points one by one.
func (f *Fading) Insert(points clustering.Points) {
	for i := range len(points.Values) / f.Features {
		f.makeRoom()
		f.Now++
		f.unit *= f.growth
		cluster := f.Place(points.Values[i*f.Features:][:f.Features], f.unit)
		f.record(&cluster.Age, points.Sources, i, f.unit)
		if f.Now%f.period == 0 {
			f.prune()
		}
	}
}

// record notes that a micro-cluster took in the point of that row.
func (f *Fading) record(age *Faded, sources []string, row int, weight float64) {
	if age.First == 0 {
		age.First = weight
	}
	if f.Tags == nil || sources == nil {
		return
	}
	if tag, ok := f.Tags[sources[row]]; ok {
		if missing := tag + 1 - len(age.Tagged); missing > 0 {
			age.Tagged = append(age.Tagged, make([]float64, missing)...)
		}
		age.Tagged[tag] += weight
	}
}

// Settle fades every micro-cluster to the present, so that the newest point weighs one.
func (f *Fading) Settle() {
	factor := 1 / f.unit
	f.unit = 1
	for _, pool := range f.Pools() {
		for i := range pool.Clusters {
			cluster := &pool.Clusters[i]
			cluster.Fade(factor)
			cluster.Age.First = max(cluster.Age.First*factor, 0x1p-60) // never zero, which marks a new one
			for tag := range cluster.Age.Tagged {
				cluster.Age.Tagged[tag] *= factor
			}
		}
	}
}

// prune drops the potential micro-clusters below βμ, and the outlier ones below ξ: the weight of
// one point for every Tp of their life.
func (f *Fading) prune() {
	f.Settle()
	f.discard(&f.Potential, func(c *Cluster[Faded]) bool { return c.Weight < f.potential() })
	fade := kernel.Exp(-float64(f.period) / float64(f.Horizon))
	f.discard(&f.Outliers, func(c *Cluster[Faded]) bool {
		return c.Weight < (1-float64(c.Age.First*fade))/(1-fade)
	})
}

// makeRoom drops the lightest micro-clusters of a full space.
func (f *Fading) makeRoom() {
	if excess := f.Excess(); excess > 0 {
		f.Evict(excess, func(c Cluster[Faded]) float64 { return c.Weight })
	}
}

func (f *Fading) discard(pool *Pool[Faded], unwanted func(*Cluster[Faded]) bool) {
	for i := len(pool.Clusters) - 1; i >= 0; i-- {
		if !unwanted(&pool.Clusters[i]) {
			continue
		}
		if cluster := pool.Take(i); f.Discard != nil {
			f.Discard(cluster.Feature)
		}
	}
}

// Summarize runs the offline phase on the weights of the present.
func (f *Fading) Summarize() clustering.Summary {
	f.Settle()
	return f.Space.Summarize()
}

// State writes or reads the micro-clusters.
func (f *Fading) State(c *snapshot.Codec) {
	c.Values(&f.unit)
	c.Require(f.unit >= 1, "weight of a point")
	f.Walk(c, func(cluster *Cluster[Faded]) {
		c.Values(&cluster.Age.First)
		snapshot.Slice(c, &cluster.Age.Tagged)
	})
}
