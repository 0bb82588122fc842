package measure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The expected values are from scikit-learn 1.9.1: adjusted_rand_score,
// normalized_mutual_info_score, and the mean of max/sum over the columns of contingency_matrix.
func TestMeasuresAgreeWithScikitLearn(t *testing.T) {
	for _, c := range []struct {
		name, classes, clusters string
		ari, nmi, purity        float64
	}{
		{"renamed", "aabbcc", "221100", 1, 1, 1},
		{"two classes in one cluster", "aabc", "0011", 0.571428571429, 0.8, 0.75},
		{"crossed", "aabb", "0101", -0.5, 0, 0.5},
		{"one cluster", "aabbcc", "000000", 0, 0, 0.333333333333},
		{"singletons", "aabbcc", "012345", 0, 0.760187533432, 1},
		{"one class, one cluster", "aaa", "000", 1, 1, 1},
		{"one class, two clusters", "aaaa", "0011", 0, 0, 1},
		{"all distinct", "abc", "012", 1, 1, 1},
		{"one point", "a", "0", 1, 1, 1},
		{"uneven", "aaaaaabbbbcc", "000011112222", 0.285714285714, 0.520665246398, 0.666666666667},
		{
			"noisy",
			"bbcdaadcbbdddbbbdaabacacdddddbcaabdbcdcddcdbcacbcabccaaddaca",
			"112000321232311330020303333341220131432332314521021220043005",
			0.461942257218, 0.524935953799, 0.784690799397,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := Cross([]byte(c.classes), []byte(c.clusters))
			assert.InDelta(t, c.ari, table.ARI(), 1e-11)
			assert.InDelta(t, c.nmi, table.NMI(), 1e-11)
			assert.InDelta(t, c.purity, table.Purity(), 1e-11)
		})
	}
}

func TestMillionsOfPointsDoNotOverflowThePairCounts(t *testing.T) {
	classes, clusters := make([]uint8, 3_000_000), make([]uint8, 3_000_000)
	for i := range classes {
		classes[i], clusters[i] = uint8(i%7), uint8(i%7/2)
		if i%5 == 0 {
			clusters[i] = uint8(i % 3)
		}
	}
	table := Cross(classes, clusters)
	assert.InDelta(t, 0.3963301556179807, table.ARI(), 1e-11)
	assert.InDelta(t, 0.49461472087058256, table.NMI(), 1e-11)
}
