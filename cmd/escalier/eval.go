package main

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/eval"
	"escalier/internal/eval/picture"
	"escalier/internal/files"
	"escalier/internal/pipeline"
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
	data, options, err := loadLabelled(cmd, settings, args[0])
	if err != nil {
		return err
	}
	bar := newProgress(cmd.ErrOrStderr(), "clustering")
	observers := []eval.Observer{func(_ *pipeline.Closed, row int) { bar.update(int64(row), int64(len(data.Rows))) }}
	story, err := newStory(settings.PlotFeatures, data)
	if err != nil {
		return err
	}
	if settings.Plot != "" {
		observers = append(observers, story.Observe)
	}
	report, err := eval.Run(cmd.Context(), data, options, settings.NoiseLabel, observers...)
	bar.clear()
	if errors.Is(err, eval.ErrNoLabels) {
		return config.Invalid("label", "%v in column %q", err, settings.Label)
	} else if err != nil {
		return err
	}

	warnOfTrouble(data, report)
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
func warnOfTrouble(data *eval.Dataset, report *eval.Report) {
	if i := slices.IndexFunc(data.Rows, func(row eval.Row) bool { return row.Rejection != nil }); i >= 0 {
		slog.Warn("rows were rejected", "total", report.Overall.Rejected, "example", data.Rows[i].Rejection.Detail)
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

func loadLabelled(cmd *cobra.Command, settings *config.Settings, path string) (data *eval.Dataset, options pipeline.Options, err error) {
	bar := newProgress(cmd.ErrOrStderr(), "reading")
	defer bar.clear()
	reader, err := files.Open(path, settings.Input, settings.File, bar.update)
	if err != nil {
		return nil, options, err
	}
	defer reader.Close()
	if options, err = setup.Pipeline(settings, reader.Features(), fileModel); err != nil {
		return nil, options, err
	}
	if data, err = eval.Load(cmd.Context(), reader); err == nil && settings.Shuffle {
		data = data.Shuffled(settings.Seed)
	}
	return data, options, err
}

func newStory(axes []string, data *eval.Dataset) (*picture.Story, error) {
	if len(axes) == 0 {
		axes = data.Features[:min(2, len(data.Features))]
	}
	indices := []int{0, -1}
	for i, feature := range axes {
		if i >= len(indices) || !slices.Contains(data.Features, feature) {
			return nil, config.Invalid("plot-features", "takes one or two of the features %q", data.Features)
		}
		indices[i] = slices.Index(data.Features, feature)
	}
	return &picture.Story{Rows: len(data.Rows), X: indices[0], Y: indices[1]}, nil
}
