package statement

// Query is a read with text parameters. It is never prepared by name, so it passes through a pooler.
type Query struct {
	SQL  string
	Args []string
	Path SearchPath
	// OpensTables says that the query takes a lock on a user's table, for which it must not wait.
	OpensTables bool
}

// SearchPath says where a query's names are looked up.
type SearchPath uint8

const (
	// CatalogPath has only pg_catalog, so that no user's function or operator can stand in for a built-in one.
	CatalogPath SearchPath = iota
	// AdminPathForValues is CatalogPath for the query's own text. The names that the query prints or looks up as it
	// runs are those of the admin's own search_path.
	AdminPathForValues
	// AdminPath is for a query that holds a user's expression, which must mean what it would mean in DDL.
	AdminPath
)

// Select returns a query on the catalog path.
func Select(sql string, args ...string) Query { return Query{SQL: sql, Args: args} }

// On returns the query with another search path.
func (q Query) On(path SearchPath) Query {
	q.Path = path
	return q
}

// Negated returns a query that has a row when q has none.
func (q Query) Negated() Query {
	q.SQL = "SELECT WHERE NOT EXISTS (" + q.SQL + ")"
	return q
}
