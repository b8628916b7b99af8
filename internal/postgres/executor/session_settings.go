package executor

import (
	"fmt"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// These settings last for one transaction, or are reset with their statement, so nothing stays in a pooler's session.
// A null value is the session's own.

// tableLockWait is how long a read waits for a lock on a user's table.
const tableLockWait = 250 * time.Millisecond

// catalogSettings are for the provider's own queries. A lock timeout of zero leaves the session's own in force.
func catalogSettings(lockTimeout time.Duration) command {
	return command{sql: `SELECT pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), pg_catalog.set_config('jit', 'off', true),
		pg_catalog.set_config('DateStyle', 'ISO', true), ` + setLockTimeout(lockTimeout)}
}

// readOnlyCatalogSettings also keep a user's function from writing, should the planner run one while it reads an expression.
func readOnlyCatalogSettings() command {
	return command{sql: catalogSettings(0).sql + `, pg_catalog.set_config('transaction_read_only', 'on', true)`}
}

// ddlSettings are those that psql would have, so that event triggers and names in a user's SQL work as they do there.
func ddlSettings(lockTimeout time.Duration) command {
	return command{sql: `SELECT ` + setAdminPath + `, pg_catalog.set_config('jit', NULL, true),
		pg_catalog.set_config('DateStyle', NULL, true), ` + setLockTimeout(lockTimeout)}
}

const setAdminPath = `pg_catalog.set_config('search_path', NULL, true)`

func setLockTimeout(timeout time.Duration) string {
	if timeout == 0 {
		return `pg_catalog.set_config('lock_timeout', NULL, true)`
	}
	return fmt.Sprintf(`pg_catalog.set_config('lock_timeout', '%d', true)`, timeout.Milliseconds())
}

// abandonmentSettings have the server end a transaction within 30 seconds of the provider's last sign of life: when the
// transaction is idle, when the network is silent, and from PostgreSQL 14 when the provider is killed during a statement.
// The server refuses that last setting on systems that cannot check a socket.
func abandonmentSettings(server statement.Server, forTransaction bool) (set, reset string) {
	spell := func(value func(string) string) string {
		config := func(name, text string) string {
			return fmt.Sprintf("pg_catalog.set_config('%s', %s, %t)", name, value(text), forTransaction)
		}
		calls := []string{
			config("idle_in_transaction_session_timeout", "20s"), config("tcp_user_timeout", "20s"),
			config("tcp_keepalives_idle", "10s"), config("tcp_keepalives_interval", "5s"),
		}
		if server.AtLeast(14) {
			calls = append(calls, "CASE WHEN pg_catalog.strpos(pg_catalog.version(), 'linux')::pg_catalog.bool THEN "+
				config("client_connection_check_interval", "2s")+" END")
		}
		return strings.Join(calls, ", ")
	}
	return spell(sqltext.Literal), spell(func(string) string { return "NULL" })
}

const suspendTimeouts = `set_config('statement_timeout', '0', true), set_config('lock_timeout', '0', true)`

func resumeTimeouts(lockTimeout time.Duration) command {
	return command{sql: `SELECT set_config('statement_timeout', NULL, true), ` + setLockTimeout(lockTimeout)}
}

// queryCommands returns the commands for a query, which start from the settings of restore and end with them. It also
// returns the position of the query itself among the commands.
func queryCommands(q statement.Query, rows *Rows, restore command) (commands []command, position int) {
	switch q.Path {
	case statement.CatalogPath:
	case statement.AdminPathForValues:
		// The server resolves the query's names when it parses the query, and checks this condition before it reads a row.
		q.SQL = "SELECT * FROM (" + q.SQL + ") unchanged WHERE (SELECT " + setAdminPath + ") IS NOT NULL"
	case statement.AdminPath:
		commands = append(commands, command{sql: "SELECT " + setAdminPath})
	}
	if q.OpensTables { // With row_security off, a query fails where a policy would change its plan unseen.
		commands = append(commands, command{sql: "SELECT pg_catalog.set_config('row_security', 'off', true), " + setLockTimeout(tableLockWait)})
	}
	position, commands = len(commands), append(commands, command{sql: q.SQL, args: q.Args, rows: rows})
	if q.Path != statement.CatalogPath || q.OpensTables {
		commands = append(commands, restore)
	}
	return commands, position
}

// keepSearchPath spells the admin's path out, so that "$user" does not change with the role.
func keepSearchPath() sessionSetting {
	return sessionSetting{`SELECT pg_catalog.set_config('search_path', pg_catalog.array_to_string(ARRAY(
		SELECT pg_catalog.quote_ident(name::pg_catalog.text) FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) name), ','), false)`, "RESET search_path"}
}
