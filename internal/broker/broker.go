// Package broker runs a Kafka broker inside the process, for trials. It keeps everything in memory.
package broker

import (
	"fmt"
	"net"
	"os"

	"github.com/twmb/franz-go/pkg/kfake"
)

// A Broker is one running broker, franz-go's kfake.
type Broker struct{ cluster *kfake.Cluster }

// Start listens on HOST:PORT, where port 0 picks a free one. The broker creates a topic on its
// first use, with one partition.
func Start(address string) (*Broker, error) {
	listener, err := listen(address)
	if err != nil {
		return nil, fmt.Errorf("starting the broker: %w", err)
	}
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(1),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return listener, nil }),
	)
	if err != nil {
		return nil, fmt.Errorf("starting the broker: %w", err)
	}
	return &Broker{cluster}, nil
}

// Address returns the HOST:PORT that clients use.
func (b *Broker) Address() string { return b.cluster.ListenAddrs()[0] }

// Close stops the broker and forgets its topics.
func (b *Broker) Close() { b.cluster.Close() }

// listen returns a listener whose address can be advertised, which that of all interfaces cannot.
func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil || !listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		return listener, err
	}
	host, err := os.Hostname()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return namedListener{listener, namedAddress(net.JoinHostPort(host, port))}, err
}

type namedListener struct {
	net.Listener
	address namedAddress
}

func (l namedListener) Addr() net.Addr { return l.address }

type namedAddress string

func (namedAddress) Network() string  { return "tcp" }
func (a namedAddress) String() string { return string(a) }
