package netproxy

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync/atomic"
)

// The codes that a connection's first message has in place of a protocol version.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
	gssRequest    = 80877104
)

// tlsHandshake is the first byte of a connection that starts TLS without asking.
const tlsHandshake = 0x16

// Message types.
const (
	query           = 'Q'
	parse           = 'P'
	bind            = 'B'
	execute         = 'E'
	syncPoint       = 'S'
	flush           = 'H'
	readyForQuery   = 'Z'
	parameterStatus = 'S'
	backendKeyData  = 'K'
	// requestParts can start a request; passwords, COPY data and Terminate cannot.
	requestParts = "QPBDECSH"
)

// stream is one direction of a connection.
type stream struct {
	from *bufio.Reader
	to   *bufio.Writer
}

// flushingReader sends on what is buffered before it waits for more.
type flushingReader struct {
	from io.Reader
	to   *bufio.Writer
}

func (r flushingReader) Read(buffer []byte) (int, error) {
	if err := r.to.Flush(); err != nil {
		return 0, err
	}
	return r.from.Read(buffer)
}

func newStream(from io.Reader, to io.Writer) stream {
	writer := bufio.NewWriterSize(struct{ io.Writer }{to}, 64<<10)
	return stream{from: bufio.NewReaderSize(flushingReader{from, writer}, 64<<10), to: writer}
}

// peek returns the next message's type and whole size.
func (s stream) peek() (kind byte, size int, ok bool) {
	header, err := s.from.Peek(5)
	if err != nil {
		return 0, 0, false
	}
	return header[0], 1 + int(binary.BigEndian.Uint32(header[1:])), true
}

func (s stream) forward(size int) bool {
	// The wrapper hides ReadFrom, which must not have the writer flushed under it.
	_, err := io.CopyN(struct{ io.Writer }{s.to}, s.from, int64(size))
	return err == nil
}

func (s stream) forwardAll() { _, _ = s.from.WriteTo(struct{ io.Writer }{s.to}) }

// session is one proxied connection. Any failure simply ends it, as on a network.
type session struct {
	proxy    *Proxy
	up, down stream
	// lostReply numbers the reply to withhold among this session's, the login's being 1.
	lostReply atomic.Int64
	// silent says that nothing passes any more, although both ends stay open.
	silent atomic.Bool
	// database is that of the login, and parsed the statement that the next Bind is for.
	database, parsed string
	// processID is what a pooler tells the client, or 0.
	processID uint32
}

func newSession(ctx context.Context, proxy *Proxy, client, server net.Conn) *session {
	return &session{
		proxy: proxy,
		up:    newStream(delayed(ctx, client, proxy.roundTrip/2), server),
		down:  newStream(delayed(ctx, server, proxy.roundTrip/2), client),
	}
}

func (s *session) run(hangUp func()) {
	defer s.leave()
	readable, ok := s.negotiate()
	if !ok {
		return
	}
	requests, replies := s.up.forwardAll, s.down.forwardAll
	if readable {
		requests, replies = s.forwardRequests, s.forwardReplies
	}
	s.proxy.running.Go(func() {
		replies()
		_ = s.down.to.Flush()
		hangUp()
	})
	requests()
	_ = s.up.to.Flush()
}

// negotiate follows the connection's opening, and reports whether the rest is plain messages.
func (s *session) negotiate() (readable, ok bool) {
	for {
		header, err := s.up.from.Peek(8)
		if err != nil {
			return false, false
		}
		size, code := int(binary.BigEndian.Uint32(header)), binary.BigEndian.Uint32(header[4:])
		switch {
		case code == cancelRequest:
			return false, true
		case header[0] == tlsHandshake:
			s.proxy.count(&s.proxy.counts.Logins)
			return false, true
		case code == tlsRequest || code == gssRequest:
			if !s.up.forward(size) || s.up.to.Flush() != nil || !s.down.forward(1) || s.down.to.Flush() != nil {
				return false, false
			}
		default:
			if !s.admit(size) {
				return false, false
			}
			s.noteLogin(size)
			return true, s.up.forward(size)
		}
	}
}

func (s *session) forwardRequests() {
	replies, inRequest, doomed := int64(1), false, false
	for {
		kind, size, ok := s.up.peek()
		if !ok {
			return
		}
		if !inRequest && strings.IndexByte(requestParts, kind) >= 0 {
			var moment Moment
			replies, inRequest = replies+1, true
			if moment, doomed = s.proxy.nextRequest(); doomed {
				if moment == Before {
					return
				}
				s.lostReply.Store(replies)
			}
		}
		if kind == query || kind == execute {
			s.proxy.count(&s.proxy.counts.Statements)
		}
		s.noteRequest(kind, size)
		// After a Flush the client would wait for the reply that is withheld, and never send Sync.
		if !s.up.forward(size) || doomed && kind == flush {
			return
		}
		if kind == query || kind == syncPoint {
			inRequest = false
			if doomed || s.silent.Load() {
				_, _ = s.up.from.WriteTo(io.Discard) // until forwardReplies hangs up
				return
			}
		}
	}
}

func (s *session) forwardReplies() {
	for reply := int64(1); ; {
		kind, size, ok := s.down.peek()
		switch {
		case !ok:
			return
		case s.silent.Load():
			_, _ = s.down.from.WriteTo(io.Discard)
			return
		case reply == s.lostReply.Load():
			if _, err := s.down.from.Discard(size); err != nil || kind == readyForQuery {
				return
			}
		case reply == 1 && !s.forwardLoginReply(kind, size), reply > 1 && !s.down.forward(size):
			return
		case kind == readyForQuery:
			reply++
		}
	}
}
