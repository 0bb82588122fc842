package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/broker"
)

func brokerCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "broker",
		Short: "Run the embedded Kafka broker, for trials",
		Long: "Run the embedded Kafka broker, for trials. It creates topics on first use, with one partition.\n" +
			"It has no security and keeps everything in memory, until it stops.",
		Args: cobra.NoArgs,
	}, serveBroker, config.Broker{})
}

func serveBroker(cmd *cobra.Command, settings *config.Settings, _ []string) error {
	running, err := broker.Start(settings.Listen)
	if err != nil {
		return err
	}
	defer running.Close()
	fmt.Fprintln(cmd.OutOrStdout(), "listening on", running.Address())
	<-cmd.Context().Done()
	return nil
}
