package micro

import "escalier/clustering/internal/kernel"

// Seed is DenStream's initialisation, of an empty space. Each point that has βμ of weight within ε,
// among those still uncovered, forms a potential micro-cluster with them; the rest are placed one by
// one. It tells took where each row went. The space may end up over its capacity.
func (s *Space[T]) Seed(points []float32, weights []float64, took func(cluster *Cluster[T], row int)) {
	s.Now = len(weights)
	point := func(row int) []float32 { return points[row*s.Features:][:s.Features] }
	set, covered := kernel.NewSet(s.Features), make([]bool, len(weights))
	set.Append(points)
	var distances []float32
	for seed := range weights {
		if covered[seed] {
			continue
		}
		distances = set.Distances(point(seed), distances)
		rows, weight := s.uncovered(distances, weights, covered)
		if weight < s.Promotion()*weights[s.Now-1] {
			continue
		}
		cluster := Cluster[T]{Feature: Feature{Center: convert[float64](nil, point(seed))}}
		for _, row := range rows {
			covered[row] = true
			s.point.SetPoint(point(row), weights[row])
			cluster.Add(&s.point)
			took(&cluster, row)
		}
		s.Potential.Add(cluster)
	}
	for row, weight := range weights {
		if !covered[row] {
			took(s.Place(point(row), weight), row)
		}
	}
}

// uncovered lists the rows within ε that no micro-cluster has taken, and weighs them.
func (s *Space[T]) uncovered(distances []float32, weights []float64, covered []bool) (rows []int, weight float64) {
	limit := float32(s.Epsilon * s.Epsilon)
	for row, distance := range distances {
		if distance <= limit && !covered[row] {
			rows, weight = append(rows, row), weight+weights[row]
		}
	}
	return rows, weight
}
