package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/pipeline"
	"escalier/internal/prose"
	"escalier/schemas"
)

func stateCommand() *cobra.Command {
	state := withState(&cobra.Command{
		Use:   "state",
		Short: "List, show, export, import or reset the service's checkpoints",
		Long:  "List, show, export, import or reset the service's checkpoints. Give it the settings that run has.",
		Args:  cobra.NoArgs,
	}, listState)
	reset := withState(&cobra.Command{
		Use:   "reset",
		Short: "Discard the models and start again where --from says; the service must be stopped",
		Example: `  escalier state reset --from 2024-03-01T00:00:00Z
  escalier state reset --keep-position`,
		Args: cobra.NoArgs,
	}, resetState)
	reset.Flags().Bool("keep-position", false, "Go on from the offsets reached, instead of where --from says.")
	reset.MarkFlagsMutuallyExclusive("keep-position", "from")
	state.AddCommand(reset,
		withState(&cobra.Command{Use: "list", Short: "List each task's checkpoint", Args: cobra.NoArgs}, listState),
		withState(&cobra.Command{Use: "show [MODEL]", Short: "Show the clusters of every model, or of one", Args: cobra.MaximumNArgs(1)}, showState),
		withState(&cobra.Command{Use: "export [FILE]", Short: "Write the checkpoints to a file, or to standard output", Args: cobra.MaximumNArgs(1)}, exportState),
		withState(&cobra.Command{Use: "import FILE", Short: "Replace the checkpoints with an export (- is standard input); the service must be stopped", Args: cobra.ExactArgs(1)}, importState),
	)
	return state
}

// A stateCall is one use of a state command.
type stateCall struct {
	*cobra.Command
	settings *config.Settings
	state    *consumer.State
	// argument is empty if none was given.
	argument string
}

func withState(cmd *cobra.Command, act func(stateCall) error) *cobra.Command {
	return withSettings(cmd, func(cmd *cobra.Command, settings *config.Settings, args []string) error {
		state, err := consumer.OpenState(cmd.Context(), settings)
		if err != nil {
			return err
		}
		defer state.Close()
		return act(stateCall{cmd, settings, state, strings.Join(args, "")})
	}, serviceSections()...)
}

// each visits the checkpoints. If there is none, a setting is most likely wrong.
func (c stateCall) each(visit func(consumer.Stored) error) error {
	found := false
	err := c.state.Each(c.Context(), func(stored consumer.Stored) error {
		found = true
		return visit(stored)
	})
	if err == nil && !found {
		return fmt.Errorf("topic %s holds no checkpoint of --group %s on --input-topic %s", c.settings.CheckpointTopic, c.settings.Group, c.settings.InputTopic)
	}
	return err
}

func listState(c stateCall) error {
	var faults []error
	table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TASK\tSTATE\tBYTES\tSAVED\tSCOPE\tALGORITHM\tRECORDS\tREJECTED\tGAPS\tSKIPPED\tNEXT OFFSETS\tFEATURES")
	err := c.each(func(stored consumer.Stored) error {
		m, condition := stored.Manifest, "ok"
		if stored.Err != nil {
			condition = "unusable"
			faults = append(faults, fmt.Errorf("task %d: %w", stored.Task, stored.Err))
		} else if len(m.Features) == 0 {
			condition = "empty"
		}
		fmt.Fprintf(table, "%d\t%s\t%d", stored.Task, condition, stored.Bytes)
		if m != nil {
			fmt.Fprintf(table, "\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s", m.Saved.Format(time.RFC3339), m.Scope, m.Algorithm,
				m.Records, m.Rejected, m.Gaps, m.Skipped, listPairs("%d:%d", m.Next), prose.Text(strings.Join(m.Features, ",")))
		}
		fmt.Fprintln(table)
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(append(faults, table.Flush())...)
}

func showState(c stateCall) error {
	shown := false
	err := c.each(func(stored consumer.Stored) error {
		models, err := c.state.Models(stored)
		for _, name := range slices.Sorted(maps.Keys(models)) {
			if c.argument == "" || c.argument == name {
				showModel(c.OutOrStdout(), stored.Task, name, models[name])
				shown = true
			}
		}
		return err
	})
	if err == nil && !shown && c.argument != "" {
		return fmt.Errorf("there is no model %q", c.argument)
	}
	return err
}

func showModel(out io.Writer, task int32, name string, model pipeline.ModelState) {
	fmt.Fprintf(out, "model %q (task %d): %d windows, %d readings waiting, %d sensors, %d clusters\n",
		name, task, model.Windows, model.Pending, model.Sensors, len(model.Clusters))
	for _, cluster := range model.Clusters {
		center := listPairs("%s=%.5g", schemas.NamedValues(model.Features, cluster.Center))
		fmt.Fprintf(out, "  cluster %d  size %d  %s\n", cluster.ID, cluster.Size, prose.Text(center))
	}
}

func listPairs[K int32 | string, V any](format string, pairs map[K]V) string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		list = append(list, fmt.Sprintf(format, key, pairs[key]))
	}
	return strings.Join(list, " ")
}

// exportState replaces the file only with a whole export, since the old one may be the last good copy.
func exportState(c stateCall) error {
	export := func(w io.Writer) error {
		return c.each(func(stored consumer.Stored) error { return stored.Export(w) })
	}
	if c.argument == "" || c.argument == "-" {
		return export(c.OutOrStdout())
	}
	file, err := os.CreateTemp(filepath.Dir(c.argument), ".escalier-export-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(export(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.argument)
}

func importState(c stateCall) error {
	in := c.InOrStdin()
	if c.argument != "-" {
		file, err := os.Open(c.argument)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	if err := c.state.Import(c.Context(), in); err != nil {
		return err
	}
	slog.Info("imported the checkpoints", "group", c.settings.Group)
	return nil
}

func resetState(c stateCall) error {
	keepPosition, err := c.Flags().GetBool("keep-position")
	if err != nil {
		return err
	}
	if err := c.state.Reset(c.Context(), keepPosition); err != nil {
		return err
	}
	slog.Info("reset the checkpoints", "group", c.settings.Group)
	return nil
}
