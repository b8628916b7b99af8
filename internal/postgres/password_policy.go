package postgres

import (
	"cmp"
	"context"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// passwordPolicy says how a password goes to the server.
type passwordPolicy struct {
	// inClear leaves the hashing to the server, which cannot judge a verifier or will not take one.
	inClear    bool
	iterations int
}

// Settings that the admin may not read are not listed. A library shows in its own settings, and Neon refuses every verifier.
const passwordPolicyQuery = `
	SELECT current_setting('scram_iterations', true), EXISTS (
		SELECT FROM pg_settings WHERE name ~ '^(credcheck|passwordcheck|neon)\.'
			OR name ~ '_preload_libraries$' AND setting ~ 'passwordcheck|credcheck'
			OR name = 'pgtle.enable_password_check' AND setting <> 'off'
			OR name ~ '^(password\.(enable|enforce)|(cloudsql|alloydb)\..*password.*(valid|policy))' AND setting = 'on')
		OR EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) setting WHERE setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
			AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
			AND setting ~ '^\w+_preload_libraries=.*(passwordcheck|credcheck)')`

// readPasswordPolicy asks the server only if there is a password to hash. It comes before any transaction.
func readPasswordPolicy(ctx context.Context, r *executor.Reader, passwords ...string) (passwordPolicy, error) {
	policy := passwordPolicy{iterations: defaultIterations}
	if password := cmp.Or(passwords...); password == "" || isVerifier(password) {
		return policy, nil
	}
	rows, err := r.StartConstant(ctx, r.Database(), statement.Select(passwordPolicyQuery))()
	server := r.KnownServer()
	for _, row := range rows {
		iterations, _ := strconv.Atoi(string(row[0])) // There is no such setting before PostgreSQL 16.
		policy = passwordPolicy{inClear: string(row[1]) == "t", iterations: cmp.Or(iterations, defaultIterations)}
	}
	policy.inClear = server.Hashing == statement.HashOnServer || server.Hashing != statement.HashOnClient && (policy.inClear || server.RefusesVerifiers)
	return policy, err
}
