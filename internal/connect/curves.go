package connect

import (
	"crypto/tls"
	"errors"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
)

// offerUsualCurves saves a round trip in each TLS handshake. Go opens with an
// X25519 key whenever that curve is allowed, while PostgreSQL before 18 takes
// only P-256 by default and so asks for a second hello.
func offerUsualCurves(config *pgconn.Config) {
	attempts := tlsConfigs(config)
	if len(attempts) <= len(config.Fallbacks) {
		return // A refusal must not end in plain text where all curves would give TLS.
	}
	for _, c := range attempts {
		c.CurvePreferences = []tls.CurveID{tls.SecP256r1MLKEM768, tls.CurveP256, tls.CurveP384, tls.CurveP521}
	}
}

// refusedCurves reports whether err may come from a server that takes none of
// the usual curves.
func refusedCurves(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error" && alert.Err.Error() == "tls: handshake failure"
}
