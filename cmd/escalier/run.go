package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/setup"
)

// headroom is the garbage collector's, in percent, by scope. The heap is mostly buffers and numbers,
// which cost little to scan, and with thousands of models Go's default would double gigabytes.
var headroom = map[string]int{"topic": 30, "partition": 30, "key": 20}

func runCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "run",
		Short: "Run the service: readings in, cluster events out, exactly once",
		Long: `Run the service: readings in, cluster events out, exactly once.

It creates its own topics where they are missing, goes on from its checkpoint, and shares the work with
the other members of its group. On SIGTERM or Ctrl-C it commits and exits with status 0.`,
		Example: `  escalier run --brokers localhost:9092 --input-topic readings
  escalier run --input-topic telemetry --features temperature,humidity --id device --time ts`,
		Args: cobra.NoArgs,
	}, run, append(serviceSections(), config.HTTP{})...)
}

func serviceSections() []config.Section {
	return append(setup.PipelineSections(), config.Bus{}, config.Topics{}, config.Input{}, config.Range{}, config.Service{}, config.Keys{})
}

func run(cmd *cobra.Command, settings *config.Settings, _ []string) error {
	monitor, err := startMonitor(settings.HTTPAddress)
	if err != nil {
		return err
	}
	defer monitor.close()
	if monitor.server != nil {
		slog.Info("serving the page, the API and the metrics", "url", monitor.server.URL())
	}
	if _, chosen := os.LookupEnv("GOGC"); !chosen {
		debug.SetGCPercent(headroom[settings.Scope])
	}
	service := monitor.newService(settings)
	if settings.UntilEnd {
		defer showBacklog(cmd.Context(), service, newProgress(cmd.ErrOrStderr(), "clustering"))()
	}
	return service.Run(cmd.Context())
}

// showBacklog draws how much of its largest lag the service has worked off, until stop is called.
func showBacklog(ctx context.Context, service *consumer.Service, bar *progress) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer bar.clear()
		for total, ticks := int64(0), time.Tick(100*time.Millisecond); ctx.Err() == nil; {
			var lag int64
			for _, task := range service.Status().Tasks {
				lag += task.Lag
			}
			total = max(total, lag)
			bar.update(total-lag, total)
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	}()
	return func() { cancel(); <-stopped }
}
