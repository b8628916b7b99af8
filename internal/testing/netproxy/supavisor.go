package netproxy

import (
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
)

// ImitateSupavisor gives later connections the habits of Supabase's pooler: process IDs that count up from 1, few start-up
// parameters, and an internal error for a login beyond maxClients.
func (p *Proxy) ImitateSupavisor(maxClients int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.maxClients = maxClients
}

// admit counts a login. It returns false after refusing it.
func (s *session) admit(size int) bool {
	p := s.proxy
	p.mu.Lock()
	p.counts.Logins++
	full := p.maxClients > 0 && p.clients >= p.maxClients
	if full {
		p.counts.Refusals++
	} else if p.maxClients > 0 {
		p.clients, s.processID = p.clients+1, uint32(p.counts.Logins) //nolint:gosec // A test makes few logins.
	}
	p.mu.Unlock()
	if full {
		_, _ = s.up.from.Discard(size)
		_ = s.down.send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "XX000", Message: "Max client connections reached"}) && s.down.to.Flush() == nil
	}
	return !full
}

func (s *session) leave() {
	if s.processID != 0 {
		s.proxy.mu.Lock()
		defer s.proxy.mu.Unlock()
		s.proxy.clients--
	}
}

// forwardLoginReply passes on one message of the reply to a login, as the pooler would have it.
func (s *session) forwardLoginReply(kind byte, size int) bool {
	if s.processID == 0 || kind != parameterStatus && kind != backendKeyData {
		return s.down.forward(size)
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(s.down.from, message); err != nil {
		return false
	}
	if kind == backendKeyData {
		return s.down.send(&pgproto3.BackendKeyData{ProcessID: s.processID, SecretKey: message[9:]})
	}
	var parameter pgproto3.ParameterStatus
	if parameter.Decode(message[5:]) != nil {
		return false
	}
	return parameter.Name != "client_encoding" && parameter.Name != "standard_conforming_strings" || s.down.send(&parameter)
}

func (s stream) send(message pgproto3.BackendMessage) bool {
	encoded, err := message.Encode(nil)
	if err == nil {
		_, err = s.to.Write(encoded)
	}
	return err == nil
}
