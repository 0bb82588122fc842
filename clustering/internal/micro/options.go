// Package micro is what the DenStream family shares: micro-clusters, the estimate of their radius,
// fading, and the offline DBSCAN. Time is counted in points.
package micro

import (
	"errors"
	"fmt"

	"escalier/clustering/internal/param"
)

// Options are the parameters that the whole family has.
type Options struct {
	// Epsilon is ε, the greatest root-mean-square radius of a micro-cluster, in scaled units.
	// Zero estimates it from the stream.
	Epsilon float64
	// Mu is μ: a micro-cluster that weighs more, with its share of its neighbours, is a core.
	Mu float64
	// Beta is β: a micro-cluster that weighs more than βμ is potential, any other is an outlier.
	Beta float64
	// Reach is the distance, in multiples of their mean radius, within which two micro-clusters are
	// neighbours. Zero estimates it from the stream; the papers have 2.
	Reach float64
	// NeighborShare is the part of its neighbours' weight that counts towards making a micro-cluster
	// a core. The papers have 0, with which one that happens to be small cuts a thin cluster in two.
	NeighborShare float64
	// Horizon is the total weight that is remembered. It is the length of SDStream's window; in the
	// others a point's weight fades by a factor e over that many points, so λ = 1/(Horizon·ln 2).
	Horizon int
	// Capacity is the most micro-clusters that are kept.
	Capacity int
}

// Defaults returns parameters that need no knowledge of the stream.
func Defaults() Options {
	return Options{Mu: 7, Beta: 0.3, NeighborShare: 1, Horizon: 750, Capacity: 1024}
}

func (o Options) validate() error {
	err := errors.Join(
		param.Within("Epsilon", o.Epsilon, 0, 1e12),
		param.Within("Mu", o.Mu, 1, 1e6),
		param.Within("Beta", o.Beta, 0, 1),
		param.Within("Reach", o.Reach, 0, 100),
		param.Within("NeighborShare", o.NeighborShare, 0, 1),
		param.Within("Horizon", o.Horizon, 10, 10_000_000),
		param.Within("Capacity", o.Capacity, 8, 4096),
	)
	switch {
	case err != nil:
		return err
	case o.potential() <= 1:
		return fmt.Errorf("the product of Beta and Mu must exceed 1, the weight of one point, but is %v", o.potential())
	case o.Mu >= float64(o.Horizon):
		return fmt.Errorf("the Horizon, %d, is the weight of all points together and must exceed Mu, %v", o.Horizon, o.Mu)
	}
	return nil
}

// potential is βμ.
func (o Options) potential() float64 { return float64(o.Beta * o.Mu) }
