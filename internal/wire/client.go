// Package wire speaks Kafka: topics, offsets, read-committed fetches, and idempotent and
// transactional writes.
//
// Connections, TLS, SASL and the message codecs are kafka-go's. Routing and record batches are
// ours, because kafka-go's Reader delivers aborted records, its Writer cannot write transactions,
// and its Transport does not look for a new leader when a request is refused.
//
// Every request has its own deadline, and a call repeats what is safe to repeat for a few seconds.
// If it still fails, Transient tells whether waiting can help.
package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"

	"escalier/config"
)

const (
	clientID       = "escalier"
	requestTimeout = 10 * time.Second
	// brokerTimeout is how long a broker may wait for its replicas. It answers before we give up.
	brokerTimeout = requestTimeout - 2*time.Second
	// anyBroker stands for a broker id in requests that every broker can answer.
	anyBroker int32 = -1
)

// A Client is a connection to a cluster. It is safe for concurrent use.
type Client struct {
	bootstrap       []string
	transport       *kafka.Transport
	metadataVersion int16
	// turn picks the broker for anyBroker. It moves only on failure, so that our view of the
	// cluster does not swing between brokers that learn of a change at different times.
	turn atomic.Uint32

	mutex        sync.Mutex
	brokers      []string
	topics       map[string]Topic
	coordinators map[ACL]int32
	// expansions holds, by topic, how many times its size the last fetch took once unpacked.
	expansions map[string]float64
}

// Dial connects to the cluster and authenticates.
func Dial(ctx context.Context, bus config.Bus) (*Client, error) { return DialWith(ctx, bus, nil) }

// A DialFunc opens a connection, as net.Dialer's DialContext does.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// DialWith is like Dial, but every connection comes from dial unless that is nil.
func DialWith(ctx context.Context, bus config.Bus, dial DialFunc) (*Client, error) {
	tlsConfig, err := newTLS(bus)
	if err != nil {
		return nil, err
	}
	mechanism, err := newMechanism(bus)
	if err != nil {
		return nil, err
	}
	c := &Client{
		bootstrap: bus.Brokers,
		// The transport is told of no topic: it keeps track of the brokers alone.
		transport: &kafka.Transport{
			ClientID: clientID, Dial: dial, TLS: tlsConfig, SASL: mechanism,
			DialTimeout: requestTimeout, MetadataTTL: 3 * time.Second, MetadataTopics: []string{},
		},
		topics:       map[string]Topic{},
		coordinators: map[ACL]int32{},
		expansions:   map[string]float64{},
	}
	if err := retry(ctx, dialPatience, Transient, func() error { return c.greet(ctx) }); err != nil {
		c.Close()
		return nil, fmt.Errorf("connecting to Kafka at %s: %w%s", strings.Join(bus.Brokers, ","), err, dialHint(err, bus))
	}
	return c, nil
}

// greet learns which version of Metadata the cluster speaks, and who its brokers are.
func (c *Client) greet(ctx context.Context) error {
	versions, err := send[*apiversions.Response](ctx, c, anyBroker, &apiversions.Request{})
	if err != nil {
		return err
	}
	for _, api := range versions.ApiKeys {
		if protocol.ApiKey(api.ApiKey) == protocol.Metadata {
			c.metadataVersion = min(api.MaxVersion, newestMetadata)
		}
	}
	_, err = c.metadata(ctx)
	return err
}

// dialHint names the setting to look at. Hanging up is all that Kafka does about the wrong protocol.
func dialHint(err error, bus config.Bus) string {
	failure, _ := errors.AsType[*net.OpError](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return " (see tls-ca and tls-server-name)"
	case failure != nil && failure.Op == tlsAlert:
		return " (does the broker need a tls-cert, and trust ours?)"
	case errors.Is(err, syscall.ECONNREFUSED):
		return " (is a broker listening there? `escalier broker` starts one for trials)"
	case hungUp && bus.TLS:
		return " (the broker hung up: does this listener use TLS, and does it need sasl or tls-cert?)"
	case hungUp:
		return " (the broker hung up: does this listener need tls or sasl?)"
	}
	return ""
}

// Close closes the connections. Those in use close when their request ends.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Dialer returns a dialer with the client's security, for kafka-go's ConsumerGroup.
func (c *Client) Dialer() *kafka.Dialer {
	return &kafka.Dialer{
		ClientID: clientID, Timeout: requestTimeout, DialFunc: c.transport.Dial, TLS: c.transport.TLS, SASLMechanism: c.transport.SASL,
	}
}

// Brokers returns the configured addresses, then the others that the cluster has told us of.
func (c *Client) Brokers() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	learnt := slices.DeleteFunc(slices.Clone(c.brokers), func(address string) bool { return slices.Contains(c.bootstrap, address) })
	return slices.Concat(c.bootstrap, learnt)
}

// send makes one request to one broker. The broker's verdict is in the response's fields.
func send[Response protocol.Message](ctx context.Context, c *Client, broker int32, request protocol.Message) (Response, error) {
	return converse(ctx, c, broker, func(conn *protocol.Conn) (Response, error) {
		reply, err := conn.RoundTrip(request)
		response, _ := reply.(Response)
		return response, err
	})
}

// converse lends talk a pooled, authenticated connection to a broker. After an error talk may
// still be running, so it must hand over its work through its result alone.
func converse[T any](ctx context.Context, c *Client, broker int32, talk func(*protocol.Conn) (T, error)) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := &conversation[T]{broker: broker, turn: c.turn.Load(), talk: talk}
	if _, err := c.transport.RoundTrip(ctx, kafka.TCP(c.bootstrap...), request); err != nil {
		if broker == anyBroker {
			c.turn.CompareAndSwap(request.turn, request.turn+1)
		}
		if address := request.advertised; address != "" && !slices.Contains(c.bootstrap, address) {
			err = fmt.Errorf("the broker that advertises itself as %s: %w", address, err)
		}
		return result, err
	}
	return request.result, nil
}

// A conversation borrows a connection through the hook that kafka-go has for raw exchanges.
type conversation[T any] struct {
	broker int32
	turn   uint32
	talk   func(*protocol.Conn) (T, error)
	result T
	// advertised is the address that the cluster gave for the broker.
	advertised string
}

func (*conversation[T]) ApiKey() protocol.ApiKey { return protocol.ApiVersions } //nolint:revive // kafka-go names it.

func (*conversation[T]) Required(map[protocol.ApiKey]int16) bool { return true }

func (v *conversation[T]) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	id := v.broker
	if id == anyBroker && len(cluster.Brokers) > 0 {
		id = slices.Sorted(maps.Keys(cluster.Brokers))[v.turn%uint32(len(cluster.Brokers))]
	}
	if broker, known := cluster.Brokers[id]; known {
		v.advertised = hostPort(broker.Host, broker.Port)
	}
	return protocol.Broker{ID: id}, nil // The transport takes -1 for a configured address.
}

func (v *conversation[T]) RawExchange(conn io.ReadWriter) (_ protocol.Message, err error) {
	v.result, err = v.talk(conn.(*protocol.Conn))
	return v, err
}

func hostPort(host string, port int32) string { return net.JoinHostPort(host, fmt.Sprint(port)) }
