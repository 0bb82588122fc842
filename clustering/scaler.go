package clustering

import (
	"math"
	"slices"

	"escalier/clustering/internal/kernel"
	"escalier/clustering/internal/random"
	"escalier/clustering/snapshot"
)

const (
	// surveyRows is the number of rows that the scaler judges at once.
	surveyRows = 256
	// surveyValues is the number of values up to which a survey may have twice the rows.
	surveyValues = 16_384
	// surveyStride is the number of rows that each of them stands for, once the survey has been full.
	surveyStride = 8
)

// A scaler maps each feature from its own units to units in which its bulk spans about one.
type scaler struct {
	axes []axis
	// fixed holds the user's units, if any.
	fixed []float64
	// survey samples recent rows in their own units; skip counts down to the next one.
	survey []float64
	skip   int
	// surveys counts the surveys that were full. The first is also judged as it fills, last at judged rows.
	surveys, judged int
}

func newScaler(features int, options Options) scaler {
	s := scaler{axes: make([]axis, features), fixed: make([]float64, features)}
	copy(s.fixed, options.Scales)
	return s
}

// observe learns from rows. If that changes the scale of earlier points, it says how.
func (s *scaler) observe(values []float64, rng *random.Source) (Rescaling, bool) {
	features := len(s.axes)
	rows, room := len(values)/features, surveyRows-len(s.survey)/features
	wanted := rows
	if s.surveys > 0 {
		wanted = (rows + surveyStride - 1 - s.skip) / surveyStride
		s.skip = (s.skip - rows%surveyStride + surveyStride) % surveyStride
	}
	if wanted >= surveyRows {
		// A large window makes a survey by itself: a finer one, unless sorting many features would be slow.
		room = max(surveyRows, min(2*surveyRows, surveyValues/features))
	}
	s.survey = random.AppendRows(rng, s.survey, values, features, min(wanted, room))

	surveyed := len(s.survey) / features
	if surveyed < surveyRows && (s.surveys > 0 || surveyed <= s.judged+s.judged/2) && !s.meetsNewFeature() {
		return Rescaling{}, false
	}
	before := slices.Clone(s.axes)
	s.judge(rows)
	return rescaling(before, s.axes)
}

// meetsNewFeature reports whether the survey holds the first value of some feature.
func (s *scaler) meetsNewFeature() bool {
	for f, a := range s.axes {
		for i := f; a.Unit == 0 && i < len(s.survey); i += len(s.axes) {
			if finite(s.survey[i]) {
				return true
			}
		}
	}
	return false
}

// judge shows the survey to every axis after a window of some rows, and starts a new one if it is full.
func (s *scaler) judge(rows int) {
	s.judged = len(s.survey) / len(s.axes)
	full := s.judged >= surveyRows
	var worth int32
	if full {
		worth = int32(min(1+rows/(surveyRows*surveyStride), settling))
	}
	columns := make([][]float64, len(s.axes))
	for f := range columns {
		if columns[f] = s.column(f); !s.axes[f].settled() {
			slices.Sort(columns[f])
		}
	}
	if full && s.surveys == 0 {
		for _, f := range irrelevant(s.survey, columns) {
			s.axes[f].Irrelevant = true
		}
	}
	for f, values := range columns {
		if len(values) > 0 {
			s.axes[f].learn(values, worth, s.fixed[f])
		}
	}
	if full {
		s.survey = nil
		s.surveys++
	}
}

// column returns the values that the survey has for one feature.
func (s *scaler) column(f int) []float64 {
	values := make([]float64, 0, len(s.survey)/len(s.axes))
	for i := f; i < len(s.survey); i += len(s.axes) {
		if finite(s.survey[i]) {
			values = append(values, moderate(s.survey[i]))
		}
	}
	return values
}

func rescaling(before, after []axis) (Rescaling, bool) {
	change := Rescaling{Factor: make([]float32, len(after)), Shift: make([]float32, len(after))}
	changed := false
	for f, to := range after {
		change.Factor[f] = 1
		if from := before[f]; from.Unit != 0 && from.Unit != to.Unit {
			change.Factor[f], change.Shift[f] = bounded(from.Unit/to.Unit), bounded((from.Origin-to.Origin)/to.Unit)
			changed = true
		}
	}
	return change, changed
}

// scale converts rows and lists those that lack a value, reusing the memory of both results.
// A feature that was never seen is zero in every row.
func (s *scaler) scale(values []float64, scaled []float32, incomplete []int) ([]float32, []int) {
	scaled, incomplete = kernel.Sized(scaled, len(values)), incomplete[:0]
	axes := s.axes
	for i := range len(values) / len(axes) {
		from, to := row(values, i, len(axes)), row(scaled, i, len(axes))
		for f := range axes {
			x := (from[f] - axes[f].Origin) * axes[f].Factor
			switch {
			case math.Abs(x) <= farthest:
				to[f] = float32(x)
			case axes[f].Unit == 0:
				to[f] = 0
			case finite(from[f]):
				to[f] = bounded(x)
			default:
				to[f] = float32(math.NaN())
				incomplete = append(incomplete, i)
			}
		}
	}
	return scaled, slices.Compact(incomplete)
}

// steps returns the scaled distance between the possible values of each feature.
func (s *scaler) steps() []float32 {
	steps := make([]float32, len(s.axes))
	for f, a := range s.axes {
		if a.Step > 0 {
			steps[f] = bounded(a.Step / a.Unit)
		}
	}
	return steps
}

func (s *scaler) ranges() []Range {
	ranges := make([]Range, len(s.axes))
	for f, a := range s.axes {
		ranges[f] = Range{Low: math.Inf(-1), High: math.Inf(1), Unit: a.Unit}
		if a.Unit == 0 {
			ranges[f].Unit = 1
		}
		if a.settled() {
			ranges[f].Low, ranges[f].High = a.fence().Low, a.fence().High
		}
	}
	return ranges
}

func (s *scaler) state(c *snapshot.Codec) {
	c.Values(s.axes, &s.skip, &s.surveys, &s.judged)
	snapshot.Slice(c, &s.survey)
	c.Require(len(s.survey)%len(s.axes) == 0 && len(s.survey) < surveyRows*len(s.axes), "survey")
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// moderateBound keeps sums of squares finite.
const moderateBound = 1e140

func moderate(x float64) float64 {
	if math.Abs(x) > moderateBound {
		return math.Copysign(moderateBound, x)
	}
	return x
}
