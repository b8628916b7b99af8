package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planPublication creates the publication if have is nil. candidates has every table that a wanted spelling may mean.
func planPublication(have *Publication, want PublicationChange, candidates []Table, server statement.Server) (statement.Plan, error) {
	if err := checkPublicationFeatures(want, server); err != nil {
		return statement.Plan{}, err
	}
	var statements []statement.Statement
	if have == nil {
		create := "CREATE PUBLICATION " + sqltext.Identifier(want.Name)
		if want.AllTables {
			create += " FOR ALL TABLES"
		}
		have = &Publication{Name: want.Name, Publish: PublishedOperations()}
		statements = append(statements, statement.New(create, statement.DatabaseOwner))
	}
	alter, rights := "ALTER PUBLICATION "+sqltext.Identifier(have.Name), []string{statement.DatabaseOwner, have.Owner, want.Owner}
	add := func(clause string, tableOwners ...string) {
		statements = append(statements, statement.New(alter+clause, slices.Concat(rights, tableOwners)...))
	}
	wantedSchemas := *cmp.Or(want.Schemas, &have.Schemas)
	changeSchemas := func(verb string, schemas, except []string) {
		for _, schema := range slices.Sorted(slices.Values(schemas)) {
			if !slices.Contains(except, schema) {
				add(" " + verb + " TABLES IN SCHEMA " + sqltext.Identifier(schema))
			}
		}
	}
	// The server checks filters against publish_via_partition_root, so the option is turned on before filters are added, and off after
	// they are dropped.
	if want.ViaRoot && !have.ViaRoot {
		add(" SET (publish_via_partition_root = true)")
	}
	changeSchemas("DROP", have.Schemas, wantedSchemas)
	if want.Tables != nil {
		members, err := planMembers(have.Members, *want.Tables, candidates)
		if err != nil {
			return statement.Plan{}, err
		}
		for _, table := range members.leaving {
			add(" DROP TABLE ONLY "+table.sql(), table.Owner) // Naming it takes USAGE on its schema.
		}
		if len(members.added) > 0 {
			add(" ADD TABLE "+strings.Join(members.added, ", "), members.owners...)
		}
	}
	changeSchemas("ADD", wantedSchemas, have.Schemas)
	if have.ViaRoot && !want.ViaRoot {
		add(" SET (publish_via_partition_root = false)")
	}
	if len(want.Publish) > 0 && !slices.Equal(have.Publish, want.Publish) {
		add(" SET (publish = " + sqltext.Literal(strings.Join(want.Publish, ", ")) + ")")
	}
	statements = append(statements, planOwnerAndName(alter, publicationObject(want.Database, have.Name), have.Owner, want.Owner, want.Name, rights...)...)
	return statement.InTransaction(want.Database, statements...), nil
}

// succeeding copies the operations and filters that c does not set from old, so that the new publication publishes no more than old did.
func (c PublicationChange) succeeding(old Publication, candidates []Table) PublicationChange {
	if len(c.Publish) == 0 {
		c.Publish = old.Publish
	}
	if c.Tables == nil {
		return c
	}
	wanted, tables, published := slices.Clone(*c.Tables), indexTables(candidates, func(t Table) Table { return t }), map[string]Member{}
	for _, m := range old.Members {
		published[m.sql()] = m
	}
	for i, w := range wanted {
		if matches := tables.matching(w.Spelling); w.KeepFilter && len(matches) == 1 {
			m := published[matches[0].sql()]
			wanted[i].Columns, wanted[i].Where = m.Columns, m.Where
		}
	}
	c.Tables = &wanted
	return c
}

// PublishedOperations lists what a publication can publish, in the server's order. A new publication publishes all.
func PublishedOperations() []string { return []string{"insert", "update", "delete", "truncate"} }

func checkPublicationFeatures(want PublicationChange, server statement.Server) error {
	switch {
	case want.ViaRoot && !server.AtLeast(13):
		return server.Require(13, "publish_via_partition_root_param")
	case want.Tables != nil && slices.ContainsFunc(*want.Tables, func(w WantedTable) bool { return w.Where != "" || len(w.Columns) > 0 }):
		return server.Require(15, "a table's where or columns")
	case want.Schemas != nil && len(*want.Schemas) > 0:
		return server.Require(15, "schemas")
	}
	return nil
}

// memberChanges is the tables to unpublish, and those to publish as SQL, with their owners. A table whose filter changes is in both.
type memberChanges struct {
	leaving       []Table
	added, owners []string
}

func planMembers(have []Member, want []WantedTable, candidates []Table) (changes memberChanges, _ error) {
	tables, published := indexTables(candidates, func(t Table) Table { return t }), map[Table]Member{}
	for _, m := range have {
		published[m.Table] = m
	}
	staying := map[Table]bool{} // It has an entry for each wanted table.
	for _, w := range want {
		matches := tables.matching(w.Spelling)
		if len(matches) == 0 {
			return changes, pgerror.NotFound("table", w.Spelling)
		} else if len(matches) > 1 {
			return changes, fmt.Errorf("table %q is ambiguous; write %s or %s", w.Spelling, matches[0].sql(), matches[1].sql())
		}
		table := matches[0]
		if _, seen := staying[table]; seen {
			return changes, fmt.Errorf("table %q is listed twice, in different spellings", w.Spelling)
		}
		m, isPublished := published[table]
		if staying[table] = isPublished && (w.KeepFilter || m.Where == w.Where && !m.Locked && m.HasColumns(w.Columns)); !staying[table] {
			changes.added, changes.owners = append(changes.added, w.sql(table)), append(changes.owners, table.Owner)
		}
	}
	for _, m := range have {
		if !staying[m.Table] {
			changes.leaving = append(changes.leaving, m.Table)
		}
	}
	return changes, nil
}

// sql says ONLY, because inheritance children are listed on their own. Partitions follow regardless.
func (w WantedTable) sql(table Table) string {
	sql := "ONLY " + table.sql()
	if len(w.Columns) > 0 {
		sql += " (" + sqltext.Identifiers(w.Columns) + ")"
	}
	if w.Where != "" {
		sql += " WHERE " + sqltext.Expression(w.Where)
	}
	return sql
}

func planPublicationDrop(have Publication, cascade bool) statement.Plan {
	return statement.InTransaction(have.Database, statement.New("DROP PUBLICATION "+sqltext.Identifier(have.Name)+sqltext.Cascade(cascade), have.Owner))
}
