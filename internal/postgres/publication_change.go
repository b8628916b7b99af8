package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// PublicationChange is what a publication should be. An empty owner and nil lists are left as they are.
type PublicationChange struct {
	Database, Name, Owner string
	AllTables, ViaRoot    bool
	Publish               []string
	Tables                *[]WantedTable
	Schemas               *[]string
}

// WantedTable is a table to publish, as the user spelt it.
type WantedTable struct {
	Spelling string
	Columns  []string
	Where    string
	// KeepFilter leaves the columns and the filter of a table that is already published.
	KeepFilter bool
}

// CreatePublication makes a publication.
func (c *Client) CreatePublication(ctx context.Context, want PublicationChange) error {
	return c.write(ctx, want.Database, func(tx *transaction) error {
		if err := tx.join(ctx, "pg_database_owner"); err != nil {
			return err
		}
		create := "CREATE PUBLICATION " + identifier(want.Name)
		if want.AllTables {
			create += " FOR ALL TABLES"
		}
		tx.exec(create)
		return tx.alterPublication(ctx, Publication{Name: Truncate(want.Name)}, want)
	})
}

// UpdatePublication brings the publication called name to want. Subscribers see the whole change at one point in the
// stream, so no table is unpublished or unfiltered in between.
func (c *Client) UpdatePublication(ctx context.Context, name string, want PublicationChange) error {
	return c.write(ctx, want.Database, func(tx *transaction) error {
		have, err := fetchOne(ctx, tx, publications(tx.server.major), "publication", name)
		if err != nil {
			return err
		}
		return tx.alterPublication(ctx, have, want)
	})
}

func (tx *transaction) alterPublication(ctx context.Context, have Publication, want PublicationChange) error {
	if err := tx.join(ctx, "pg_database_owner", have.Owner, want.Owner); err != nil {
		return err
	}
	alter := "ALTER PUBLICATION " + identifier(have.Name)
	// The server checks filters against this flag, so it goes on before they come and off after they have gone.
	viaRoot := fmt.Sprintf("%s SET (publish_via_partition_root = %t)", alter, want.ViaRoot)
	if want.ViaRoot && !have.ViaRoot {
		if err := tx.server.require(13, "publish_via_partition_root_param"); err != nil {
			return err
		}
		tx.exec(viaRoot)
	}
	if want.Schemas != nil {
		tx.changeSchemas(alter+" DROP", have.Schemas, *want.Schemas)
	}
	if want.Tables != nil {
		if err := tx.changeMembers(ctx, alter, have.Members, *want.Tables); err != nil {
			return err
		}
	}
	if want.Schemas != nil && len(*want.Schemas) > 0 {
		if err := tx.server.require(15, "schemas"); err != nil {
			return err
		}
		tx.changeSchemas(alter+" ADD", *want.Schemas, have.Schemas)
	}
	if have.ViaRoot && !want.ViaRoot {
		tx.exec(viaRoot)
	}
	if len(want.Publish) > 0 && !slices.Equal(have.Publish, want.Publish) {
		tx.exec(alter + " SET (publish = " + literal(strings.Join(want.Publish, ", ")) + ")")
	}
	if cmp.Or(Truncate(want.Owner), have.Owner) != have.Owner {
		tx.exec(alter + " OWNER TO " + identifier(want.Owner))
	}
	if Truncate(want.Name) != have.Name {
		tx.rename(alter, want.Name)
	}
	return nil
}

func (tx *transaction) changeSchemas(action string, schemas, except []string) {
	for _, schema := range schemas {
		if !slices.Contains(except, schema) {
			tx.exec(action + " TABLES IN SCHEMA " + identifier(schema))
		}
	}
}

func (tx *transaction) changeMembers(ctx context.Context, alter string, have []Member, want []WantedTable) error {
	spellings := make([]string, len(want))
	for i, w := range want {
		spellings[i] = w.Spelling
	}
	tables, err := tx.resolveTables(ctx, spellings)
	if err != nil {
		return err
	}
	leaving, seen := map[Table]Member{}, map[Table]bool{}
	for _, m := range have {
		leaving[m.Table] = m
	}
	var added, owners []string
	for i, table := range tables {
		w := want[i]
		if seen[table] {
			return fmt.Errorf("table %q is listed twice, in different spellings", w.Spelling)
		}
		seen[table] = true
		if m, published := leaving[table]; published && (w.KeepFilter || m.Where == w.Where && m.HasColumns(w.Columns)) {
			delete(leaving, table)
			continue
		}
		if w.Where != "" || len(w.Columns) > 0 {
			if err := tx.server.require(15, "a table's where or columns"); err != nil {
				return err
			}
		}
		added, owners = append(added, w.sql(table)), append(owners, table.Owner)
	}
	if err := tx.join(ctx, owners...); err != nil {
		return err
	}
	for table := range leaving {
		tx.exec(alter + " DROP TABLE ONLY " + table.sql())
	}
	if len(added) > 0 {
		tx.queue(command(alter + " ADD TABLE " + strings.Join(added, ", ")).onUserPath())
	}
	return nil
}

// sql says ONLY, or the server would also publish the tables that inherit from it. Partitions follow regardless.
func (w WantedTable) sql(table Table) string {
	sql := "ONLY " + table.sql()
	if len(w.Columns) > 0 {
		sql += " (" + identifiers(w.Columns) + ")"
	}
	if w.Where != "" {
		sql += " WHERE " + expression(w.Where)
	}
	return sql
}
