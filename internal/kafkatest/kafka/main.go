//go:build integration

// Command kafka runs the tests' Apache Kafka outside a test.
//
//	kafka fetch           fetches the jars and prints their folder
//	kafka start           runs a broker until interrupted
//	kafka with COMMAND…   runs a command with ESCALIER_TEST_BROKERS set to a fresh broker
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"escalier/internal/kafkatest"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "kafka:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case len(args) == 1 && args[0] == "fetch":
		folder, err := kafkatest.Jars()
		if err == nil {
			fmt.Println(folder)
		}
		return err
	case len(args) == 1 && args[0] == "start":
		return withBroker(ctx, func(variable string) error {
			fmt.Println(variable)
			<-ctx.Done()
			return nil
		})
	case len(args) > 1 && args[0] == "with":
		return withBroker(ctx, func(variable string) error {
			command := exec.CommandContext(ctx, args[1], args[2:]...)
			command.Env, command.Stdout, command.Stderr = append(os.Environ(), variable), os.Stdout, os.Stderr
			return command.Run()
		})
	}
	return errors.New("usage: kafka fetch | start | with COMMAND")
}

func withBroker(ctx context.Context, use func(variable string) error) error {
	cluster, err := kafkatest.Launch(ctx, kafkatest.Options{})
	if err != nil {
		return err
	}
	return errors.Join(use(kafkatest.BrokersVariable+"="+cluster.Addrs()[0]), cluster.Close())
}
