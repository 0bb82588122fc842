package config

import (
	"cmp"
	"net"
	"strconv"
	"strings"
)

// HTTP holds the listener of the page, the API, the probes and the metrics.
type HTTP struct {
	HTTPAddress string `key:"http" help:"Address of the page, the API, the probes and the metrics, as HOST:PORT, or off. Without a host it is on loopback (default: off for run, a free port for demo)."`
}

// HTTPOff is the address that asks for no listener.
const HTTPOff = "off"

func (h *HTTP) settle() error {
	address := h.HTTPAddress
	if address == "" || address == HTTPOff {
		return nil
	}
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, splitErr := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || splitErr != nil {
		return Invalid("http", "%q is not HOST:PORT, :PORT or off", h.HTTPAddress)
	}
	h.HTTPAddress = net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	return nil
}

// Report holds the page that cluster writes.
type Report struct {
	ReportFile string `key:"report" help:"HTML file to write a self-contained report to."`
}
