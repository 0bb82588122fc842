// Package measure compares a clustering with known classes.
package measure

import "math"

// A Table counts the points that each class shares with each cluster.
type Table struct {
	cells             []cell
	classes, clusters []float64
	points            float64
}

type cell struct {
	class, cluster int
	points         float64
}

// Cross tabulates points, of which the i-th is of classes[i] and was put in clusters[i].
func Cross[A, B comparable](classes []A, clusters []B) Table {
	table := Table{points: float64(len(classes))}
	classIndex, clusterIndex, cellIndex := map[A]int{}, map[B]int{}, map[[2]int]int{}
	for i := range classes {
		class := count(&table.classes, classIndex, classes[i])
		cluster := count(&table.clusters, clusterIndex, clusters[i])
		at, seen := cellIndex[[2]int{class, cluster}]
		if !seen {
			at = len(table.cells)
			cellIndex[[2]int{class, cluster}] = at
			table.cells = append(table.cells, cell{class: class, cluster: cluster})
		}
		table.cells[at].points++
	}
	return table
}

// count adds one to key's total and returns its position, in order of first appearance.
func count[K comparable](totals *[]float64, index map[K]int, key K) int {
	at, seen := index[key]
	if !seen {
		at = len(*totals)
		index[key] = at
		*totals = append(*totals, 0)
	}
	(*totals)[at]++
	return at
}

// Classes returns the number of distinct classes.
func (t Table) Classes() int { return len(t.classes) }

// Purity is the share of a cluster's points that are of its commonest class, averaged over the
// clusters without regard to their size (equation 3.8 of the ESCALIER thesis). It is NaN for an
// empty table.
func (t Table) Purity() float64 {
	dominant := make([]float64, len(t.clusters))
	for _, c := range t.cells {
		dominant[c.cluster] = max(dominant[c.cluster], c.points)
	}
	var sum float64
	for cluster, size := range t.clusters {
		sum += dominant[cluster] / size
	}
	return sum / float64(len(t.clusters))
}

// ARI is Hubert and Arabie's adjusted Rand index: 1 for the same partition, about 0 for chance.
func (t Table) ARI() float64 {
	var inBoth float64
	for _, c := range t.cells {
		inBoth += pairs(c.points)
	}
	inClass, inCluster := pairs(t.classes...), pairs(t.clusters...)
	if inBoth == max(inClass, inCluster) {
		return 1
	}
	expected := inClass * inCluster / pairs(t.points)
	return (inBoth - expected) / ((inClass+inCluster)/2 - expected)
}

// pairs counts the pairs of points within groups of the given sizes.
func pairs(sizes ...float64) float64 {
	var sum float64
	for _, size := range sizes {
		sum += size * (size - 1) / 2
	}
	return sum
}

// NMI is the mutual information of classes and clusters over the mean of their entropies.
func (t Table) NMI() float64 {
	if len(t.cells) <= 1 {
		return 1
	}
	var mutual float64
	for _, c := range t.cells {
		mutual += c.points / t.points * math.Log(c.points*t.points/(t.classes[c.class]*t.clusters[c.cluster]))
	}
	return 2 * max(mutual, 0) / (t.entropy(t.classes) + t.entropy(t.clusters))
}

func (t Table) entropy(sizes []float64) float64 {
	var sum float64
	for _, size := range sizes {
		sum -= size / t.points * math.Log(size/t.points)
	}
	return sum
}
