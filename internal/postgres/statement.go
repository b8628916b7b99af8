package postgres

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// statement is one SQL command with text parameters. It is never prepared by name, so it passes through a pooler.
type statement struct {
	sql  string
	args []string
	// userPath runs it under the admin's own search_path, for SQL in which users name types and tables.
	userPath bool
	// secret asks writeAlone to keep it out of the server's log.
	secret bool
}

// rows holds each row's columns as text.
type rows [][][]byte

// Everything else runs with only pg_catalog on the path, so that no user's function can stand in for a built-in one.
// The settings last for the transaction.
const (
	setCatalogSettings = `SELECT pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true),
		pg_catalog.set_config('jit', 'off', true), pg_catalog.set_config('DateStyle', 'ISO', true)`
	setUserPath = `SELECT pg_catalog.set_config('search_path', NULL, true)`
)

func command(sql string, args ...string) statement { return statement{sql: sql, args: args} }

// query makes a SELECT return each row as JSON, for decode.
func query(sql string, args ...string) statement {
	return command("SELECT pg_catalog.to_json(result) FROM ("+sql+") result", args...)
}

func (s statement) onUserPath() statement {
	s.userPath = true
	return s
}

// decode fills each struct's fields from the columns of the same name, in any case.
func decode[T any](result rows) ([]T, error) {
	values := make([]T, len(result))
	for i, row := range result {
		if err := json.Unmarshal(row[0], &values[i]); err != nil {
			return nil, fmt.Errorf("reading the server's answer: %w", err)
		}
	}
	return values, nil
}

// send runs statements in one round trip, and in one transaction unless they say otherwise. On an error it also returns
// the results of the statements before the one that failed.
func (c *connection) send(ctx context.Context, statements ...statement) ([]rows, error) {
	var (
		batch  pgconn.Batch
		wanted []bool
	)
	add := func(s statement, want bool) {
		args := make([][]byte, len(s.args))
		for i, arg := range s.args {
			args[i] = []byte(arg)
		}
		batch.ExecParams(s.sql, args, nil, nil, nil)
		wanted = append(wanted, want)
	}
	for _, s := range statements {
		if s.userPath {
			add(command(setUserPath), false)
		}
		add(s, true)
		if s.userPath {
			add(command(setCatalogSettings), false)
		}
	}

	reader := c.ExecBatch(ctx, &batch)
	results := make([]rows, 0, len(statements))
	for i := 0; reader.NextResult(); i++ {
		result := reader.ResultReader().Read()
		if result.Err != nil {
			break
		}
		if wanted[i] {
			results = append(results, result.Rows)
		}
	}
	return results, reader.Close()
}
