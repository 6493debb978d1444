package testbed

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Relay is an address that can move from one server to another, as a name in DNS
// or a floating address does. Connections stay with the server that they reached.
type Relay struct {
	Address string

	mu     sync.Mutex
	target string
	conns  []net.Conn
	tap    Tap
}

// Tap is asked about each connection. What it returns sees that connection's
// bytes before they pass, and may wait. To return false drops them and hangs up.
type Tap func() func(toServer bool, data []byte) bool

// NewRelay relays to target until the test ends.
func NewRelay(t testing.TB, target string) *Relay {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &Relay{Address: listener.Addr().String(), target: target}
	t.Cleanup(func() {
		_ = listener.Close()
		r.Cut()
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn)
		}
	}()
	return r
}

// Move sends new connections to another server, or nowhere for "".
func (r *Relay) Move(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
}

// Tap sets the tap of new connections.
func (r *Relay) Tap(tap Tap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tap = tap
}

// Cut ends every connection, and refuses new ones until the next [Relay.Move].
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.target, r.conns = "", nil
}

func (r *Relay) serve(client net.Conn) {
	defer client.Close()
	server, passes := r.connect(client)
	if server == nil {
		return
	}
	relay := func(to, from net.Conn) {
		defer to.Close()
		defer from.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil || !passes(to == server, buffer[:n]) {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go relay(server, client)
	relay(client, server)
}

func (r *Relay) connect(client net.Conn) (server net.Conn, passes func(bool, []byte) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.target == "" {
		return nil, nil
	}
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", r.target)
	if err != nil {
		return nil, nil
	}
	r.conns = append(r.conns, client, server)
	if r.tap != nil {
		return server, r.tap()
	}
	return server, func(bool, []byte) bool { return true }
}
