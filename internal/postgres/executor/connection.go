package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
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
	// borrows is as in [statement.Statement].
	borrows string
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

// sendEach runs commands one by one, whatever becomes of the earlier ones, and returns the error of each. They leave
// together, so that a pooler keeps them on one session. started gets that session's process.
func (c *connection) sendEach(ctx context.Context, commands []statement.Statement, started func(pid string)) []error {
	pipeline := c.StartPipeline(ctx)
	for _, command := range slices.Concat([]statement.Statement{statement.New("SELECT pg_catalog.pg_backend_pid()")}, commands) {
		pipeline.SendQueryParams(command.SQL, nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	failures, broken, synced := make([]error, len(commands)+1), pipeline.Flush(), 0
	for broken == nil && synced < len(failures) {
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
		if _, refused := errors.AsType[*pgconn.PgError](err); refused && !c.IsClosed() {
			failures[synced] = cmp.Or(failures[synced], err)
		} else {
			broken = err
		}
	}
	broken = c.markLost(cmp.Or(broken, pipeline.Close()))
	for i := synced; i < len(failures); i++ {
		failures[i] = broken
	}
	if ctx.Err() != nil || broken != nil || failures[len(commands)] != nil {
		_ = c.Close(ctx) // A reset may have been lost, so the session must not be used again.
	}
	return failures[1:]
}

func (c *connection) markLost(err error) error {
	if err != nil && c.IsClosed() {
		return fmt.Errorf("%w: %w", errConnectionLost, err)
	}
	return err
}
