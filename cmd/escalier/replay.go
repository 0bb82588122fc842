package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/lab"
	"escalier/internal/replay"
	"escalier/internal/wire"
)

func replayCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:     "replay FILE",
		Short:   "Publish a file's readings to the input topic, as Avro keyed by sensor",
		Example: "  escalier replay data.txt.gz --partitions 4\n  escalier replay logger.csv --speed 3600x",
		Args:    cobra.MaximumNArgs(1),
	}, replayReadings, config.Replay{}, config.Simulation{}, config.Input{}, config.File{}, config.Topics{}, config.Bus{})
}

func replayReadings(cmd *cobra.Command, settings *config.Settings, args []string) error {
	if settings.Simulated == (len(args) == 1) {
		return config.Invalid("simulated", "replay takes either a FILE or --simulated")
	}
	bar := newProgress(cmd.ErrOrStderr(), "replaying")
	defer bar.clear()
	if settings.Simulated {
		return publish(cmd.Context(), settings, lab.Recent(), bar)
	}
	reader, err := files.Open(args[0], settings.Input, settings.File, bar.update)
	if err != nil {
		return err
	}
	defer reader.Close()
	return publish(cmd.Context(), settings, reader, bar)
}

func publish(ctx context.Context, settings *config.Settings, source replay.Source, bar *progress) error {
	client, err := wire.Dial(ctx, settings.Bus)
	if err != nil {
		return err
	}
	defer client.Close()
	totals, err := replay.Publish(ctx, client, settings.InputTopic, source, settings.Replay)
	if err != nil {
		return fmt.Errorf("stopped after at most %d rows: %w", totals.Readings+totals.Unreadable, err)
	}
	bar.clear()
	slog.Info("replayed", "topic", settings.InputTopic, "readings", totals.Readings, "unreadable", totals.Unreadable)
	return nil
}
