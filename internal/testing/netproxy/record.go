package netproxy

import (
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Statement is a statement that the server has received over a connection without TLS.
type Statement struct {
	Database, SQL string
	Args          []string
}

// Record starts a new record of statements. It leaves out a message that is too long for the proxy's buffer.
func (p *Proxy) Record() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recording, p.received = true, nil
}

// Received returns the statements since [Proxy.Record], in the order in which they came.
func (p *Proxy) Received() []Statement {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]Statement(nil), p.received...)
}

// SilenceAfter arranges that the next request with the given text in a statement is the last thing to pass on its
// connection. Neither end is told, as when a network fails.
func (p *Proxy) SilenceAfter(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recording, p.silenceAfter = true, text
}

func (s *session) noteLogin(size int) {
	var startup pgproto3.StartupMessage
	if message, err := s.up.from.Peek(size); err == nil && startup.Decode(message[4:]) == nil {
		s.database = startup.Parameters["database"]
	}
}

// noteRequest records the message that is about to be forwarded.
func (s *session) noteRequest(kind byte, size int) {
	p := s.proxy
	p.mu.Lock()
	recording := p.recording
	p.mu.Unlock()
	if !recording || kind != query && kind != parse && kind != bind {
		return
	}
	message, err := s.up.from.Peek(size)
	if err != nil {
		return
	}
	var (
		simple pgproto3.Query
		parsed pgproto3.Parse
		bound  pgproto3.Bind
	)
	switch body := message[5:]; {
	case kind == query && simple.Decode(body) == nil:
		s.record(simple.String, nil)
	case kind == parse && parsed.Decode(body) == nil:
		s.parsed = parsed.Query
	case kind == bind && bound.Decode(body) == nil:
		s.record(s.parsed, bound.Parameters)
	}
}

func (s *session) record(sql string, parameters [][]byte) {
	statement := Statement{Database: s.database, SQL: sql}
	for _, parameter := range parameters {
		statement.Args = append(statement.Args, string(parameter))
	}
	p := s.proxy
	p.mu.Lock()
	defer p.mu.Unlock()
	p.received = append(p.received, statement)
	if p.silenceAfter != "" && strings.Contains(sql, p.silenceAfter) {
		p.silenceAfter = ""
		s.silent.Store(true)
	}
}
