// Package micro is what the DenStream family shares: micro-clusters, the estimate of their radius,
// fading, and the offline DBSCAN. Time is counted in points.
package micro

import (
	"cmp"
	"errors"
	"fmt"

	"escalier/clustering/internal/param"
)

// The default horizons, for which μ and the estimate of ε are made. A fading mean of so many points
// is as steady as a plain mean of twice as many.
const (
	FadingHorizon  = 750
	SlidingHorizon = 2 * FadingHorizon
)

// Options are the parameters that the whole family has.
type Options struct {
	// Epsilon is ε, the greatest root-mean-square radius of a micro-cluster, in scaled units.
	// Zero estimates it from the stream.
	Epsilon float64
	// Mu is μ: a micro-cluster that weighs more, with its share of its neighbours, is a core.
	// Zero is 7, and more in step with a Horizon beyond the default, under which noise weighs more too.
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
	return Options{Beta: 0.3, NeighborShare: 1, Horizon: FadingHorizon, Capacity: 1024}
}

// Validate names the parameters that are wrong.
func (o Options) Validate() error {
	err := errors.Join(
		param.Within("Epsilon", o.Epsilon, 0, 1e12),
		param.Within("Mu", o.Mu, 0, 1e6),
		param.Within("Beta", o.Beta, 0, 1),
		param.Within("Reach", o.Reach, 0, 100),
		param.Within("NeighborShare", o.NeighborShare, 0, 1),
		param.Within("Horizon", o.Horizon, 10, 10_000_000),
		param.Within("Capacity", o.Capacity, 8, 4096),
	)
	switch {
	case err != nil:
		return err
	case o.Beta*o.mu() <= 1:
		return fmt.Errorf("beta (%v) times mu (%v) must exceed 1, the weight of one point", o.Beta, o.mu())
	case o.mu() >= float64(o.Horizon):
		return fmt.Errorf("mu (%v) must be below the horizon (%d), the weight of all points together", o.mu(), o.Horizon)
	}
	return nil
}

// mu is μ at the default horizon.
func (o Options) mu() float64 { return cmp.Or(o.Mu, 7) }
