package eval

import (
	"context"
	"errors"
	"time"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

// batchRows is the number of rows between checks for cancellation.
const batchRows = 512

// ErrNoLabels is returned for a dataset with nothing to score against.
var ErrNoLabels = errors.New("no row has a label other than that of noise")

// An Observer is shown each closed window and the index of its last row.
type Observer func(window *pipeline.Closed, row int)

// Run clusters the dataset and scores each window once it has been learnt. Rows with the label
// noise belong to no class.
func Run(ctx context.Context, data *Dataset, options pipeline.Options, noise string, observers ...Observer) (*Report, error) {
	scorer, err := newScorer(data, noise)
	if err != nil {
		return nil, err
	}
	p, err := pipeline.New(options, func(window *pipeline.Closed) error {
		scorer.score(window)
		if last := len(window.Assignments) - 1; last >= 0 {
			for _, observe := range observers {
				observe(window, int(window.Assignment(last).Offset))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var batch schemas.Batch
	for from := 0; from < len(data.Rows); from += batchRows {
		data.fill(&batch, from, min(from+batchRows, len(data.Rows)))
		if err := errors.Join(context.Cause(ctx), p.Add(&batch, time.Time{})); err != nil {
			return nil, err
		}
	}
	if err := p.Flush(); err != nil {
		return nil, err
	}
	return scorer.report(), nil
}
