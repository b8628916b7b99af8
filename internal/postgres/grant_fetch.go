package postgres

import "context"

// fetch reads the objects of both grants and, for tables, the columns that have privileges of their own.
func (change grantChange) fetch(ctx context.Context, tx *transaction) (groups, columns []securables, err error) {
	queries := []statement{change.objectsQuery(), roleNames().where(change.Role), command("SELECT FROM pg_namespace WHERE nspname = $1", change.Schema)}
	if change.Creator != "" {
		queries = append(queries, roleNames().where(change.Creator))
	} else if change.Type == OnTable {
		queries = append(queries, change.columnsQuery())
	}
	results, err := tx.flush(ctx, queries...)
	switch {
	case err != nil:
		return nil, nil, err
	case len(results[1]) == 0:
		return nil, nil, notFound("role", change.Role)
	case len(results[2]) == 0 && change.Schema != "":
		return nil, nil, notFound("schema", change.Schema)
	case change.Creator != "" && len(results[3]) == 0:
		return nil, nil, notFound("role", change.Creator)
	case change.Creator != "":
		entries, err := decode[defaultACL](results[0])
		return futureObjects(change.Grant, entries, tx.server.major), nil, err
	case change.Type == OnTable:
		if columns, err = decode[securables](results[3]); err != nil {
			return nil, nil, err
		}
	}
	groups, err = decode[securables](results[0])
	return groups, columns, err
}

// listedNames returns the names that both grants list, or nil if either is on all objects.
func (change grantChange) listedNames() []string {
	var names []string
	for _, s := range []*selection{change.from, change.to} {
		if s != nil && s.listed == nil {
			return nil
		} else if s != nil {
			names = append(names, s.bareNames()...)
		}
	}
	return names
}

func (change grantChange) objectsQuery() statement {
	names := change.listedNames()
	switch {
	case change.Creator != "":
		return defaultACLs().where(change.Creator)
	case names == nil:
		return securablesOf(change.Type, "true").where(change.Schema)
	case change.inSchema():
		return securablesNamed(change.Type, change.Schema, names)
	}
	return securablesNamed(change.Type, "", names)
}

func (change grantChange) columnsQuery() statement {
	if names := change.listedNames(); names != nil {
		return securablesNamed(OnColumn, change.Schema, names)
	}
	return securablesOf(OnColumn, "o.acl IS NOT NULL").where(change.Schema)
}
