package connect

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// failure is an error of one line that keeps its cause for errors.Is and errors.As.
type failure struct {
	message string
	cause   error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

func newFailure(cause error, message string) error {
	return &failure{message: strings.Join(strings.Fields(message), " "), cause: cause}
}

// explain turns a failed login into an error that says where the login went, what happened, and what to check.
func (s *server) explain(err error, database, password string) error {
	_, address := pgconn.NetworkAddress(s.config.Host, s.config.Port)
	if s.settings.Scheme == SchemeGCP || strings.Contains(s.keywords["host"], ",") {
		address = s.keywords["host"]
	}
	what, advice := s.diagnose(err, password)
	// A server or pooler may echo the password. The password is not masked if it is part of the user, database or address, since a mask
	// inside a known name would reveal the password.
	if password != "" && !strings.Contains(s.config.User+" "+database+" "+address, password) && len(password) >= shortestMasked {
		what = strings.ReplaceAll(what, password, "***")
	}
	message := fmt.Sprintf("cannot connect to database %q at %s as %q: %s", database, address, s.config.User, what)
	if advice != "" {
		message += "; " + advice
	}
	return newFailure(err, message)
}

// shortestMasked keeps a password such as "a" from being masked inside words,
// which would spoil the message and spell the password out.
const shortestMasked = 4

func (s *server) diagnose(err error, password string) (what, advice string) {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf("%s (SQLSTATE %s)", refusal.Message, refusal.Code), s.adviseOnRefusal(refusal, password)
	}
	if cloud, ok := errors.AsType[*cloudSQLError](err); ok {
		return cloud.Error(), "check host, the Google credentials and gcp_iam_impersonate_service_account"
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return mismatch.Error(), `set host to a name in the server's certificate, or use sslmode = "verify-ca" with scheme "postgres"`
	}
	what = lastAttempt(err)
	_, distrust, untrusted := strings.Cut(what, "x509: ")
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted", ""
	case errors.Is(err, context.DeadlineExceeded):
		return "no answer in time", "check host, port, firewalls and connect_timeout"
	case untrusted:
		return "x509: " + distrust, "check that sslrootcert holds the authority that signed the server's certificate"
	case strings.Contains(what, "server refused TLS"):
		return fmt.Sprintf("the server does not offer TLS, which sslmode %q needs", s.keywords["sslmode"]),
			`check port, then turn TLS on there or set sslmode = "disable"`
	case notTLS, network != nil && network.Op == "remote error":
		return what, "check sslmode and clientcert"
	case network != nil && strings.HasPrefix(network.Op, "socks"):
		return what, "check ALL_PROXY, host and port"
	default:
		return what, "check host and port, and that the server is running"
	}
}

// adviseOnRefusal also reads the message, because PgBouncer gives all its
// refusals one code.
func (s *server) adviseOnRefusal(refusal *pgconn.PgError, password string) string {
	says := func(phrase string) bool { return strings.Contains(refusal.Message, phrase) }
	switch {
	case says("certificate"):
		return "check clientcert and username"
	case says("pg_hba.conf"), says("SSL required"):
		return "check sslmode, username and the server's pg_hba.conf"
	case refusal.Code == "53300":
		return "lower max_connections, or free connections on the server"
	case refusal.Code == "3D000", says("no such database"):
		return "check database"
	case !isAuthenticationFailure(refusal):
		return ""
	case s.settings.AWS != nil:
		return "check username, and that the identity behind aws_rds_iam_auth is current and may connect as it"
	case s.settings.Azure != nil:
		return "check username, and that the identity behind azure_identity_auth may connect as it"
	case password == "":
		return "check username, and set password (or PGPASSWORD), which is empty"
	default:
		return "check username and password"
	}
}

// lastAttempt returns the cause of the last address that pgx tried, without
// the address, which pgx puts before it as "address (host): ".
func lastAttempt(err error) string {
	text := errors.Unwrap(err).Error()
	text = text[strings.LastIndexByte(text, '\n')+1:]
	if _, cause, ok := strings.Cut(text, "): "); ok {
		return strings.TrimPrefix(cause, "dial error: ")
	}
	return text
}
