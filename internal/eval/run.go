// Package eval runs labelled readings through the pipeline and scores the clusters against the labels.
package eval

import (
	"context"
	"errors"
	"io"
	"time"

	"escalier/internal/pipeline"
	"escalier/schemas"
)

// ErrNoLabels is returned for a stream with nothing to score against.
var ErrNoLabels = errors.New("no row has a label other than that of noise")

// A Source yields labelled records, as a files.Reader does.
type Source interface {
	Features() []string
	Next(*schemas.Batch) error
	// Label returns the label of a record of the last batch, which is empty if its class is not known.
	Label(record int) []byte
}

// An Observer is shown each closed window.
type Observer func(*pipeline.Closed)

// Run clusters a stream and scores each window once it has been learnt. Rows with the label noise
// belong to no class.
func Run(ctx context.Context, source Source, options pipeline.Options, noise string, observers ...Observer) (*Report, error) {
	scorer := newScorer(noise)
	p, err := pipeline.New(options, func(window *pipeline.Closed) error {
		scorer.score(window)
		for _, observe := range observers {
			observe(window)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = read(ctx, source, func(batch *schemas.Batch) error {
		scorer.label(batch, source)
		return p.Add(batch, time.Time{})
	})
	if err != nil {
		return nil, err
	}
	if err := p.Flush(); err != nil {
		return nil, err
	}
	return scorer.report()
}

// read shows every batch of a source to use.
func read(ctx context.Context, source Source, use func(*schemas.Batch) error) error {
	var batch schemas.Batch
	for ctx.Err() == nil {
		if err := source.Next(&batch); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := use(&batch); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
