package postgres

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
)

// ErrLeftBehind means that a build failed and what it left could not be dropped.
var ErrLeftBehind = errors.New("the unfinished index is still there")

// indexTarget is a table to index.
type indexTarget struct {
	Table
	SchemaOwner string
	Partitioned bool
}

const indexTargets = `
	SELECT ` + tableColumns + `, pg_get_userbyid(n.nspowner) AS schemaowner, c.relkind = 'p' AS partitioned
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace`

// CreateIndex builds an index, and reports whether that took the place of an invalid one. If it fails, nothing is left
// unless the error is ErrLeftBehind.
func (c *Client) CreateIndex(ctx context.Context, x Index, concurrently bool) (superseded bool, err error) {
	c.cache.retire()
	err = c.onTable(ctx, x, func(table indexTarget) error {
		have, err := c.ReadIndex(ctx, x.Database, x.Schema, x.Name)
		switch {
		case err == nil && (have.Status != IndexInvalid || have.Table != table.Name):
			return exists("index", x.Name)
		case err != nil && !errors.Is(err, ErrNotFound):
			return err
		}
		superseded = err == nil
		err = c.build(ctx, x, table, concurrently)
		if err == nil || IsDuplicate(err) {
			return err
		}
		return c.discardAfter(ctx, x, err)
	})
	return superseded, err
}

// onTable runs work with the rights to a table and one at a time: two concurrent builds on one table deadlock.
func (c *Client) onTable(ctx context.Context, x Index, work func(indexTarget) error) error {
	found, err := read[indexTarget](ctx, c, x.Database, query(indexTargets+" WHERE n.nspname = $1 AND c.relname = $2", x.Schema, x.Table))
	table, err := first(found, err, "table", x.Table)
	if err != nil {
		return err
	}
	done, err := c.turns.take(ctx, x.Database+table.sql())
	if err != nil {
		return err
	}
	defer done()
	return c.withRights(ctx, []string{table.Owner, table.SchemaOwner}, func() error { return work(table) })
}

func (c *Client) build(ctx context.Context, x Index, table indexTarget, concurrently bool) error {
	if concurrently && table.Partitioned {
		return c.buildByPartition(ctx, x, table)
	}
	create := x.createSQL(map[bool]string{true: "CONCURRENTLY "}[concurrently], table.sql())
	return retry(ctx, func() error {
		// An invalid index of this name is a build that was cut short, by this run or a killed one.
		if left, err := c.ReadIndex(ctx, x.Database, x.Schema, x.Name); err == nil && left.Status == IndexInvalid {
			if err := c.dropIndex(ctx, left, concurrently); err != nil {
				return err
			}
		}
		err := c.createAlone(ctx, x.Database, "index", x.Name, command(create), indexWhere(x, "i.indisvalid"))
		if IsDuplicate(err) {
			if left, _ := c.ReadIndex(ctx, x.Database, x.Schema, x.Name); left.Status == IndexInvalid {
				return fmt.Errorf("%w: the build was cut short", errRaced)
			}
		}
		return err
	})
}

// buildByPartition does what the server cannot do concurrently in one command. The parent becomes valid with its last partition.
func (c *Client) buildByPartition(ctx context.Context, x Index, table indexTarget) error {
	err := c.write(ctx, x.Database, func(tx *transaction) error {
		tx.queue(command(x.createSQL("", "ONLY "+table.sql())).onUserPath())
		return nil
	})
	if err != nil {
		return err
	}
	partitions, err := read[indexTarget](ctx, c, x.Database, query(indexTargets+`
		JOIN pg_inherits h ON h.inhrelid = c.oid WHERE h.inhparent = $1::text::regclass AND c.relkind <> 'f' ORDER BY c.oid`, table.sql()))
	if err != nil {
		return err
	}
	for _, partition := range partitions {
		part := x
		// The name starts with what keeps it unique, in case the end is cut off.
		part.Schema, part.Table = partition.Schema, partition.Name
		part.Name = Truncate(fmt.Sprintf("i%08x_%s", crc32.ChecksumIEEE([]byte(x.Name+partition.Name)), partition.Name))
		err := c.build(ctx, part, partition, true)
		if err == nil {
			err = c.exec(ctx, x.Database, "ALTER INDEX "+x.sql()+" ATTACH PARTITION "+part.sql())
		}
		if err != nil {
			return c.discardAfter(ctx, part, fmt.Errorf("partition %q: %s", partition.Name, err.Error()))
		}
	}
	return nil
}

func (c *Client) discardAfter(ctx context.Context, x Index, failure error) error {
	ctx, cancel := detach(ctx)
	defer cancel()
	left, err := c.ReadIndex(ctx, x.Database, x.Schema, x.Name)
	if err == nil {
		err = c.dropIndex(ctx, left, true)
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return errors.Join(failure, ErrLeftBehind)
	}
	return failure
}

// UpdateIndex renames the index called name, and changes its storage parameters.
func (c *Client) UpdateIndex(ctx context.Context, name string, want Index) error {
	c.cache.retire()
	have, err := c.ReadIndex(ctx, want.Database, want.Schema, name)
	if err != nil {
		return err
	}
	return c.write(ctx, want.Database, func(tx *transaction) error {
		if err := tx.joinWithSchema(ctx, have.Schema, have.Owner); err != nil {
			return err
		}
		alter := "ALTER INDEX " + have.sql()
		for _, parameter := range have.Parameters.names() {
			if _, kept := want.Parameters.Setting(parameter); !kept {
				tx.exec(alter + " RESET (" + identifier(parameter) + ")")
			}
		}
		for _, parameter := range want.Parameters.names() {
			if value, _ := have.Parameters.Setting(parameter); !SameParameter(value, want.Parameters[parameter]) {
				tx.exec(alter + " SET (" + want.parameterSQL(parameter) + ")")
			}
		}
		if Truncate(want.Name) != have.Name {
			tx.rename(alter, want.Name)
		}
		return nil
	})
}

// DropIndex removes an index. That of a partitioned table cannot be dropped concurrently.
func (c *Client) DropIndex(ctx context.Context, like Index, concurrently bool) error {
	c.cache.retire()
	have, err := c.ReadIndex(ctx, like.Database, like.Schema, like.Name)
	if err != nil {
		return err
	}
	return c.onTable(ctx, have, func(indexTarget) error { return c.dropIndex(ctx, have, concurrently) })
}

func (c *Client) dropIndex(ctx context.Context, x Index, concurrently bool) error {
	drop := "DROP INDEX "
	if concurrently && !x.Partitioned {
		drop += "CONCURRENTLY "
	}
	return c.dropAlone(ctx, x.Database, command(drop+x.sql()), indexWhere(x, "true"))
}

func indexWhere(x Index, condition string) statement {
	return command(`SELECT FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 AND `+condition, x.Schema, x.Name)
}
