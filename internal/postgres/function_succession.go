package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// readFunctionSuccession takes at least one predecessor.
func readFunctionSuccession(ctx context.Context, r *executor.Reader, want Function, predecessors []Predecessor) (s functionSuccession, err error) {
	s.predecessors = predecessors
	if s.creator, err = readCurrentUser(ctx, r); err != nil {
		return s, err
	}
	if s.fresh, err = readFreshFunctionACL(ctx, r, want, s.creator); err != nil || want.Owner != "" {
		return s, err
	}
	if want.SecurityDefiner && slices.ContainsFunc(predecessors, func(old Predecessor) bool { return old.OwnerOID != predecessors[0].OwnerOID }) {
		return s, errors.New("the overloads that are being replaced had different owners, and it runs with its owner's rights; set owner")
	}
	if s.owner, err = readFormerOwner(ctx, r, predecessors[0]); err != nil || s.owner == "" || s.owner == s.creator || r.KnownServer().Superuser {
		return s, err
	}
	holds, err := r.Start(ctx, want.Database, statement.Select(`SELECT FROM pg_roles r, pg_namespace n
		WHERE r.rolname = $1 AND n.nspname = $2 AND has_schema_privilege(r.oid, n.oid, 'CREATE')`, s.owner, want.Schema))()
	s.lendsCreate = len(holds) == 0
	return s, err
}

func readFreshFunctionACL(ctx context.Context, r *executor.Reader, f Function, creator string) (acl.List, error) {
	defaults, err := startDefaultACLs(ctx, r, f.Database, creator)()
	fresh := acl.List{}
	for _, schema := range []string{"", f.Schema} {
		for grantee, entries := range futureObjects(Grant{Type: acl.OnFunction, Creator: creator, Schema: schema}, defaults, r.KnownServer().Major).ACL {
			fresh[grantee] = append(fresh[grantee], entries...)
		}
	}
	return fresh, err
}

// readFormerOwner follows a function's owner through a rename or a replacement since the drop. It is empty for a role that is gone.
func readFormerOwner(ctx context.Context, r *executor.Reader, old Predecessor) (string, error) {
	if r.Previewing() {
		return cmp.Or(r.Forecast().RoleName(old.Function.Owner), old.Function.Owner), nil
	}
	rows, err := r.Start(ctx, r.Database(), statement.Select(`SELECT rolname FROM pg_roles WHERE oid = $1 OR rolname = $2 ORDER BY oid = $1 DESC LIMIT 1`,
		strconv.FormatInt(old.OwnerOID, 10), old.Function.Owner))()
	return cmp.Or(executor.Texts(rows)...), err
}
