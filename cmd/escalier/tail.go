package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/internal/prose"
)

func tailCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "tail",
		Short: "Print the committed events, a line each",
		Args:  cobra.NoArgs,
	}, tail, config.Tail{}, config.Range{}, config.Topics{}, config.Bus{})
}

func tail(cmd *cobra.Command, settings *config.Settings, _ []string) error {
	if err := printEvents(cmd.Context(), cmd.OutOrStdout(), settings); !errors.Is(err, events.ErrEnd) && cmd.Context().Err() == nil {
		return err
	}
	return nil
}

func printEvents(ctx context.Context, out io.Writer, settings *config.Settings) error {
	subscription, err := events.Subscribe(ctx, settings.Bus, settings.OutputTopic, events.Options{Range: settings.Range})
	if err != nil {
		return err
	}
	defer subscription.Close()
	for lines := []byte(nil); ; lines = lines[:0] {
		deliveries, err := subscription.Poll(ctx)
		if err != nil {
			return err
		}
		for _, delivery := range deliveries {
			if !settings.JSON {
				lines = append(lines, prose.Line(&delivery.Event)...)
			} else if lines, err = delivery.AppendJSON(lines); err != nil {
				return err
			}
			lines = append(lines, '\n')
		}
		if _, err := out.Write(lines); err != nil {
			return err
		}
	}
}
