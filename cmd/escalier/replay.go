package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/files"
	"escalier/internal/replay"
	"escalier/internal/wire"
)

func init() { commands = append(commands, replayCommand) }

func replayCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:     "replay FILE",
		Short:   "Publish a file's readings to the input topic, as Avro keyed by sensor",
		Example: "  escalier replay data.txt.gz --partitions 4\n  escalier replay logger.csv --speed 3600x",
		Args:    cobra.ExactArgs(1),
	}, replayFile, config.Replay{}, config.Input{}, config.File{}, config.Topics{}, config.Bus{})
}

func replayFile(cmd *cobra.Command, settings *config.Settings, args []string) error {
	bar := newProgress(cmd.ErrOrStderr(), "replaying")
	defer bar.clear()
	reader, err := files.Open(args[0], settings.Input, settings.File, bar.update)
	if err != nil {
		return err
	}
	defer reader.Close()
	client, err := wire.Dial(cmd.Context(), settings.Bus)
	if err != nil {
		return err
	}
	defer client.Close()
	totals, err := replay.Publish(cmd.Context(), client, settings.InputTopic, reader, settings.Replay)
	if err != nil {
		return fmt.Errorf("stopped after at most %d rows: %w", totals.Readings+totals.Unreadable, err)
	}
	bar.clear()
	slog.Info("replayed", "topic", settings.InputTopic, "readings", totals.Readings, "unreadable", totals.Unreadable)
	return nil
}
