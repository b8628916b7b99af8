package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Connection strings and user mapping options must reach the server in clear, inside DDL.

// muteLog turns off, as far as the admin may, whatever records statements and their errors.
func muteLog(forTransaction bool) string {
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

// execSecret queues DDL that holds a secret. It travels as a parameter and runs inside a block that hides it from error
// contexts, so it stays out of a log of DDL and errors even if the admin cannot mute that.
func (tx *transaction) execSecret(sql string) {
	tx.exec(muteLog(true))
	tx.exec(`SELECT length(set_config('terraform.statement', $1, true))`, sql)
	tx.exec(`DO $$
		DECLARE hint text;
		BEGIN
			EXECUTE current_setting('terraform.statement');
		EXCEPTION WHEN OTHERS OR query_canceled THEN
			GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
			RAISE USING MESSAGE = SQLERRM, ERRCODE = SQLSTATE, HINT = hint;
		END $$`)
}

// sendMuted runs a command that no transaction or block can hold. The three parts leave together, so that a pooler
// keeps them on one session.
func (c *connection) sendMuted(ctx context.Context, sql string) error {
	pipeline := c.StartPipeline(ctx)
	parts := []string{muteLog(false), sql, "RESET ALL"}
	for _, part := range parts {
		pipeline.SendQueryParams(part, nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	failure := pipeline.Flush()
	for synced := 0; synced < len(parts) && !c.IsClosed(); {
		result, err := pipeline.GetResults()
		switch result := result.(type) {
		case *pgconn.ResultReader:
			_, err = result.Close()
		case *pgconn.PipelineSync:
			synced++
		}
		if failure == nil {
			failure = err
		}
		if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
			break
		}
	}
	if err := pipeline.Close(); failure == nil {
		return err
	}
	return failure
}

// redact takes secrets out of the server's error, which may quote them.
func redact(err error, secrets ...string) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	clean := *refusal
	clean.Where, clean.InternalQuery = "", ""
	for _, secret := range secrets {
		for _, text := range []*string{&clean.Message, &clean.Detail, &clean.Hint} {
			if secret != "" {
				*text = strings.ReplaceAll(*text, secret, "(hidden)")
			}
		}
	}
	if errors.Is(err, ErrUnconfirmed) {
		return fmt.Errorf("%w: %w", ErrUnconfirmed, &clean)
	}
	return &clean
}
