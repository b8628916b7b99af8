package executor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Connection strings and user mapping options must reach the server in clear, inside DDL.

// muteServerLog turns off, as far as the admin may, whatever records statements and their errors. scope is LOCAL or
// SESSION. Supabase lets its admin change these by SET, and not by set_config.
func muteServerLog(scope string) string {
	return `DO $$
		DECLARE quiet pg_catalog.text;
		BEGIN
			FOREACH quiet IN ARRAY ARRAY['log_statement = none', 'log_min_error_statement = panic', 'log_min_messages = fatal',
				'log_min_duration_statement = -1', 'log_min_duration_sample = -1', 'log_parameter_max_length = 0',
				'log_transaction_sample_rate = 0', 'pg_stat_statements.track_utility = off']
			LOOP
				BEGIN
					EXECUTE pg_catalog.concat('SET ` + scope + ` ', quiet);
				EXCEPTION WHEN insufficient_privilege OR undefined_object THEN
				END;
			END LOOP;
		END $$`
}

// stillRecording lists the settings under which unloggedCommands would leave their secret on the server.
const stillRecording = `
	SELECT concat(name, ' = ', setting) FROM pg_settings
	WHERE current_setting('log_parameter_max_length', true) IS DISTINCT FROM '0' AND CASE name WHEN 'log_statement' THEN setting = 'all'
			WHEN 'log_min_duration_statement' THEN setting::int BETWEEN 0 AND 99 WHEN 'log_min_duration_sample' THEN setting::int BETWEEN 0 AND 99
			WHEN 'log_transaction_sample_rate' THEN setting::real > 0 END
		OR name = 'pg_stat_statements.track' AND setting = 'all' AND current_setting('pg_stat_statements.track_utility', true) = 'on'
		OR name = 'pgaudit.log_parameter' AND setting = 'on' AND current_setting('pgaudit.log', true) ~* 'all|read|function'`

// checkUnlogged takes a round trip of its own, because the secret must not leave before the answer has come.
func (tx *transaction) checkUnlogged(ctx context.Context) error {
	tx.queued = append(tx.queued, command{sql: muteServerLog("LOCAL")})
	rows, err := tx.start(ctx, statement.Select(stillRecording))()
	if len(rows) == 0 {
		return err
	}
	return fmt.Errorf("the server needs the password itself, and would record it under %s, which the admin may not turn off; "+
		`change that for the admin, or set password_hashing = "client" in the provider block if the server takes a verifier`, strings.Join(Texts(rows), ", "))
}

// verifierRefusal matches what Neon and credcheck say. Neither has a code of its own for that.
var verifierRefusal = regexp.MustCompile(`(?i)(plain|clear)[ -]?text|unencrypted|hashed|encrypted password`)

// noteVerifierRefusal records that the server has refused a password verifier, if err shows that. Later attempts then send no verifier.
func (e *Executor) noteVerifierRefusal(statements []statement.Statement, err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if !refused || e.options.Hashing == statement.HashOnClient || !verifierRefusal.MatchString(refusal.Message+refusal.Detail) ||
		!slices.ContainsFunc(statements, func(s statement.Statement) bool { return s.Password != nil && !s.Unlogged }) {
		return err
	}
	e.refusesVerifiers.Store(true)
	return fmt.Errorf("%w: %w", errOtherWay, err)
}

// unloggedCommands run DDL that holds a secret. The DDL travels as a parameter and runs inside a block that hides it from
// error contexts, so it stays out of a log of DDL and errors even if the admin cannot mute that log.
func unloggedCommands(sql string) []command {
	return []command{
		{sql: muteServerLog("LOCAL")},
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
	for _, kind := range []error{pgerror.ErrUnconfirmed, errLostTwice, errConnectionLost, errOtherWay} {
		if errors.Is(err, kind) {
			return fmt.Errorf("%w: %w", kind, &clean)
		}
	}
	return &clean
}
