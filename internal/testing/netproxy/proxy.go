// Package netproxy is a loopback proxy for PostgreSQL that adds latency, counts and records traffic, and
// cuts or silences connections.
package netproxy

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

// Counts is the traffic since the last [Proxy.Reset]. Only Logins includes TLS connections.
type Counts struct {
	// Refusals counts the logins that an imitated pooler has turned away.
	Refusals int
	// Logins are the connections that start a session or a TLS handshake.
	Logins int
	// Requests are what the server answers with ReadyForQuery: a simple query, or extended-protocol
	// messages up to a Sync.
	Requests int
	// Statements are the simple queries and the executions of prepared statements.
	Statements int
}

// Moment is when a request's connection is cut.
type Moment int

const (
	// Before cuts so that the server never sees the request.
	Before Moment = iota
	// After cuts once the server has finished the request, so that only its reply is lost.
	After
)

// String returns "before" or "after".
func (m Moment) String() string { return [...]string{"before", "after"}[m] }

// Proxy forwards connections from Port on 127.0.0.1 to a server.
type Proxy struct {
	Port int

	target    string
	roundTrip time.Duration
	stop      context.CancelFunc
	running   sync.WaitGroup

	mu     sync.Mutex
	counts Counts
	cutAt  int
	moment Moment
	didCut bool

	recording    bool
	received     []Statement
	silenceAfter string

	clients, maxClients int
}

// Start starts a proxy to the address target, which runs until ctx ends or it is closed. Each
// exchange, and the opening of a connection, takes roundTrip longer.
func Start(ctx context.Context, target string, roundTrip time.Duration) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	closeWhenDone(ctx, listener)
	p := &Proxy{Port: listener.Addr().(*net.TCPAddr).Port, target: target, roundTrip: roundTrip, stop: stop}
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(ctx, client) })
		}
	})
	return p, nil
}

// Close stops the proxy and ends its connections.
func (p *Proxy) Close() {
	p.stop()
	p.running.Wait()
}

// Counts returns the traffic so far.
func (p *Proxy) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts
}

// Reset zeroes the counts and calls off a cut.
func (p *Proxy) Reset() { p.CutAt(0, Before) }

// CutAt zeroes the counts and arranges to cut, once, the connection that carries the nth request
// from now, counting from 1 over all connections without TLS.
func (p *Proxy) CutAt(n int, moment Moment) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts, p.cutAt, p.moment, p.didCut = Counts{}, n, moment, false
}

// DidCut reports whether the request given to [Proxy.CutAt] has come.
func (p *Proxy) DidCut() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.didCut
}

func (p *Proxy) count(counter *int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*counter++
}

// nextRequest counts a request, and reports whether and when to cut it.
func (p *Proxy) nextRequest() (Moment, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Requests++
	cut := p.counts.Requests == p.cutAt
	p.didCut = p.didCut || cut
	return p.moment, cut
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	closeWhenDone(ctx, client)
	time.Sleep(p.roundTrip) // TCP's handshake
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		return
	}
	closeWhenDone(ctx, server)
	newSession(ctx, p, client, server).run(hangUp)
}

func closeWhenDone(ctx context.Context, closer io.Closer) {
	context.AfterFunc(ctx, func() { _ = closer.Close() })
}
