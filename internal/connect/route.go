package connect

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/net/proxy"
)

// setRoute sends TCP connections to libpq's hostaddr, if that is set, and
// through the SOCKS5 proxy of ALL_PROXY, if there is one.
func setRoute(config *pgconn.Config, hostaddr string) error {
	socks, err := socksProxy()
	if err != nil {
		return err
	}
	if socks != nil || hostaddr != "" {
		// The proxy resolves host names, because a private name often does not resolve on this machine.
		config.LookupFunc = func(_ context.Context, host string) ([]string, error) {
			return []string{cmp.Or(hostaddr, host)}, nil
		}
	}
	if socks == nil {
		return nil
	}
	direct := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if network == "unix" {
			return direct(ctx, network, address)
		}
		conn, err := socks.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return proxiedConn{Conn: conn, target: tcpAddress(address)}, nil
	}
	return nil
}

// socksProxy returns nil unless ALL_PROXY names a SOCKS5 proxy; any other kind
// is there for HTTP clients. proxy.FromEnvironment would go around a proxy
// whose URL has a typo.
func socksProxy() (*proxy.PerHost, error) {
	address := strings.TrimSpace(cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy")))
	if !strings.HasPrefix(strings.ToLower(address), "socks5") {
		return nil, nil
	}
	// The URL may hold a password, so neither it nor the parser's error is quoted.
	invalid := errors.New("ALL_PROXY must have the form socks5://[user:password@]host:port")
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, invalid
	}
	socks, err := proxy.FromURL(u, proxy.Direct)
	if err != nil {
		return nil, invalid
	}
	exceptions := cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))
	if exceptions == "*" {
		return nil, nil
	}
	perHost := proxy.NewPerHost(socks, proxy.Direct)
	perHost.AddFromString(exceptions)
	return perHost, nil
}

// proxiedConn reports the server as its peer, not the proxy, because pgx sends
// cancel requests to the peer.
type proxiedConn struct {
	net.Conn
	target tcpAddress
}

func (c proxiedConn) RemoteAddr() net.Addr { return c.target }

// tcpAddress is a host and port that only the proxy may be able to resolve.
type tcpAddress string

func (tcpAddress) Network() string  { return "tcp" }
func (a tcpAddress) String() string { return string(a) }
