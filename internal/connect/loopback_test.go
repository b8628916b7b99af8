package connect

import (
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// record collects what a test's servers see.
type record struct {
	mu    sync.Mutex
	items []string
}

func (r *record) add(item string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, item)
}

func (r *record) all() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.items)
}

// listen serves a free IPv4 loopback port until the test ends.
func listen(t *testing.T, handle func(net.Conn)) *net.TCPAddr {
	t.Helper()
	return serve(t, must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), handle)
}

func serve(t *testing.T, listener net.Listener, handle func(net.Conn)) *net.TCPAddr {
	t.Helper()
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = conn.Close() }()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

// relay joins client to address until either hangs up.
func relay(t *testing.T, client io.ReadWriter, address string) {
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// socksTo starts a SOCKS5 proxy that records the address asked for, but always
// connects to target.
func socksTo(t *testing.T, target string) (url string, asked *record) {
	t.Helper()
	asked = new(record)
	address := listen(t, func(conn net.Conn) {
		read := func(n byte) []byte {
			b := make([]byte, n)
			_, _ = io.ReadFull(conn, b)
			return b
		}
		read(read(2)[1])
		_, _ = conn.Write([]byte{5, 0})
		var host string
		if read(4)[3] == 3 {
			host = string(read(read(1)[0]))
		} else {
			host = net.IP(read(4)).String()
		}
		asked.add(net.JoinHostPort(host, strconv.Itoa(int(binary.BigEndian.Uint16(read(2))))))
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		relay(t, conn, target)
	})
	return "socks5://" + address.String(), asked
}

// tokenGate plays a managed server's login, which asks for the token in clear
// text. It records the tokens, and refuses the user "stranger" by quoting theirs.
func tokenGate(t *testing.T) (settings Settings, tokens *record) {
	t.Helper()
	tokens = new(record)
	config := &tls.Config{Certificates: []tls.Certificate{selfSigned("gate")}}
	address := listen(t, func(conn net.Conn) {
		_, _ = io.ReadFull(conn, make([]byte, 8))
		_, _ = conn.Write([]byte("S"))
		conn = tls.Server(conn, config)
		backend := pgproto3.NewBackend(conn, conn)
		startup, err := backend.ReceiveStartupMessage()
		if err != nil {
			return
		}
		user := startup.(*pgproto3.StartupMessage).Parameters["user"]
		backend.Send(&pgproto3.AuthenticationCleartextPassword{})
		_ = backend.Flush()
		token := must(backend.Receive()).(*pgproto3.PasswordMessage).Password
		tokens.add(token)
		if user == "stranger" {
			backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28000", Message: "token " + token + " is refused"})
		} else {
			backend.Send(&pgproto3.AuthenticationOk{})
			backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		}
		_ = backend.Flush()
		_, _ = backend.Receive()
	})
	return Settings{Host: "127.0.0.1", Port: address.Port, Username: "app", Password: "unused-password"}, tokens
}

// logIn opens and closes n connections.
func logIn(t *testing.T, d *Dialer, n int) {
	t.Helper()
	for range n {
		conn, err := d.Connect(t.Context(), "postgres")
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.Close(t.Context())
	}
}
