// Package denstream is DenStream (Cao, Ester, Qian and Zhou, 2006): micro-clusters whose weight
// fades with time, joined into clusters of any shape by a weighted DBSCAN.
package denstream

import (
	"escalier/clustering"
	"escalier/clustering/internal/micro"
)

// Options are the parameters of DenStream, which sdstream, rdenstream and cdenstream take as well:
// Epsilon, Reach and Mu (zero chooses them), Beta, NeighborShare, Horizon and Capacity.
// Start from Defaults.
type Options = micro.Options

// Defaults returns parameters that need no knowledge of the stream.
func Defaults() Options { return micro.Defaults() }

// New returns the algorithm, for clustering.New, which checks the options.
func New(options Options) clustering.Algorithm { return micro.New(new(micro.Fading), options, nil) }
