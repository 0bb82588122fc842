package clustering

import (
	"slices"

	"escalier/clustering/internal/kernel"
)

// donorRows bounds the number of complete rows that missing values are borrowed from.
const donorRows = 256

// fillGaps returns the scaled window with every missing value borrowed from the complete row that is
// most alike, or if those are few from a prototype. Unlike a mean, that keeps the shape of the clusters.
func (m *Model) fillGaps(work *scratch) []float32 {
	if len(work.incomplete) == 0 {
		return work.scaled
	}
	work.filled = append(work.filled[:0], work.scaled...)
	donors := &work.points
	donors.Reset(m.features)
	for i := range m.random.Spread(len(work.scaled)/m.features, donorRows) {
		if point := row(work.scaled, i, m.features); !slices.ContainsFunc(point, kernel.Missing) {
			donors.Append(point)
		}
	}
	if donors.Len() < donorRows/4 {
		donors.Append(m.imagine())
	}
	if donors.Len() == 0 {
		donors.Append(make([]float32, m.features))
	}
	for _, i := range work.incomplete {
		point := row(work.filled, i, m.features)
		nearest, _ := donors.Nearest(point)
		if !slices.ContainsFunc(point, func(x float32) bool { return !kernel.Missing(x) }) {
			nearest = m.random.IntN(donors.Len())
		}
		donor := donors.Lane(nearest)
		for f, x := range point {
			if kernel.Missing(x) {
				point[f] = donor[f*kernel.Lanes]
			}
		}
	}
	return work.filled
}

// imagine returns a random point near each prototype.
func (m *Model) imagine() []float32 {
	points := slices.Clone(m.tracker.view.centers)
	for i := range points {
		width := m.tracker.view.radii[i/m.features] / kernel.Sqrt(float32(m.features))
		points[i] += float32(width * float32(m.random.Float64()-0.5))
	}
	return points
}
