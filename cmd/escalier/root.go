package main

import (
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"escalier/config"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "escalier",
		Short:         "Cluster streams of sensor readings, from Kafka or from files",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(demoCommand(), runCommand(), checkCommand(), stateCommand(), replayCommand(), tailCommand(),
		alertCommand(), clusterCommand(), evalCommand(), brokerCommand())
	return root
}

// An action is a command's work. It prints results to cmd.OutOrStdout and logs through slog.
type action func(cmd *cobra.Command, settings *config.Settings, args []string) error

// withSettings gives cmd the flags of the sections, and runs act once settings and log are set up.
func withSettings(cmd *cobra.Command, act action, sections ...config.Section) *cobra.Command {
	sections = append(sections, config.Logging{})
	config.AddFlags(cmd.Flags(), sections...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(cmd.Flags(), sections...)
		if err != nil {
			return err
		}
		slog.SetDefault(newLogger(cmd.ErrOrStderr(), settings.Logging))
		if err := act(cmd, settings, args); err != nil {
			return failure{err}
		}
		return nil
	}
	return cmd
}

func newLogger(out io.Writer, logging config.Logging) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(logging.LogLevel)) // The setting allows only slog's names.
	options := &slog.HandlerOptions{Level: level}
	if logging.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
