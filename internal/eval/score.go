package eval

import (
	"escalier/clustering"
	"escalier/internal/eval/measure"
	"escalier/internal/pipeline"
	"escalier/schemas"
)

// The classes of the rows that have none.
const (
	unlabelled = -1 - iota
	noiseClass
)

// A scorer builds a Report window by window.
type scorer struct {
	// classes numbers the label of each row.
	classes  []int32
	hasNoise bool
	windows  []Window
	noise    noiseCounts
}

// noiseCounts compares the outlier flag with the noise label.
type noiseCounts struct{ flagged, labelled, both float64 }

func newScorer(data *Dataset, noise string) (*scorer, error) {
	s := &scorer{classes: make([]int32, len(data.Rows))}
	numbers := map[string]int32{noise: noiseClass}
	numbers[""] = unlabelled
	var next int32
	for i, row := range data.Rows {
		class, known := numbers[row.Label]
		if !known {
			class, numbers[row.Label] = next, next
			next++
		}
		s.classes[i], s.hasNoise = class, s.hasNoise || class == noiseClass
	}
	if next == 0 {
		return nil, ErrNoLabels
	}
	return s, nil
}

// score judges every reading by its nearest cluster, outlier or not, so that an algorithm gains
// nothing by rejecting the hard ones.
func (s *scorer) score(window *pipeline.Closed) {
	var noise noiseCounts
	classes, clusters := make([]int32, 0, len(window.Assignments)), make([]clustering.ClusterID, 0, len(window.Assignments))
	for i, assignment := range window.Assignments {
		class := s.classes[window.Assignment(i).Offset]
		if class >= 0 {
			classes, clusters = append(classes, class), append(clusters, assignment.Cluster)
		}
		if class != unlabelled && s.hasNoise {
			noise.add(assignment.Outlier, class == noiseClass)
			s.noise.add(assignment.Outlier, class == noiseClass)
		}
	}

	scores := Scores{Clusters: Figure(len(window.Clusters)), Purity: undefined, ARI: undefined, NMI: undefined, Events: map[string]int{}}
	scores.NoisePrecision, scores.NoiseRecall = noise.rates()
	table := measure.Cross(classes, clusters)
	if len(window.Clusters) > 0 {
		scores.Purity = Figure(table.Purity())
	}
	if table.Classes() > 1 {
		scores.ARI, scores.NMI = Figure(table.ARI()), Figure(table.NMI())
	}
	for _, event := range window.Events {
		if event.Type == schemas.WindowClosed {
			scores.Records, scores.Rejected = event.Records, event.Rejected
			s.windows = append(s.windows, Window{window.Number, scores, event.Note})
		} else {
			scores.Events[event.Type]++
		}
	}
}

func (n *noiseCounts) add(flagged, labelled bool) {
	if flagged {
		n.flagged++
	}
	if labelled {
		n.labelled++
	}
	if flagged && labelled {
		n.both++
	}
}

func (n *noiseCounts) rates() (precision, recall Figure) {
	return Figure(n.both / n.flagged), Figure(n.both / n.labelled)
}

func (s *scorer) report() *Report {
	overall := Scores{
		Clusters: s.mean(func(w Window) Figure { return w.Clusters }),
		Purity:   s.mean(func(w Window) Figure { return w.Purity }),
		ARI:      s.mean(func(w Window) Figure { return w.ARI }),
		NMI:      s.mean(func(w Window) Figure { return w.NMI }),
		Events:   map[string]int{},
	}
	overall.NoisePrecision, overall.NoiseRecall = s.noise.rates()
	for _, window := range s.windows {
		overall.Records += window.Records
		overall.Rejected += window.Rejected
		for kind, count := range window.Events {
			overall.Events[kind] += count
		}
	}
	return &Report{s.windows, overall}
}

// mean averages a figure over the windows that have it.
func (s *scorer) mean(figure func(Window) Figure) Figure {
	var sum, count Figure
	for _, window := range s.windows {
		if value := figure(window); value.Defined() {
			sum, count = sum+value, count+1
		}
	}
	return sum / count
}
