package main

import (
	"escalier/config"
	"escalier/consumer"
	"escalier/internal/web"
)

// A monitor is the listener of --http. Its server is nil if that is off.
type monitor struct{ server *web.Server }

func startMonitor(address string) (m monitor, err error) {
	if address != "" && address != config.HTTPOff {
		m.server, err = web.Listen(address)
	}
	return m, err
}

// newService returns a service that the monitor shows from now on.
func (m monitor) newService(settings *config.Settings) *consumer.Service {
	if m.server == nil {
		return consumer.New(settings, consumer.Options{})
	}
	service := consumer.New(settings, consumer.Options{Observer: m.server.Observer()})
	m.server.Watch(service)
	return service
}

func (m monitor) close() {
	if m.server != nil {
		m.server.Close()
	}
}
