package acctest

import (
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// ManagedAdmin is a login like a managed service's: CREATEDB and CREATEROLE, and owner of the
// provider's database.
const ManagedAdmin = "service_admin"

// ServiceDatabase is a database of the service's own, which the admin cannot enter.
const ServiceDatabase = "service_internal"

// createManagedAdmin also makes what a service has there from the start.
func (e *Env) createManagedAdmin() {
	e.t.Helper()
	script := fmt.Sprintf(`
		CREATE ROLE %[1]s LOGIN CREATEDB CREATEROLE PASSWORD '%[2]s';
		ALTER DATABASE postgres OWNER TO %[1]s;
		CREATE EXTENSION pg_stat_statements SCHEMA public;
		CREATE DATABASE %[3]s; REVOKE ALL ON DATABASE %[3]s FROM PUBLIC;`, ManagedAdmin, pgserver.Password, ServiceDatabase)
	if e.Major() < 15 { // Later, the public schema goes with its database.
		script += "ALTER SCHEMA public OWNER TO " + ManagedAdmin + ";"
	}
	script += map[string]string{
		RDS:      "CREATE ROLE rds_iam; CREATE ROLE rds_superuser IN ROLE pg_monitor, pg_signal_backend ROLE " + ManagedAdmin,
		Supabase: "GRANT pg_monitor, pg_signal_backend TO " + ManagedAdmin,
	}[e.options.service]
	e.SuperSQL("postgres", script)
}

// Service returns the service that the server imitates, or "".
func (e *Env) Service() string { return e.options.service }

// SQL runs a psql script, which may use \connect, with a superuser's powers. Under a managed admin
// the script runs as that role, made superuser meanwhile, so that it leaves objects, roles and
// memberships as if the admin had made them.
func (e *Env) SQL(database, script string) {
	e.t.Helper()
	if err := e.TrySQL(database, script); err != nil {
		e.t.Fatalf("%v\n%s", err, script)
	}
}

// SuperSQL runs a script as the superuser itself. Use it for what the admin must not own, and while
// Terraform is running.
func (e *Env) SuperSQL(database, script string) {
	e.t.Helper()
	e.Server.SQL(database, script)
}

// TrySQL is [Env.SQL] for a script that may fail.
func (e *Env) TrySQL(database, script string) error {
	e.t.Helper()
	if !e.Managed() {
		_, err := e.Server.Server.SQL(e.t.Context(), database, script)
		return err
	}
	before := "ALTER ROLE " + ManagedAdmin + " SUPERUSER;"
	if e.Major() >= 16 {
		before += "SELECT max(oid) FROM (SELECT oid FROM pg_roles UNION ALL SELECT oid FROM pg_auth_members) existing"
	}
	newest := e.Value("postgres", before)
	_, err := e.SQLAs(e.t.Context(), ManagedAdmin, database, script)
	after := "ALTER ROLE " + ManagedAdmin + " NOSUPERUSER;"
	if e.Major() >= 16 && e.Service() != RDS {
		after += fmt.Sprintf(adoptRoles, ManagedAdmin, newest)
	}
	e.SuperSQL("postgres", after)
	return err
}

// adoptRoles does what PostgreSQL 16 does for a creator who is no superuser: it gives the creator
// ADMIN OPTION on each new role, and records the creator as the grantor of new memberships.
const adoptRoles = `
SELECT format('GRANT %%I TO %[1]s WITH ADMIN TRUE, INHERIT %%s, SET %%s', r.rolname,
              coalesce(m.inherit_option, false)::text, coalesce(m.set_option, false)::text)
FROM pg_roles r LEFT JOIN pg_auth_members m ON m.roleid = r.oid AND m.member = '%[1]s'::regrole
WHERE r.oid > %[2]s AND NOT r.rolsuper AND NOT pg_has_role(r.oid, '%[1]s', 'MEMBER') \gexec
SELECT format('REVOKE %%1$s FROM %%2$s GRANTED BY postgres', m.roleid::regrole, m.member::regrole),
       format('GRANT %%s TO %%s WITH ADMIN %%s, INHERIT %%s, SET %%s GRANTED BY %[1]s',
              m.roleid::regrole, m.member::regrole, m.admin_option::text, m.inherit_option::text, m.set_option::text)
FROM pg_auth_members m
WHERE m.oid > %[2]s AND m.grantor = 'postgres'::regrole AND m.member <> '%[1]s'::regrole
  AND EXISTS (SELECT FROM pg_auth_members a WHERE a.roleid = m.roleid AND a.member = '%[1]s'::regrole AND a.admin_option)
  AND NOT EXISTS (SELECT FROM pg_auth_members d WHERE d.roleid = m.roleid AND d.grantor = m.member) \gexec
`
