package postgres

// Nothing in the catalogs marks what a managed service has created, so the service's roles are recognized by name. A name that a user
// might also choose counts only if the server has another role that identifies the service.

// serviceRoles is a subquery for the OIDs of a managed service's roles.
const serviceRoles = `SELECT oid FROM pg_roles WHERE
	rolname ~ '^(rds(admin|repladmin|topmgr|proxyadmin|writeforwarduser)|azuresu|azure_pg_admin|neon_superuser)$'
	OR rolname ~ '^cloudsql[a-z]' AND to_regrole('cloudsqlsuperuser') IS NOT NULL
	OR rolname ~ '^alloydb[a-z]' AND to_regrole('alloydbsuperuser') IS NOT NULL
	OR rolname ~ '^rds_' AND to_regrole('rds_superuser') IS NOT NULL
	OR rolname ~ '^(azure_superuser|replication)$' AND to_regrole('azure_pg_admin') IS NOT NULL
	OR rolname ~ '^(cloud_admin|neon_service)$' AND to_regrole('neon_superuser') IS NOT NULL
	OR rolname ~ '^(supabase_.*|pgsodium_.*|anon|authenticated|authenticator|service_role|dashboard_user|pgbouncer)$' AND to_regrole('supabase_admin') IS NOT NULL`

// serviceOwners is a subquery for the roles whose objects belong to the service. It is serviceRoles without the groups for customers'
// admins, which own what a customer creates in the service's console.
const serviceOwners = `SELECT oid FROM pg_roles WHERE oid IN (` + serviceRoles + `) AND rolname !~ '^(rds_|cloudsql|alloydb|neon_)superuser$|^azure_pg_admin$'`

// usersRoles is a subquery for the roles that neither PostgreSQL, a service nor this provider has made. It leaves out the
// admin, whose role a configuration must not be able to drop.
const usersRoles = `SELECT oid FROM pg_roles WHERE oid >= 16384 AND rolname NOT IN (session_user, current_user)
	AND rolname !~ '^terraform_(temporary|creating|retired)_' AND oid NOT IN (` + serviceRoles + `)`

// usersSchemas is a subquery for the schemas in which a user's objects can be.
const usersSchemas = `SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' AND (nspname = 'public' OR nspowner NOT IN (` + serviceOwners + `))`

// usersDatabases is a subquery for the databases in which a user's objects can be.
const usersDatabases = `SELECT oid FROM pg_database WHERE datname !~ '^(template[01]$|terraform_creating_)'
	AND (datname = 'postgres' OR datdba NOT IN (` + serviceOwners + `))`
