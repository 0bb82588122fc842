package micro

import (
	"math"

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
	// Discard, if set, is handed the micro-clusters that each pruning drops.
	Discard func([]Feature)

	// unit is the weight of the newest point, and growth its ratio to the one before.
	unit, growth float64
	// period is Tp, the time in which a potential micro-cluster can fade into an outlier.
	period int
}

// Initialize starts afresh from the first points.
func (f *Fading) Initialize(options Options, features int, points clustering.Points) {
	f.Reset(options, features, FadingHorizon)
	f.growth = kernel.Exp(1 / float64(f.Horizon))
	f.period = int(math.Ceil(float64(f.Horizon) * kernel.Log(f.Promotion()/(f.Promotion()-1))))

	weights := make([]float64, len(points.Values)/features)
	f.unit = 1
	for i := range weights {
		f.unit *= f.growth
		weights[i] = f.unit
	}
	f.Seed(points.Values, weights, func(cluster *Cluster[Faded], row int) {
		f.record(&cluster.Age, points.Sources, row, weights[row])
	})
	f.makeRoom()
}

// Insert learns points one by one.
func (f *Fading) Insert(points clustering.Points) {
	for i := range len(points.Values) / f.Features {
		f.makeRoom()
		f.Now++
		f.unit *= f.growth
		if f.Now%f.period == 0 {
			f.prune()
		}
		cluster := f.Place(points.Values[i*f.Features:][:f.Features], f.unit)
		f.record(&cluster.Age, points.Sources, i, f.unit)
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
	pruned := remove(nil, &f.Potential, func(c *Cluster[Faded]) bool { return c.Weight < f.Promotion() })
	fade := kernel.Exp(-float64(f.period) / float64(f.Horizon))
	pruned = remove(pruned, &f.Outliers, func(c *Cluster[Faded]) bool {
		return c.Weight < (1-float64(c.Age.First*fade))/(1-fade)
	})
	if f.Discard != nil {
		f.Discard(pruned)
	}
}

// makeRoom drops the lightest micro-clusters of a full space.
func (f *Fading) makeRoom() {
	if excess := f.Excess(); excess > 0 {
		f.Evict(excess, func(c Cluster[Faded]) float64 { return c.Weight })
	}
}

// remove takes the unwanted micro-clusters out of a pool, and appends them to pruned.
func remove(pruned []Feature, pool *Pool[Faded], unwanted func(*Cluster[Faded]) bool) []Feature {
	for i := len(pool.Clusters) - 1; i >= 0; i-- {
		if unwanted(&pool.Clusters[i]) {
			pruned = append(pruned, pool.Take(i).Feature)
		}
	}
	return pruned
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
