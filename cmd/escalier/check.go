package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"escalier/config"
	"escalier/consumer"
	"escalier/internal/prose"
	"escalier/schemas"
)

// shownRecords is how many readings check prints, and how many rejections.
const shownRecords = 10

func checkCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "check",
		Short: "Test the settings, the bus and the first records, without writing anything",
		Long: "Test the settings, the bus and the first records, without writing anything.\n" +
			"It takes the settings of run, and exits with status 0 only if run could work with them.",
		Args: cobra.NoArgs,
	}, check, append(serviceSections(), config.HTTP{}, config.Alert{})...)
}

func check(cmd *cobra.Command, settings *config.Settings, _ []string) error {
	report, err := consumer.Check(cmd.Context(), settings)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	var problems []error
	for _, verdict := range report.Verdicts {
		if verdict.Err == nil {
			fmt.Fprintf(out, "ok\t%s\t%s\n", verdict.Subject, verdict.Remark)
			continue
		}
		fmt.Fprintf(out, "FAIL\t%s\t%s\n", verdict.Subject, prose.Printable(strings.ReplaceAll(verdict.Err.Error(), "\n", "; ")))
		problems = append(problems, verdict.Err)
	}
	printReadings(out, report)
	printRejections(out, report.Sample.Records)
	return errors.Join(out.Flush(), errors.Join(problems...))
}

func printReadings(out io.Writer, report *consumer.Report) {
	sample, reading := &report.Sample, 0
	if len(sample.Times) == 0 {
		return
	}
	fmt.Fprint(out, "\npartition\toffset\tsensor\ttime")
	for _, feature := range report.Features {
		fmt.Fprint(out, "\t", prose.Text(feature))
	}
	for _, record := range sample.Records {
		for end := min(reading+int(record.Readings), shownRecords); reading < end; reading++ {
			when := "-"
			if moment := schemas.TimeOf(sample.Times[reading]); moment != nil {
				when = moment.Format(time.RFC3339Nano)
			}
			fmt.Fprintf(out, "\n%d\t%d\t%s\t%s", record.Partition, record.Offset, prose.Text(cmp.Or(string(sample.Sensors[reading]), "-")), when)
			for _, value := range sample.Values[reading*len(report.Features):][:len(report.Features)] {
				fmt.Fprint(out, "\t", valueOrDash(value))
			}
		}
	}
	fmt.Fprintln(out)
}

func valueOrDash(value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return strconv.FormatFloat(value, 'g', 15, 64)
}

func printRejections(out io.Writer, records []schemas.Record) {
	shown := 0
	for _, record := range records {
		if record.Rejection == nil || shown == shownRecords {
			continue
		}
		if shown++; shown == 1 {
			fmt.Fprintln(out, "\npartition\toffset\trejected because")
		}
		fmt.Fprintf(out, "%d\t%d\t%s\n", record.Partition, record.Offset, prose.Printable(record.Rejection.Detail))
	}
}
