//go:build integration && unix

package consumer

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"escalier/config"
)

// memberVariable turns the test binary into a member of a group. It holds a memberOrders as JSON.
const memberVariable = "ESCALIER_TEST_MEMBER"

type memberOrders struct {
	Settings map[string]string
	// Unfenced gives the process transactional ids of its own, so that no other can fence it.
	Unfenced bool
}

// What a trap does to a request.
const (
	killBefore   = "kill before"
	killAfter    = "kill after"
	freezeBefore = "freeze before"
	dropReply    = "drop the reply to"
	delayReply   = "delay the reply to"
	// deliverLate fails a request at once, and lets it reach the broker a while later.
	deliverLate = "deliver late"
)

// A trap waits for a member's next request of one kind.
type trap struct {
	Action  string
	Request kmsg.Key
	Delay   time.Duration
}

// The lines that a member prints.
const saidCommitted, saidSprung = "committed", "sprung"

func TestMain(m *testing.M) {
	if orders := os.Getenv(memberVariable); orders == "" {
		m.Run()
	} else if err := beMember(orders); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// beMember runs the service as the command does, on connections with the traps that standard input sets.
func beMember(encoded string) error {
	var orders memberOrders
	if err := json.Unmarshal([]byte(encoded), &orders); err != nil {
		return err
	}
	settings, err := config.New(orders.Settings)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	s := &saboteur{}
	if orders.Unfenced {
		s.sharedID = []byte(settings.Group + "/" + settings.InputTopic + "/")
	}
	go func() {
		defer stop() // the test is gone
		for traps := json.NewDecoder(os.Stdin); ; {
			var next trap
			if traps.Decode(&next) != nil {
				return
			}
			s.armed.Store(&next)
		}
	}()
	return Run(ctx, settings, Options{
		Logger:   slog.New(slog.NewTextHandler(os.Stderr, nil)).With("group", settings.Group, "pid", os.Getpid()),
		Dial:     s.dial,
		Observer: Observer{Commit: func(Commit) { fmt.Println(saidCommitted) }},
	})
}

type saboteur struct {
	armed atomic.Pointer[trap]
	// sharedID, if set, begins the transactional ids that are to be made this process's own.
	sharedID []byte
}

func (s *saboteur) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &trappedConn{Conn: conn, saboteur: s}, nil
}

type trappedConn struct {
	net.Conn
	*saboteur
	request []byte
	onReply atomic.Pointer[trap]
	// heldOpen keeps the connection for a late request.
	heldOpen atomic.Bool
}

func (c *trappedConn) broken() error {
	return &net.OpError{Op: "read", Net: "tcp", Addr: c.RemoteAddr(), Err: syscall.ECONNRESET}
}

// Write gathers a whole request before it decides what becomes of it.
func (c *trappedConn) Write(p []byte) (int, error) {
	c.request = append(c.request, p...)
	if len(c.request) < 6 || len(c.request) < 4+int(binary.BigEndian.Uint32(c.request)) {
		return len(p), nil
	}
	request := c.request
	c.request = nil
	if at := bytes.Index(request, c.sharedID); c.sharedID != nil && at >= 0 {
		copy(request[at:], fmt.Sprint(os.Getpid()))
	}
	t := c.armed.Load()
	if t != nil && t.Request.Int16() == int16(binary.BigEndian.Uint16(request[4:])) && c.armed.CompareAndSwap(t, nil) {
		if err := c.spring(t, request); err != nil {
			return 0, err
		}
	}
	_, err := c.Conn.Write(request)
	return len(p), err
}

func (c *trappedConn) spring(t *trap, request []byte) error {
	fmt.Println(saidSprung)
	switch t.Action {
	case killBefore:
		die()
	case freezeBefore:
		resumed := make(chan os.Signal, 1)
		signal.Notify(resumed, syscall.SIGCONT)
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		<-resumed
		return c.SetDeadline(time.Now().Add(10 * time.Second)) // the worst zombie is one whose request still goes out
	case deliverLate:
		c.heldOpen.Store(true)
		time.AfterFunc(t.Delay, func() {
			_ = c.SetDeadline(time.Now().Add(10 * time.Second))
			_, _ = c.Conn.Write(request)
			_, _ = c.Conn.Read(make([]byte, 1))
			_ = c.Conn.Close()
		})
		return c.broken()
	default:
		c.onReply.Store(t)
	}
	return nil
}

func (c *trappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if t := c.onReply.Swap(nil); t != nil {
		switch t.Action {
		case killAfter:
			die()
		case delayReply:
			time.Sleep(t.Delay)
		case dropReply:
			return 0, c.broken()
		}
	}
	return n, err
}

func (c *trappedConn) Close() error {
	if c.heldOpen.Load() {
		return nil
	}
	return c.Conn.Close()
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}
