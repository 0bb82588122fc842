package thesis

import (
	"slices"

	"escalier/clustering/internal/kernel"
)

// extentRows is the number of a window's points from which its extent is judged, and leastExtentRows
// the fewest that will do.
const extentRows, leastExtentRows = 128, 40

// stretch follows the extent of the stream. The thesis normalises each feature to [0, 1], and its
// variances suit that range. A Model's units are smaller where the clusters lie far apart, so the
// bounds on σ² grow with the mean squared range of the features' bulk, once that exceeds one.
func (a *Algorithm) stretch(points []float32) {
	rows := len(points) / a.features
	if rows < leastExtentRows {
		return
	}
	column := make([]float32, min(rows, extentRows))
	low, high := make([]float32, a.features), make([]float32, a.features)
	for f := range low {
		for i := range column {
			column[i] = points[i*rows/len(column)*a.features+f]
		}
		slices.Sort(column)
		low[f], high[f] = column[len(column)/20], column[len(column)-1-len(column)/20]
	}
	a.extent = max(1, float64(kernel.Distance(low, high))/float64(a.features))
}
