package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/conninfo"
)

// ToPublisher logs in with a subscription's conninfo. The provider's own password, password file and client certificate are
// never offered, because whoever can alter the subscription chooses the host. An error quotes nothing of the string.
func ToPublisher(ctx context.Context, connInfo string) (*pgconn.PgConn, error) {
	given, err := conninfo.Parse(connInfo)
	if err != nil {
		return nil, err
	}
	if given.Host() == "" {
		return nil, errors.New("conninfo names no host")
	}
	k := keywords{
		"host": cmp.Or(given["host"], given.Host()), "port": given.Port(), "user": given.User(), "dbname": given.Database(),
		"sslmode": cmp.Or(given["sslmode"], "prefer"), "sslrootcert": given["sslrootcert"], "sslcert": "", "sslkey": "",
		"sslnegotiation": cmp.Or(given["sslnegotiation"], "postgres"), "channel_binding": cmp.Or(given["channel_binding"], "prefer"),
		"target_session_attrs": cmp.Or(given["target_session_attrs"], "any"), "require_auth": given["require_auth"],
	}
	config, err := parseWithTLS(k)
	if err != nil {
		return nil, errors.New("conninfo has a setting, or names a certificate, that cannot be used on this machine")
	}
	config.Password, config.RuntimeParams = given["password"], map[string]string{"application_name": "Terraform provider"}
	if given["options"] != "" {
		config.RuntimeParams["options"] = given["options"]
	}
	setSessionDefaults(config)
	if err := setRoute(config, given["hostaddr"]); err != nil {
		return nil, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return conn, nil
	case refused && strings.HasPrefix(refusal.Code, "28"):
		return nil, errors.New("it refuses that login from this machine")
	case refused:
		return nil, fmt.Errorf("it refuses the connection with SQLSTATE %s", refusal.Code)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it does not answer: %w", ctx.Err())
	}
	return nil, errors.New("the connection fails")
}
