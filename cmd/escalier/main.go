// Command escalier clusters streams of sensor readings, from Kafka or from files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"escalier/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one kills.
	context.AfterFunc(ctx, stop)
	root := rootCommand()
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "escalier:", err)
		os.Exit(exitStatus(err))
	}
}

// dieOnSignal lets the first signal kill a command that has nothing to commit, since reading or
// sorting a file cannot be cancelled.
func dieOnSignal() { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// A failure is an error from a command's own work. Any other error is cobra's word on wrong usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func exitStatus(err error) int {
	var setting *config.Error
	if errors.As(err, &failure{}) && !errors.As(err, &setting) {
		return 1
	}
	return 2
}
