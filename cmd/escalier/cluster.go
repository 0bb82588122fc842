package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/pipeline"
	"escalier/internal/setup"
	"escalier/internal/web"
	"escalier/schemas"
)

// fileModel names the model of a file.
const fileModel = "file"

// loggedRejections is how many rejected rows are logged one by one.
const loggedRejections = 5

func clusterCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "cluster FILE",
		Short: "Cluster a file without a broker, and print the events as JSON lines",
		Long:  "Cluster a file without a broker, and print the events as JSON lines. The file - is standard input.",
		Args:  cobra.ExactArgs(1),
	}, clusterFile, append([]config.Section{config.Input{}, config.File{}, config.Export{}, config.Report{}}, setup.PipelineSections()...)...)
}

func clusterFile(cmd *cobra.Command, settings *config.Settings, args []string) (err error) {
	dieOnSignal()
	bar := newProgress(cmd.ErrOrStderr(), "clustering")
	defer bar.clear()
	reader, err := files.Open(args[0], settings.Input, settings.File, bar.update)
	if err != nil {
		return err
	}
	defer reader.Close()
	options, err := setup.Pipeline(settings, reader.Features(), fileModel)
	if err != nil {
		return err
	}

	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	defer func() { err = errors.Join(err, out.Flush()) }()
	var notes noteLog
	sinks := []pipeline.Sink{jsonLines(out), notes.add}
	if isTerminal(cmd.OutOrStdout()) {
		sinks = append(sinks, func(*pipeline.Closed) error { bar.clear(); return out.Flush() })
	}
	report := web.NewReport()
	if settings.ReportFile != "" {
		if err := checkReport(settings, args[0]); err != nil {
			return err
		}
		sinks = append(sinks, report.Add)
	}
	if settings.Assignments != "" {
		table, createErr := createAssignments(settings.Assignments, args[0])
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, table.close()) }()
		sinks = append(sinks, table.write)
	}
	p, err := pipeline.New(options, inTurn(sinks))
	if err != nil {
		return err
	}
	if err := feed(cmd.Context(), reader, p, out.Flush); err != nil {
		return err
	}
	if notes.whyEmpty != "" {
		slog.Warn("the last window has no cluster", "cause", notes.whyEmpty)
	}
	if settings.ReportFile == "" {
		return nil
	}
	return writeReport(settings.ReportFile, args[0], report, p)
}

// A noteLog logs the model's warnings, and keeps the reason if the latest window had no cluster.
type noteLog struct{ whyEmpty string }

func (n *noteLog) add(window *pipeline.Closed) error {
	for _, warning := range window.Warnings {
		slog.Warn(warning)
	}
	if n.whyEmpty = ""; len(window.Clusters) == 0 {
		n.whyEmpty = window.Events[len(window.Events)-1].Note
	}
	return nil
}

func inTurn(sinks []pipeline.Sink) pipeline.Sink {
	return func(window *pipeline.Closed) error {
		for _, sink := range sinks {
			if err := sink(window); err != nil {
				return err
			}
		}
		return nil
	}
}

func jsonLines(out *bufio.Writer) pipeline.Sink {
	var line []byte
	return func(window *pipeline.Closed) (err error) {
		for i := range window.Events {
			if line, err = window.Events[i].AppendJSON(line[:0]); err != nil {
				return err
			}
			line = append(line, '\n')
			if _, err = out.Write(line); err != nil {
				return err
			}
		}
		return nil
	}
}

// feed runs the whole file through the pipeline, calling idle before each read that may wait.
func feed(ctx context.Context, reader *files.Reader, p *pipeline.Pipeline, idle func() error) error {
	var batch schemas.Batch
	rejected := 0
	for ctx.Err() == nil {
		if err := reader.Next(&batch); errors.Is(err, io.EOF) {
			if rejected > loggedRejections {
				slog.Warn("more rows were rejected", "total", rejected)
			}
			return p.Flush()
		} else if err != nil {
			return err
		}
		for _, record := range batch.Records {
			if record.Rejection != nil {
				if rejected++; rejected <= loggedRejections {
					slog.Warn("row rejected", "row", record.Offset, "cause", record.Rejection.Detail)
				}
			}
		}
		if err := p.Add(&batch, time.Time{}); err != nil {
			return err
		}
		if err := idle(); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
