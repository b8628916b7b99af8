package postgres

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// As in ALTER PUBLICATION … ADD TABLE, adding a table also adds its current inheritance children, and removing the table removes them.

// inheritanceChild is a table that inherits from Parent, at any depth.
type inheritanceChild struct {
	Table
	Parent Table
}

type inheritanceChildren []inheritanceChild

// startChildren begins to look up the children of every table that one of the spellings may mean.
func startChildren(ctx context.Context, r *executor.Reader, database string, spellings []string) func() (inheritanceChildren, error) {
	if len(spellings) == 0 {
		return func() (inheritanceChildren, error) { return nil, nil }
	}
	await := executor.Start[inheritanceChild](ctx, r, database, statement.Select(`
		WITH RECURSIVE below AS (
			SELECT inhparent AS root, inhrelid, 1 AS depth FROM pg_inherits JOIN pg_class p ON p.oid = inhparent WHERE p.relname = ANY ($1::name[]) AND p.relkind = 'r'
			UNION SELECT root, i.inhrelid, depth + 1 FROM below JOIN pg_inherits i ON i.inhparent = below.inhrelid)
		SELECT `+tableColumns+`, (SELECT to_json(p) FROM (SELECT `+tableColumns+`
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = root) p) AS parent
		FROM below JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind = 'r' AND c.relpersistence = 'p' ORDER BY depth, 1, 2`, sqltext.Array(tableNames(spellings...))).On(statement.AdminPathForValues))
	return func() (inheritanceChildren, error) {
		children, err := await()
		for i := 0; r.Forecast() != nil && i < len(children); i++ {
			children[i] = inheritanceChild{children[i].foreseen(r.Forecast(), database), children[i].Parent.foreseen(r.Forecast(), database)}
		}
		return children, err
	}
}

// tables lists each child once, apart from the known ones.
func (children inheritanceChildren) tables(known []Table) (tables []Table) {
	seen := map[Table]bool{}
	for _, t := range known {
		seen[t] = true
	}
	for _, child := range children {
		if !seen[child.Table] {
			seen[child.Table], tables = true, append(tables, child.Table)
		}
	}
	return tables
}

// withChildren adds the inheritance children of the listed tables, each with the filter of its nearest listed parent. A parent that is
// already in the publication keeps only the children that are already published.
func (c PublicationChange) withChildren(have *Publication, candidates []Table, children inheritanceChildren) PublicationChange {
	if c.Tables == nil || len(children) == 0 {
		return c
	}
	tables, listed, published := indexTables(candidates, func(t Table) Table { return t }), map[Table]WantedTable{}, map[string]bool{}
	for _, w := range *c.Tables {
		for _, t := range tables.matching(w.Spelling) {
			listed[t] = w
		}
	}
	if have != nil {
		for _, m := range have.Members {
			published[m.sql()] = true
		}
	}
	wanted, added := slices.Clone(*c.Tables), map[Table]bool{}
	for _, child := range children {
		w, parentIsListed := listed[child.Parent]
		_, isListed := listed[child.Table]
		if !parentIsListed || isListed || added[child.Table] || published[child.Parent.sql()] && (!published[child.sql()] || slices.ContainsFunc(c.Listed, child.Is)) {
			continue
		}
		w.Spelling = child.sql()
		wanted, added[child.Table] = append(wanted, w), true
	}
	c.Tables = &wanted
	return c
}
