package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Lister finds a resource's objects for terraform query.
type Lister struct {
	// OnServer finds the objects that belong to the whole server, and InDatabase those in one database. Either may be nil.
	OnServer   func(context.Context, *executor.Reader) ([]Listed, error)
	InDatabase func(ctx context.Context, r *executor.Reader, database string) ([]Listed, error)
	// Apart names the arguments that are left null because other list resources cover them, so that no two listed resources manage one thing.
	Apart []string
	// Problem, if set, takes an imported state and returns why the object is left out, or "".
	Problem func(state cty.Value) string
}

// Listed is one object, by its identity.
type Listed struct {
	Names map[string]string
	Lists map[string][]string
	// Problem, if set, says why the object is left out.
	Problem string
}

// Find returns the objects of the whole server. If onlyDatabase is given, Find looks inside no other database.
func (l Lister) Find(ctx context.Context, s *Session, onlyDatabase string) ([]Listed, error) {
	s.executor.ReadWholeCatalogs()
	var (
		r         = s.Reader()
		databases []string
		err       error
		group     errgroup.Group
	)
	if l.InDatabase != nil || onlyDatabase != "" {
		if databases, err = postgres.OpenDatabases(ctx, r); err != nil {
			return nil, err
		}
	}
	if onlyDatabase != "" && !slices.Contains(databases, onlyDatabase) {
		return nil, fmt.Errorf("database is %q, and the admin can enter only %s", onlyDatabase, sqltext.SomeOf(databases))
	}
	found := make([][]Listed, 1+len(databases))
	if l.OnServer != nil {
		group.Go(func() (err error) {
			found[0], err = l.OnServer(ctx, r)
			return err
		})
	}
	for i, database := range databases {
		if l.InDatabase == nil || onlyDatabase != "" && database != onlyDatabase {
			continue
		}
		group.Go(func() (err error) {
			found[1+i], err = l.InDatabase(ctx, r, database)
			if _, closed := errors.AsType[*pgerror.ClosedError](err); closed || errors.Is(err, pgerror.ErrNotFound) {
				if reported := s.closedDatabases.update(instanceKey{id: database}, func(bool) bool { return true }); !reported {
					found[1+i] = []Listed{{Problem: "all that is in a database, in this list and every other: " + err.Error()}}
				}
				return nil
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}
