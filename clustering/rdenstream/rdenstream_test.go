package rdenstream

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"escalier/clustering"
	"escalier/clustering/clustertest"
	"escalier/clustering/denstream"
	"escalier/clustering/internal/micro"
)

// The new cluster starts as a trickle, each point of which is pruned before the next arrives.
// Then it speeds up, but by too little to weigh μ without those first points.
func TestItRecoversASlowClusterThatDenStreamMisses(t *testing.T) {
	options := denstream.Defaults()
	options.Epsilon, options.Mu, options.Beta, options.Horizon = 0.05, 10, 0.6, 1000
	stream := clustertest.Draw(1, 6000, clustertest.Blob(0.01, 0, 0)).Map(func(row, _ int, x float64) float64 {
		if row > 1000 && row < 5900 && row%280 == 0 || row > 5890 && row%12 == 0 {
			return x + 1
		}
		return x
	})
	finds := func(algorithm clustering.Algorithm) bool {
		return slices.ContainsFunc(clustertest.Learnt(t, algorithm, stream).Summarize().Prototypes,
			func(p clustering.Prototype) bool { return p.Center[0] > 0.5 })
	}
	assert.True(t, finds(New(options, DefaultHistory)))
	assert.False(t, finds(denstream.New(options)))
}

func TestTheBufferKeepsOnlyTheNewest(t *testing.T) {
	r := retrospective{size: 2}
	for r.Now = range 5 {
		r.keep(make([]micro.Feature, 1))
	}
	assert.Equal(t, []entry{{pruned: 3}, {pruned: 4}}, r.history)
}

func TestAWrongHistoryIsNamed(t *testing.T) {
	_, err := clustering.New(New(denstream.Defaults(), -1), 1, clustering.Options{})
	assert.ErrorContains(t, err, "history")
}
