package executor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Connection strings and user mapping options must reach the server in clear, inside DDL.

// muteServerLog turns off, as far as the admin may, whatever records statements and their errors.
func muteServerLog(forTransaction bool) string {
	return fmt.Sprintf(`DO $$
		DECLARE quiet record;
		BEGIN
			FOR quiet IN SELECT * FROM (VALUES ('log_statement', 'none'), ('log_min_error_statement', 'panic'),
				('log_min_messages', 'fatal'), ('log_min_duration_statement', '-1'), ('log_min_duration_sample', '-1'),
				('log_parameter_max_length', '0'), ('log_transaction_sample_rate', '0'), ('pg_stat_statements.track_utility', 'off')) v (name, value)
			LOOP
				BEGIN
					PERFORM pg_catalog.set_config(quiet.name, quiet.value, %t);
				EXCEPTION WHEN insufficient_privilege OR undefined_object THEN
				END;
			END LOOP;
		END $$`, forTransaction)
}

// unloggedCommands run DDL that holds a secret. The DDL travels as a parameter and runs inside a block that hides it from
// error contexts, so it stays out of a log of DDL and errors even if the admin cannot mute that log.
func unloggedCommands(sql string) []command {
	return []command{
		{sql: muteServerLog(true)},
		{sql: `SELECT pg_catalog.length(pg_catalog.set_config('terraform.statement', $1, true))`, args: []string{sql}},
		{sql: `DO $$
			DECLARE hint pg_catalog.text;
			BEGIN
				EXECUTE pg_catalog.current_setting('terraform.statement');
			EXCEPTION WHEN OTHERS OR query_canceled THEN
				GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
				RAISE USING MESSAGE = SQLERRM, ERRCODE = SQLSTATE, HINT = hint;
			END $$`},
	}
}

// redact takes secrets out of the server's error, which may quote them.
func redact(err error, secrets []string) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || len(secrets) == 0 {
		return err
	}
	clean := *refusal
	clean.Where, clean.InternalQuery = "", ""
	for _, secret := range secrets {
		for _, text := range []*string{&clean.Message, &clean.Detail, &clean.Hint} {
			if secret != "" {
				*text = strings.ReplaceAll(*text, secret, sqltext.Hidden)
			}
		}
	}
	for _, kind := range []error{pgerror.ErrUnconfirmed, errConnectionLost} {
		if errors.Is(err, kind) {
			return fmt.Errorf("%w: %w", kind, &clean)
		}
	}
	return &clean
}
