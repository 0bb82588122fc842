package pipeline

// Automatic windows halve when a tenth of the points have moved since the last window, and grow by a
// quarter when hardly any have, within these factors of their first size.
const (
	autoShrinkAbove, autoGrowBelow = 0.1, 0.02
	autoShortest, autoLongest      = 4, 16
)

// firstSize is the number of records that closes the first window.
func (w *Windows) firstSize() int {
	if w.Length > 0 {
		return w.Count
	}
	return w.Count / w.steps()
}

func (s *stream) closeByCount() error {
	seen := s.past.len()
	s.open.moveAll(&s.past)
	now, latest := s.clock.read()
	change, err := s.learn(seen, now, latest, 0)
	if s.windows.Auto {
		s.size = s.windows.adapt(s.size, change)
	}
	if overlap := s.windows.Count - s.windows.firstSize(); overlap > 0 {
		s.past.keepLast(overlap)
	} else {
		s.recycle()
	}
	return err
}

// recycle empties past and gives its memory to the next window. A key's model lets it go instead,
// since most keys are idle.
func (s *stream) recycle() {
	s.past.keepLast(0)
	if !s.pipeline.options.PerKey && s.open.len() == 0 {
		s.open = s.past
	}
	s.past = buffer{}
}

func (w *Windows) adapt(size int, change float64) int {
	switch {
	case change > autoShrinkAbove:
		return max(size/2, w.Count/autoShortest, 1)
	case change < autoGrowBelow:
		return min(size+size/4, w.Count*autoLongest)
	}
	return size
}
