package clustering

import "slices"

const (
	// damping is the factor by which the unit of an irrelevant feature is widened.
	// It is finite, so that a real change in such a feature is still seen.
	damping = 5
	// leastIrrelevant is the number of irrelevant features that can hide clusters.
	leastIrrelevant = 3
	// dependent is the χ² of a 4 by 4 table that chance exceeds once in 100,000 times.
	dependent = 40
)

// irrelevant lists the features of a survey, also given as sorted columns, that tell nothing about clusters: each has one plain hump
// and is independent of every other. It lists none if they are few, or if no feature tells more.
func irrelevant(survey []float64, columns [][]float64) []int {
	features := len(columns)
	if features <= leastIrrelevant {
		return nil
	}
	quarters := make([][]uint8, features)
	var plain []int
	for f, sorted := range columns {
		if len(sorted) < surveyRows/2 {
			continue
		}
		quarters[f] = quarter(survey, f, features, sorted)
		if gaps := quantileGaps(sorted); gaps[len(gaps)-1] < 5*quantile(gaps, 0.5) {
			plain = append(plain, f)
		}
	}
	plain = slices.DeleteFunc(plain, func(f int) bool {
		for other := range features {
			if other != f && quarters[other] != nil && chiSquared(quarters[f], quarters[other]) > dependent {
				return true
			}
		}
		return false
	})
	if len(plain) < leastIrrelevant || len(plain) == features {
		return nil
	}
	return plain
}

// quarter returns the quarter of its sorted values that each value of a feature lies in, or 4 if missing.
func quarter(survey []float64, f, features int, sorted []float64) []uint8 {
	quartiles := []float64{quantile(sorted, 0.25), quantile(sorted, 0.5), quantile(sorted, 0.75)}
	quarters := make([]uint8, len(survey)/features)
	for i := range quarters {
		x := survey[i*features+f]
		for _, quartile := range quartiles {
			if x > quartile {
				quarters[i]++
			}
		}
		if !finite(x) {
			quarters[i] = 4
		}
	}
	return quarters
}

// chiSquared returns Pearson's statistic for the independence of two features' quarters.
func chiSquared(a, b []uint8) float64 {
	var table [5][5]int
	for i, x := range a {
		table[x][b[i]]++
	}
	var rows, columns [4]int
	total := 0
	for i := range 16 {
		count := table[i/4][i%4]
		rows[i/4] += count
		columns[i%4] += count
		total += count
	}
	var chi float64
	for i := range 16 {
		if expected := float64(rows[i/4]*columns[i%4]) / float64(total); expected > 0 {
			excess := float64(table[i/4][i%4]) - expected
			chi += excess * excess / expected
		}
	}
	return chi
}
