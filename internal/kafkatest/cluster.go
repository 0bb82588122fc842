//go:build integration

package kafkatest

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const (
	// Version is the release of Apache Kafka that the tests use.
	Version = "4.3.2"
	// BrokersVariable names a running broker for Shared, as HOST:PORT.
	BrokersVariable = "ESCALIER_TEST_BROKERS"

	clusterID    = "ZXNjYWxpZXItdGVzdGluZw"
	startTimeout = 3 * time.Minute
)

// Options shape a cluster. The zero value is one broker with one plaintext listener.
type Options struct {
	Brokers int
	// Properties add to, and override, every broker's server.properties.
	Properties map[string]string
	// Listeners maps the names of further listeners to their security protocols.
	Listeners map[string]string
}

// A Cluster is Apache Kafka in KRaft mode on loopback. Every broker is also a controller, so most
// must be up. Brokers are numbered from 0, and their numbers are their node ids.
type Cluster struct {
	options Options
	nodes   []*node
}

type node struct {
	// addresses holds HOST:PORT by listener name.
	addresses map[string]string
	process   process
}

// A process runs one broker. Its data outlives a kill.
type process interface {
	start(ctx context.Context) error
	kill() error
	// log returns what the broker has printed.
	log() string
	// remove kills the broker and deletes its data.
	remove() error
}

// Shared returns the broker that BrokersVariable names, or else starts one for this test.
func Shared(t testing.TB) []string {
	t.Helper()
	if brokers := os.Getenv(BrokersVariable); brokers != "" {
		return strings.Split(brokers, ",")
	}
	return Start(t, Options{}).Addrs()
}

// Start runs a cluster until the test ends.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	cluster, err := Launch(t.Context(), options)
	require.NoError(t, err, "starting Apache Kafka")
	t.Cleanup(func() { require.NoError(t, cluster.Close()) })
	return cluster
}

// Launch starts a cluster and waits until it serves.
func Launch(ctx context.Context, options Options) (*Cluster, error) {
	c := &Cluster{options: options}
	if err := c.pickAddresses(); err != nil {
		return nil, err
	}
	group, starting := errgroup.WithContext(ctx)
	for i, n := range c.nodes {
		group.Go(func() (err error) {
			if useDocker(len(c.nodes)) {
				n.process, err = newContainer(starting, c.properties(i, true), n.addresses)
			} else {
				n.process, err = newJVM(starting, c.properties(i, false))
			}
			if err != nil {
				return err
			}
			return c.Restart(starting, i)
		})
	}
	if err := group.Wait(); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// pickAddresses holds every port until all are chosen, so that none is chosen twice.
func (c *Cluster) pickAddresses() error {
	for range max(c.options.Brokers, 1) {
		n := &node{addresses: map[string]string{}}
		for name := range c.protocols() {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			defer listener.Close()
			n.addresses[name] = listener.Addr().String()
		}
		c.nodes = append(c.nodes, n)
	}
	return nil
}

func (c *Cluster) protocols() map[string]string {
	protocols := map[string]string{clientListener: "PLAINTEXT", brokerListener: "PLAINTEXT", controllerListener: "PLAINTEXT"}
	maps.Copy(protocols, c.options.Listeners)
	return protocols
}

// Addrs returns the address of each broker's plaintext listener.
func (c *Cluster) Addrs() []string {
	addresses := make([]string, len(c.nodes))
	for i, n := range c.nodes {
		addresses[i] = n.addresses[clientListener]
	}
	return addresses
}

// Listener returns the first broker's address for one of Options.Listeners.
func (c *Cluster) Listener(name string) string { return c.nodes[0].addresses[name] }

// Kill ends a broker without warning.
func (c *Cluster) Kill(broker int) error { return c.nodes[broker].process.kill() }

// Restart starts a killed broker on its old data and ports, and waits until it has joined the
// cluster. A cluster that has lost its majority needs concurrent restarts.
func (c *Cluster) Restart(ctx context.Context, broker int) error {
	n := c.nodes[broker]
	if err := n.process.start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := backoff.Retry(func() error { return n.probe(ctx, broker) }, backoff.WithContext(backoff.NewConstantBackOff(200*time.Millisecond), ctx))
	if err != nil {
		return fmt.Errorf("broker %d did not start: %w\n%s", broker, err, n.process.log())
	}
	return nil
}

// probe succeeds once the broker lists itself among the live ones.
func (n *node) probe(ctx context.Context, id int) error {
	if strings.Contains(n.process.log(), "Exiting Kafka") {
		return backoff.Permanent(fmt.Errorf("it exited"))
	}
	conn, err := kafka.DialContext(ctx, "tcp", n.addresses[brokerListener])
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	brokers, err := conn.Brokers()
	for _, broker := range brokers {
		if broker.ID == id {
			return nil
		}
	}
	return fmt.Errorf("it has not joined: %w", err)
}

// Close kills the brokers and deletes their data.
func (c *Cluster) Close() error {
	var group errgroup.Group
	for _, n := range c.nodes {
		if n.process != nil {
			group.Go(n.process.remove)
		}
	}
	return group.Wait()
}
