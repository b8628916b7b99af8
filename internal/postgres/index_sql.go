package postgres

import (
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

func (x Index) sql() string { return sqltext.Identifier(x.Schema, x.Name) }

func (x Index) createSQL(modifier, table string) string {
	sql := "CREATE INDEX "
	if x.Unique {
		sql = "CREATE UNIQUE INDEX "
	}
	sql += modifier + sqltext.Identifier(x.Name) + " ON " + table + " USING " + sqltext.Identifier(strings.ToLower(x.Method)) +
		" (" + sqltext.Join(x.Columns, ", ", IndexColumn.sql) + ")"
	if len(x.Include) > 0 {
		sql += " INCLUDE (" + sqltext.Identifiers(x.Include) + ")"
	}
	if len(x.Parameters) > 0 {
		sql += " WITH (" + sqltext.Join(x.Parameters.names(), ", ", x.parameterSQL) + ")"
	}
	if x.Where != "" {
		sql += " WHERE " + sqltext.Expression(x.Where)
	}
	return sql
}

func (x Index) parameterSQL(name string) string {
	return sqltext.Identifier(strings.ToLower(name)) + " = " + sqltext.Literal(x.Parameters[name])
}

// sql names an order only if it is not the default, because only some methods take one.
func (k IndexColumn) sql() string {
	sql := k.key()
	if k.Name == "" {
		sql = sqltext.Expression(sql)
	}
	if k.OperatorClass != "" {
		sql += " " + sqltext.Identifier(strings.Split(strings.ToLower(k.OperatorClass), ".")...)
	}
	if k.Descending {
		sql += " DESC"
	}
	if k.NullsFirst != k.Descending {
		sql += map[bool]string{true: " NULLS FIRST", false: " NULLS LAST"}[k.NullsFirst]
	}
	return sql
}
