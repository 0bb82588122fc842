package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/internal/broker"
	"escalier/internal/files"
	"escalier/internal/lab"
	"escalier/internal/prose"
	"escalier/internal/replay"
	"escalier/internal/setup"
	"escalier/internal/wire"
)

// labSpeed plays the simulated lab in 15 seconds.
const labSpeed = config.Speed(lab.Length / (15 * time.Second))

func demoCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "demo [FILE]",
		Short: "Run a broker, a replay and the service in one process, and show the events",
		Long: "Run a broker, a replay and the service in one process, and show the events.\n" +
			"Without FILE it replays a simulated lab, with day and night and a failing battery.\n" +
			"At a terminal, or with --http, the live page stays up after the replay until Ctrl-C.",
		Args: cobra.MaximumNArgs(1),
	}, demo, append(setup.PipelineSections(), config.Replay{}, config.Input{}, config.File{}, config.HTTP{})...)
}

func demo(cmd *cobra.Command, settings *config.Settings, args []string) error {
	var source replay.Source
	if len(args) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "Replaying three days of a simulated lab.")
		source = lab.Recent()
		if !cmd.Flags().Changed("speed") {
			settings.Speed = labSpeed
		}
	} else {
		reader, err := files.Open(args[0], settings.Input, settings.File, nil)
		if err != nil {
			return err
		}
		defer reader.Close()
		source = reader
	}
	bus, err := broker.Start("127.0.0.1:0")
	if err != nil {
		return err
	}
	defer bus.Close()
	// The input settings describe the file. The service reads what the replay makes of it.
	defaults, err := config.New(map[string]string{"brokers": bus.Address()})
	if err != nil {
		return err
	}
	settings.Bus, settings.Input = defaults.Bus, defaults.Input

	if err := serveDemo(cmd, settings, source); cmd.Context().Err() == nil {
		return err
	}
	return nil
}

// serveDemo plays the demo on a live page, which it then leaves up if someone may be looking.
func serveDemo(cmd *cobra.Command, settings *config.Settings, source replay.Source) error {
	monitor, err := startMonitor(cmp.Or(settings.HTTPAddress, "127.0.0.1:0"))
	if err != nil {
		return err
	}
	defer monitor.close()
	if monitor.server != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "Watch it at", monitor.server.URL())
	}
	err = playDemo(cmd.Context(), cmd.OutOrStdout(), settings, source, monitor)
	if watched := settings.HTTPAddress != "" || isTerminal(cmd.OutOrStdout()); err != nil || monitor.server == nil || !watched {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "The page stays at", monitor.server.URL(), "until you press Ctrl-C.")
	return monitor.newService(settings).Run(cmd.Context())
}

// playDemo returns once every reading of the source has been accounted for by an event.
func playDemo(ctx context.Context, out io.Writer, settings *config.Settings, source replay.Source, monitor monitor) error {
	client, err := wire.Dial(ctx, settings.Bus)
	if err != nil {
		return err
	}
	defer client.Close()
	for topic, partitions := range map[string]int{settings.InputTopic: settings.Partitions, settings.OutputTopic: 1} {
		if _, err := client.Ensure(ctx, wire.TopicSpec{Name: topic, Partitions: partitions}); err != nil {
			return err
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	replaying, replayed := context.WithCancel(ctx)
	defer replayed()
	var totals replay.Totals
	group.Go(func() (err error) {
		if totals, err = replay.Publish(ctx, client, settings.InputTopic, source, settings.Replay); err == nil {
			replayed()
		}
		return err
	})
	group.Go(func() error {
		if err := monitor.newService(settings).Run(replaying); err != nil {
			return err
		}
		// A second run works off the rest and closes the last window.
		finishing := *settings
		finishing.UntilEnd = true
		return monitor.newService(&finishing).Run(ctx)
	})
	group.Go(func() error {
		return showDemo(ctx, out, settings, func(counted int64) bool {
			return replaying.Err() != nil && ctx.Err() == nil && counted == totals.Readings+totals.Unreadable
		})
	})
	return group.Wait()
}

// showDemo prints events until done accepts the number of records that they have counted. Of the
// windows it prints one a second, since they would drown the rest.
func showDemo(ctx context.Context, out io.Writer, settings *config.Settings, done func(counted int64) bool) error {
	subscription, err := events.Subscribe(ctx, settings.Bus, settings.OutputTopic, events.Options{})
	if err != nil {
		return err
	}
	defer subscription.Close()
	var counted, windows int64
	var shown time.Time
	for !done(counted) {
		deliveries, err := subscription.Poll(ctx)
		if err != nil {
			return err
		}
		for _, delivery := range deliveries {
			if delivery.Summary != nil {
				counted, windows = counted+delivery.Records+delivery.Rejected, windows+1
				if time.Since(shown) < time.Second {
					continue
				}
				shown = time.Now()
			}
			fmt.Fprintln(out, prose.Line(&delivery.Event))
		}
	}
	_, err = fmt.Fprintf(out, "%d records in %d windows, each counted once.\n", counted, windows)
	return err
}
