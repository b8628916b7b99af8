package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// NeverExpires is the ValidUntil of a role whose password does not expire.
const NeverExpires = "infinity"

// Role is a role's attributes.
type Role struct {
	OID                                                                     int64
	Name, Comment                                                           string
	Superuser, CreateDB, CreateRole, Inherit, Login, Replication, BypassRLS bool
	ConnectionLimit                                                         int
	// ValidUntil is read in the server's spelling and the session's time zone, or as [NeverExpires].
	ValidUntil   string
	Settings     RoleSettings
	Memberships  []Membership
	MemberGrants []MemberGrant
	// Verifier is nil if the admin may not read it, and empty if the role has no password.
	Verifier *string
}

// newRole is what a bare CREATE ROLE makes.
func newRole(name string) Role {
	return Role{Name: name, Inherit: true, ConnectionLimit: -1, ValidUntil: NeverExpires}
}

// MemberOf lists the roles that the role is a direct member of.
func (r Role) MemberOf() []string {
	var names []string
	for _, m := range r.Memberships {
		if !m.Implicit && !slices.Contains(names, m.Role) {
			names = append(names, m.Role)
		}
	}
	return names
}

func roles(withVerifier bool) catalog[Role] {
	table, verifier := "pg_roles", "NULL"
	if withVerifier {
		table, verifier = "pg_authid", "coalesce(r.rolpassword, '')"
	}
	return catalog[Role]{
		Catalog: executor.Catalog[Role]{WholeAfter: 12, SQL: `
			SELECT r.rolname AS key, r.oid::int8, r.rolname AS name, r.rolsuper AS superuser, r.rolcreatedb AS createdb,
				r.rolcreaterole AS createrole, r.rolinherit AS inherit, r.rolcanlogin AS login, r.rolreplication AS replication,
				r.rolbypassrls AS bypassrls, r.rolconnlimit AS connectionlimit,
				coalesce(r.rolvaliduntil::text, 'infinity') AS validuntil, ` + verifier + ` AS verifier,
				s.setconfig AS settings, c.description AS comment, (` + membershipsOfRole() + `) AS memberships,
				(` + membersOfRole() + `) AS membergrants
			FROM ` + table + ` r
			LEFT JOIN pg_db_role_setting s ON s.setrole = r.oid AND s.setdatabase = 0
			LEFT JOIN pg_shdescription c ON c.objoid = r.oid AND c.classoid = 'pg_authid'::regclass`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, role Role) (Role, bool) {
			stored := role.Memberships
			role.Name, role.Memberships, role.MemberGrants = entry.Name, nil, foreseenMembers(f, role.MemberGrants)
			for _, m := range stored {
				if m.Role, m.Grantor = f.RoleName(m.Role), f.RoleName(m.Grantor); m.Role != "" {
					role.Memberships = append(role.Memberships, m)
				}
			}
			return role, true
		},
		assume: func(entry forecast.Entry, _ statement.Server) Role {
			role := newRole(entry.Name)
			if strings.HasPrefix(role.Name, interimPrefix(creating)) {
				role.Comment = interimRoleComment
			}
			return role
		},
	}
}

// roleName is a row that says that a role, or PUBLIC, exists. DatabaseOID is that of the database that was asked.
type roleName struct{ OID, DatabaseOID int64 }

func roleNames() catalog[roleName] {
	return catalog[roleName]{
		Catalog: executor.Catalog[roleName]{WholeAfter: 4, SQL: `
			SELECT r.rolname AS key, r.oid::int8, d.oid::int8 AS databaseoid
			FROM (SELECT rolname, oid FROM pg_roles UNION ALL SELECT 'public', 0) r, pg_database d WHERE d.datname = current_database()`},
		assume: func(forecast.Entry, statement.Server) roleName { return roleName{} },
	}
}

// ResolveGrantee takes PUBLIC, in any case, for every role, unless a role has exactly that name.
func ResolveGrantee(ctx context.Context, r *executor.Reader, name string) (string, error) {
	if name == acl.Public || !strings.EqualFold(name, acl.Public) {
		return name, nil
	}
	found, err := optional(roleNames().find(ctx, r, r.Database(), roleObject(name))())
	if found == nil {
		return acl.Public, nil
	}
	return name, err
}

// ReadRole returns a role, or [pgerror.ErrNotFound].
func ReadRole(ctx context.Context, r *executor.Reader, name string) (Role, error) {
	server, err := r.Server(ctx, r.Database())
	if err != nil {
		return Role{}, err
	}
	return roles(server.ReadsVerifiers).find(ctx, r, r.Database(), roleObject(name))()
}

// ListRoles returns every role by name, without verifiers.
func ListRoles(ctx context.Context, r *executor.Reader) ([]Role, error) {
	return executor.Read[Role](ctx, r, r.Database(), statement.Select(roles(false).SQL+" ORDER BY r.rolname"))
}

// SpellTime returns a time as the server prints it.
func SpellTime(ctx context.Context, r *executor.Reader, text string) (string, error) {
	rows, err := r.Start(ctx, r.Database(), statement.Select("SELECT $1::timestamptz::text", text))()
	return strings.Join(executor.Texts(rows), ""), err
}
