package eval

import (
	"slices"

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
	// numbers numbers the labels, and classes holds the number of each record so far.
	numbers   map[string]int32
	classes   []int32
	rejection string
	windows   []Window
	noise     noiseCounts
}

// noiseCounts compares the outlier flag with the noise label.
type noiseCounts struct{ flagged, labelled, both float64 }

func newScorer(noise string) *scorer {
	s := &scorer{numbers: map[string]int32{noise: noiseClass}}
	s.numbers[""] = unlabelled
	return s
}

// label notes the class of each record, and makes its place in classes its offset.
func (s *scorer) label(batch *schemas.Batch, source Source) {
	for i := range batch.Records {
		record, class := &batch.Records[i], int32(unlabelled)
		if record.Rejection == nil {
			class = s.number(source.Label(i))
		} else if s.rejection == "" {
			s.rejection = record.Rejection.Detail
		}
		record.Offset, s.classes = int64(len(s.classes)), append(s.classes, class)
	}
}

func (s *scorer) number(label []byte) int32 {
	class, known := s.numbers[string(label)]
	if !known {
		class = int32(len(s.numbers))
		s.numbers[string(label)] = class
	}
	return class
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
		if class != unlabelled {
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

// rates are undefined where no reading is labelled as noise.
func (n *noiseCounts) rates() (precision, recall Figure) {
	if n.labelled == 0 {
		return undefined, undefined
	}
	return Figure(n.both / n.flagged), Figure(n.both / n.labelled)
}

func (s *scorer) report() (*Report, error) {
	if !slices.ContainsFunc(s.classes, func(class int32) bool { return class >= 0 }) {
		return nil, ErrNoLabels
	}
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
	return &Report{s.windows, overall, s.rejection}, nil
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
