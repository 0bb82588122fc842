package clustering

import (
	"fmt"
	"math"
)

// MaxGranularity bounds Options.Granularity in both directions.
const MaxGranularity = 3

// Options adjust a Model. The zero value is a good default.
type Options struct {
	Seed uint64
	// Granularity asks for finer (above zero) or coarser (below zero) clusters.
	Granularity int
	// FirstID is the first cluster id to hand out; zero means 1.
	FirstID ClusterID
	// Scales is nil or holds, per feature, the difference that counts as a distance of one.
	// Zero learns it from the stream, and 1 turns scaling off.
	Scales []float64
	// Compact keeps the model small, for processes that hold thousands.
	Compact bool
}

func (o Options) validate(features int) error {
	switch {
	case features < 1:
		return fmt.Errorf("a model needs at least one feature, not %d", features)
	case o.Granularity < -MaxGranularity || o.Granularity > MaxGranularity:
		return fmt.Errorf("granularity %d is outside %d..%d", o.Granularity, -MaxGranularity, MaxGranularity)
	case o.FirstID < 0:
		return fmt.Errorf("first cluster id %d is negative", o.FirstID)
	case o.Scales != nil && len(o.Scales) != features:
		return fmt.Errorf("%d scales for %d features", len(o.Scales), features)
	}
	for f, scale := range o.Scales {
		if !(scale >= 0) || math.IsInf(scale, 0) {
			return fmt.Errorf("scale %v of feature %d is not a positive number or zero", scale, f)
		}
	}
	return nil
}
