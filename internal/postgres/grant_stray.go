package postgres

import (
	"context"
	"maps"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// stray is an object that a grant has listed, that has been renamed or moved since, and on which the grant is still in force.
type stray struct {
	// selection is the grant, on this object alone.
	*selection
	object securable
	id     int64
}

// startStrays begins to look for strays among some of the grant's ObjectIDs.
func (s *selection) startStrays(ctx context.Context, r *executor.Reader, ids []int64) func() ([]stray, error) {
	if len(ids) == 0 || s.listed == nil || !s.sameSystem {
		return func() ([]stray, error) { return nil, nil }
	}
	oids := make([]string, len(ids))
	for i, id := range ids {
		oids[i] = strconv.FormatInt(id/columnsPerTable, 10)
	}
	await := executor.Start[securables](ctx, r, s.home(r.Database()), statement.Select(securablesSQL(sourceOf(s.Type), "o.oid = ANY ($1::oid[])"), sqltext.Array(oids)))
	return func() (strays []stray, _ error) {
		groups, err := await()
		listed := setOf(ids)
		for _, group := range groups {
			for i, id := range group.IDs {
				object := group.at(i)
				if inPlace := s.includes(object) && (!s.inSchema() || group.Key == s.Schema); inPlace || !listed[id] {
					continue
				}
				found := stray{s.onOnly(group.Key, object), object, id}
				if change := (grantChange{Grant: found.Grant, from: found.selection}); len(change.batches([]securables{group}, r.KnownServer().Major)) > 0 {
					strays = append(strays, found)
				}
			}
		}
		return strays, err
	}
}

func (s *selection) onOnly(schema string, object securable) *selection {
	g := s.Grant
	if g.Objects = []string{sqltext.Identifier(object.name)}; g.inSchema() {
		g.Schema = schema
	}
	if g.Type == acl.OnColumn {
		g.Columns = []string{object.detail}
	}
	if !g.Type.IsRoutine() {
		return newSelection(g, nil)
	}
	g.Objects = []string{sqltext.Identifier(object.name) + "(" + object.detail + ")"}
	return newSelection(g, map[string]string{g.Objects[0]: object.detail})
}

// oids identifies the grant's roles and containers, and the objects that it lists.
func (s *selection) oids(targets grantTargets) statement.OIDs {
	oids := maps.Clone(targets.containers)
	if s.Type.ServerWide() && s.Type != acl.OnDatabase {
		delete(oids, GrantDatabase)
	}
	for _, group := range targets.objects {
		if s.Type == acl.OnDatabase {
			oids[GrantDatabase] = group.oids()
		} else if len(s.Objects) > 0 && s.Type != acl.OnParameter {
			oids[GrantObjects] = append(oids[GrantObjects], group.only(func(i int) bool { return s.includes(group.at(i)) }).IDs...)
		}
	}
	return oids
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
