package postgres

import "strings"

func (x Index) sql() string { return identifier(x.Schema, x.Name) }

func (x Index) createSQL(modifier, table string) string {
	sql := "CREATE INDEX "
	if x.Unique {
		sql = "CREATE UNIQUE INDEX "
	}
	sql += modifier + identifier(x.Name) + " ON " + table + " USING " + identifier(strings.ToLower(x.Method)) +
		" (" + joinEach(x.Columns, ", ", IndexColumn.sql) + ")"
	if len(x.Include) > 0 {
		sql += " INCLUDE (" + identifiers(x.Include) + ")"
	}
	if len(x.Parameters) > 0 {
		sql += " WITH (" + joinEach(x.Parameters.names(), ", ", x.parameterSQL) + ")"
	}
	if x.Where != "" {
		sql += " WHERE " + expression(x.Where)
	}
	return sql
}

func (x Index) parameterSQL(name string) string {
	return identifier(strings.ToLower(name)) + " = " + literal(x.Parameters[name])
}

// sql names an order only if it is not the default, because only some methods take one.
func (k IndexColumn) sql() string {
	sql := k.key()
	if k.Name == "" {
		sql = expression(sql)
	}
	if k.OperatorClass != "" {
		sql += " " + identifier(strings.Split(strings.ToLower(k.OperatorClass), ".")...)
	}
	if k.Descending {
		sql += " DESC"
	}
	if k.NullsFirst != k.Descending {
		sql += map[bool]string{true: " NULLS FIRST", false: " NULLS LAST"}[k.NullsFirst]
	}
	return sql
}
