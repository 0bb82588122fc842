package events_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"escalier/config"
	"escalier/consumer/events"
	"escalier/schemas"
)

func Example() {
	brokers, stop := busWithEvents()
	defer stop()

	ctx := context.Background()
	subscription, err := events.Subscribe(ctx, config.Bus{Brokers: brokers}, "escalier-events",
		events.Options{Range: config.Range{UntilEnd: true}})
	if err != nil {
		log.Panic(err)
	}
	defer subscription.Close()
	for {
		deliveries, err := subscription.Poll(ctx)
		if errors.Is(err, events.ErrEnd) {
			break
		} else if err != nil {
			log.Panic(err)
		}
		for _, event := range deliveries {
			if event.Type == schemas.SensorStrayed && slices.Contains(event.Features, "temperature") {
				fmt.Printf("mote %s reads %.1f °C\n", event.Sensor, event.Reading["temperature"])
			}
		}
		// Save subscription.Position() here, and pass it as Options.Resume after a restart.
	}
	// Output: mote 15 reads 122.2 °C
}
