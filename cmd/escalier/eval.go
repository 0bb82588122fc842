package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/eval"
	"escalier/internal/eval/picture"
	"escalier/internal/files"
	"escalier/internal/setup"
)

func evalCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "eval FILE --label COLUMN",
		Short: "Cluster a labelled file and score the clusters, per window and overall",
		Args:  cobra.ExactArgs(1),
	}, evaluate, append([]config.Section{config.Eval{}, config.Tail{}, config.File{}, config.Input{}}, setup.PipelineSections()...)...)
}

func evaluate(cmd *cobra.Command, settings *config.Settings, args []string) error {
	dieOnSignal()
	if err := checkEval(settings, args[0]); err != nil {
		return err
	}
	bar := newProgress(cmd.ErrOrStderr(), "clustering")
	defer bar.clear()
	reader, err := files.Open(args[0], settings.Input, settings.File, bar.update)
	if err != nil {
		return err
	}
	defer reader.Close()
	story, err := newStory(settings.PlotFeatures, reader.Features())
	if err != nil {
		return err
	}
	var observers []eval.Observer
	if settings.Plot != "" {
		observers = append(observers, story.Observe)
	}
	report, err := scoreSource(cmd.Context(), settings, reader, observers)
	bar.clear()
	if errors.Is(err, eval.ErrNoLabels) {
		return config.Invalid("label", "%v in column %q", err, settings.Label)
	} else if err != nil {
		return err
	}

	warnOfTrouble(report)
	write := report.WriteTable
	if settings.JSON {
		write = report.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil || settings.Plot == "" {
		return err
	}
	return story.Save(settings.Plot, report)
}

// warnOfTrouble logs what the scores do not show: rejected rows, and what the model had to say at the end.
func warnOfTrouble(report *eval.Report) {
	if report.Overall.Rejected > 0 {
		slog.Warn("rows were rejected", "total", report.Overall.Rejected, "first", report.Rejection)
	}
	if last := report.Windows[len(report.Windows)-1]; last.Note != "" {
		slog.Warn("the last window has a note", "note", last.Note)
	}
}

// checkEval refuses what can be refused before the file is read.
func checkEval(settings *config.Settings, input string) error {
	switch {
	case settings.Label == "":
		return config.Invalid("label", "is needed: name the column of known classes")
	case settings.Shuffle && settings.Window.Time > 0:
		return config.Invalid("shuffle", "drops the times that a window of event time needs")
	case settings.Plot == "":
		return nil
	}
	if _, err := picture.Format(settings.Plot); err != nil {
		return config.Invalid("plot", "%v", err)
	}
	return refuseOverwrite("plot", settings.Plot, input)
}

func scoreSource(ctx context.Context, settings *config.Settings, source eval.Source, observers []eval.Observer) (*eval.Report, error) {
	options, err := setup.Pipeline(settings, source.Features(), fileModel)
	if err != nil {
		return nil, err
	}
	if settings.Shuffle {
		data, err := eval.Load(ctx, source)
		if err != nil {
			return nil, err
		}
		source = data.Shuffled(settings.Seed).Source()
	}
	return eval.Run(ctx, source, options, settings.NoiseLabel, observers...)
}

func newStory(axes, features []string) (*picture.Story, error) {
	if len(axes) == 0 {
		axes = features[:min(2, len(features))]
	}
	indices := []int{0, -1}
	for i, feature := range axes {
		if i >= len(indices) || !slices.Contains(features, feature) {
			return nil, config.Invalid("plot-features", "takes one or two of the features %q", features)
		}
		indices[i] = slices.Index(features, feature)
	}
	return &picture.Story{X: indices[0], Y: indices[1]}, nil
}
