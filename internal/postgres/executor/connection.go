package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

var errConnectionLost = errors.New("the connection to the server was lost")

type connection struct {
	*pgconn.PgConn
	database string
}

// Rows holds each row's columns as text.
type Rows = [][][]byte

// Texts returns the first column of each row.
func Texts(r Rows) []string {
	texts := make([]string, len(r))
	for i, row := range r {
		texts[i] = string(row[0])
	}
	return texts
}

// command is one SQL command on the wire.
type command struct {
	sql  string
	args []string
	// rows receives the result, if the caller wants it.
	rows *Rows
}

// send runs commands in one round trip, and in one transaction unless they say otherwise. It returns how many completed.
func (c *connection) send(ctx context.Context, commands ...command) (completed int, err error) {
	var batch pgconn.Batch
	for _, command := range commands {
		args := make([][]byte, len(command.args))
		for i, arg := range command.args {
			args[i] = []byte(arg)
		}
		batch.ExecParams(command.sql, args, nil, nil, nil)
	}
	reader := c.ExecBatch(ctx, &batch)
	for ; reader.NextResult(); completed++ {
		result := reader.ResultReader().Read()
		if result.Err != nil {
			break
		}
		if rows := commands[completed].rows; rows != nil {
			*rows = result.Rows
		}
	}
	return completed, c.markLost(reader.Close())
}

// sessionSetting is the commands that change a setting of the session, and change it back.
type sessionSetting struct{ set, reset string }

// sendWithSettings runs a command that no transaction can hold, under settings of the session. The settings, the command
// and the reset leave together, so that a pooler keeps them on one session. started gets that session's process.
func (c *connection) sendWithSettings(ctx context.Context, sql string, settings []sessionSetting, started func(pid string)) error {
	parts := []string{sql}
	for _, setting := range settings {
		parts = slices.Concat([]string{setting.set}, parts, []string{setting.reset})
	}
	parts = slices.Insert(parts, 0, "SELECT pg_catalog.pg_backend_pid()")
	pipeline := c.StartPipeline(ctx)
	for _, part := range parts {
		pipeline.SendQueryParams(part, nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	failure := pipeline.Flush()
	for synced := 0; synced < len(parts) && !c.IsClosed(); {
		result, err := pipeline.GetResults()
		switch result := result.(type) {
		case *pgconn.ResultReader:
			read := result.Read()
			if err = read.Err; synced == 0 && err == nil {
				started(string(read.Rows[0][0]))
			}
		case *pgconn.PipelineSync:
			synced++
		}
		failure = cmp.Or(failure, err)
		if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
			break
		}
	}
	failure = c.markLost(cmp.Or(failure, pipeline.Close()))
	if ctx.Err() != nil {
		_ = c.Close(ctx) // The cancellation may have hit the reset, so the session must not be used again.
	}
	return failure
}

func (c *connection) markLost(err error) error {
	if err != nil && c.IsClosed() {
		return fmt.Errorf("%w: %w", errConnectionLost, err)
	}
	return err
}
