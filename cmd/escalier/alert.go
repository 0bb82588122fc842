package main

import (
	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/internal/alert"
)

func alertCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "alert",
		Short: "Forward events to Prometheus Alertmanager or a signed webhook",
		Example: "  escalier alert --alertmanager http://localhost:9093\n" +
			"  escalier alert --alertmanager http://localhost:9093 --rule 'sensor.strayed temperature>50' --max-age 0",
		Args: cobra.NoArgs,
	}, forwardAlerts, config.Alert{}, config.Range{}, config.Topics{}, config.Bus{})
}

func forwardAlerts(cmd *cobra.Command, settings *config.Settings, _ []string) error {
	if err := alert.Forward(cmd.Context(), settings); cmd.Context().Err() == nil {
		return err
	}
	return nil
}
