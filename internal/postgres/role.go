package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Role is a role's attributes.
type Role struct {
	Name, Comment                                                           string
	Superuser, CreateDB, CreateRole, Inherit, Login, Replication, BypassRLS bool
	ConnectionLimit                                                         int
	// ValidUntil is read in the server's spelling and the session's time zone, or as "infinity".
	ValidUntil  string
	Settings    RoleSettings
	Memberships []Membership
	// Verifier is nil if the admin may not read it, and empty if the role has no password.
	Verifier *string
}

// RoleChange is what a role should be. Its Memberships and Verifier are not used.
type RoleChange struct {
	Role
	// Password is in clear or a verifier, and empty for none. Nil leaves it as it is.
	Password *string
	// PasswordAfterRename is sent only if a rename voids the stored one, as it does an md5 hash.
	PasswordAfterRename string
	// MemberOf lists all the roles that it is a direct member of. Nil leaves them as they are.
	MemberOf *[]string
}

func roles(withVerifier bool) catalog[Role] {
	table, verifier := "pg_roles", "NULL"
	if withVerifier {
		table, verifier = "pg_authid", "coalesce(r.rolpassword, '')"
	}
	return catalog[Role]{wholeAfter: 12, sql: `
		SELECT r.rolname AS key, r.rolname AS name, r.rolsuper AS superuser, r.rolcreatedb AS createdb,
			r.rolcreaterole AS createrole, r.rolinherit AS inherit, r.rolcanlogin AS login, r.rolreplication AS replication,
			r.rolbypassrls AS bypassrls, r.rolconnlimit AS connectionlimit,
			coalesce(r.rolvaliduntil::text, 'infinity') AS validuntil, ` + verifier + ` AS verifier,
			s.setconfig AS settings, c.description AS comment, (` + membershipsOfRole + `) AS memberships
		FROM ` + table + ` r
		LEFT JOIN pg_db_role_setting s ON s.setrole = r.oid AND s.setdatabase = 0
		LEFT JOIN pg_shdescription c ON c.objoid = r.oid AND c.classoid = 'pg_authid'::regclass`}
}

// ReadRole returns a role, or ErrNotFound.
func (c *Client) ReadRole(ctx context.Context, name string) (Role, error) {
	server, err := c.server(ctx, c.options.Database)
	if err != nil {
		return Role{}, err
	}
	return roles(server.superuser && c.options.ReadPasswords).one(ctx, c, c.options.Database, "role", name)
}

// ListRoles returns every role by name, without verifiers.
func (c *Client) ListRoles(ctx context.Context) ([]Role, error) {
	return read[Role](ctx, c, c.options.Database, query(roles(false).sql+" ORDER BY r.rolname"))
}

// SpellTime returns a time as the server prints it.
func (c *Client) SpellTime(ctx context.Context, text string) (string, error) {
	result, err := c.enqueue(ctx, c.options.Database, command("SELECT $1::timestamptz::text", text)).wait(ctx)
	if err != nil {
		return "", err
	}
	return string(result[0][0]), nil
}

// CreateRole makes a role, and gives it what a retired one of the same name owns: see RetireRole. If that fails part way,
// calling it again carries on.
func (c *Client) CreateRole(ctx context.Context, want RoleChange) error {
	blank := Role{Name: Truncate(want.Name), Inherit: true, ConnectionLimit: -1, ValidUntil: "infinity"}
	clauses, err := roleClauses(blank, want)
	if err != nil {
		return err
	}
	retired, inherits := roleNames().where(retiredName(want.Name)), false
	err = c.write(ctx, c.options.Database, func(tx *transaction) error {
		tx.exec("CREATE ROLE " + identifier(want.Name) + " " + clauses)
		if err := tx.furnishRole(ctx, blank, want); err != nil {
			return err
		}
		found, err := fetch[named](ctx, tx, retired)
		inherits = len(found) > 0
		return err
	})
	if IsDuplicate(err) {
		if found, _ := read[named](ctx, c, c.options.Database, retired); len(found) > 0 {
			inherits, err = true, c.UpdateRole(ctx, want.Name, want)
		}
	}
	if err != nil || !inherits {
		return err
	}
	if err := c.inheritRetired(ctx, want.Name); err != nil {
		// Unwrapped, so that the role is not recorded as tainted: dropping it would give its objects to the admin.
		return fmt.Errorf("handing over what the old role owns, which the next apply will finish: %s", err.Error())
	}
	return nil
}

// UpdateRole sends the difference between the role called name and want, in one transaction.
func (c *Client) UpdateRole(ctx context.Context, name string, want RoleChange) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		tx.lock(roleLock(name))
		have, err := fetchOne(ctx, tx, roles(false), "role", name)
		if err != nil {
			return err
		}
		if have.Name != Truncate(want.Name) {
			if want.Password == nil && want.PasswordAfterRename != "" {
				if voided, err := tx.mayHaveMD5(ctx, name); err != nil {
					return err
				} else if voided || md5Verifier.MatchString(want.PasswordAfterRename) {
					want.Password = &want.PasswordAfterRename
				}
			}
			tx.rename("ALTER ROLE "+identifier(name), want.Name)
		}
		clauses, err := roleClauses(have, want)
		if err != nil {
			return err
		}
		if clauses != "" {
			tx.exec("ALTER ROLE " + identifier(want.Name) + " " + clauses)
		}
		return tx.furnishRole(ctx, have, want)
	})
}

// mayHaveMD5 goes by what the server would have made of a clear password, if the admin cannot see the role's hash.
func (tx *transaction) mayHaveMD5(ctx context.Context, role string) (bool, error) {
	check := command(`SELECT WHERE current_setting('password_encryption') = 'md5'`)
	if tx.server.superuser {
		check = command(`SELECT FROM pg_authid WHERE rolname = $1 AND rolpassword LIKE 'md5%'`, role)
	}
	found, err := tx.flush(ctx, check)
	return err == nil && len(found[0]) > 0, err
}

// roleClauses names only what changes, because most admins may not even mention SUPERUSER or REPLICATION.
func roleClauses(have Role, want RoleChange) (string, error) {
	var clauses []string
	flag := func(keyword string, have, want bool) {
		if have && !want {
			clauses = append(clauses, "NO"+keyword)
		} else if want && !have {
			clauses = append(clauses, keyword)
		}
	}
	flag("SUPERUSER", have.Superuser, want.Superuser)
	flag("CREATEDB", have.CreateDB, want.CreateDB)
	flag("CREATEROLE", have.CreateRole, want.CreateRole)
	flag("INHERIT", have.Inherit, want.Inherit)
	flag("LOGIN", have.Login, want.Login)
	flag("REPLICATION", have.Replication, want.Replication)
	flag("BYPASSRLS", have.BypassRLS, want.BypassRLS)
	if have.ConnectionLimit != want.ConnectionLimit {
		clauses = append(clauses, fmt.Sprintf("CONNECTION LIMIT %d", want.ConnectionLimit))
	}
	if have.ValidUntil != want.ValidUntil {
		clauses = append(clauses, "VALID UNTIL "+literal(want.ValidUntil))
	}
	if want.Password != nil {
		clause, err := passwordClause(*want.Password)
		if err != nil {
			return "", errors.New("the password could not be hashed")
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, " "), nil
}

// furnishRole changes what CREATE ROLE and ALTER ROLE have no clause for.
func (tx *transaction) furnishRole(ctx context.Context, have Role, want RoleChange) error {
	tx.comment("ROLE "+identifier(want.Name), have.Comment, want.Comment)
	if want.MemberOf != nil {
		if err := tx.setMemberOf(ctx, want.Name, have, *want.MemberOf); err != nil {
			return err
		}
	}
	return tx.changeRoleSettings(ctx, want.Name, have.Settings, want.Settings)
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

func roleLock(name string) string { return "role " + Truncate(name) }
