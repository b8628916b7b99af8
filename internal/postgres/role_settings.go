package postgres

import (
	"encoding/json"
	"math"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// RoleSettings are the server-wide settings that are attributes of a role. A zero value is one that is not set.
type RoleSettings struct {
	SearchPath []string
	AssumeRole string
	// The timeouts are in milliseconds.
	StatementTimeout, IdleInTransactionTimeout int
}

// UnmarshalJSON reads pg_db_role_setting.setconfig.
func (s *RoleSettings) UnmarshalJSON(data []byte) error {
	var all Pairs
	err := json.Unmarshal(data, &all)
	*s = RoleSettings{
		SearchPath: sqltext.SplitNameList(all["search_path"]), AssumeRole: all["role"],
		StatementTimeout: milliseconds(all["statement_timeout"]), IdleInTransactionTimeout: milliseconds(all["idle_in_transaction_session_timeout"]),
	}
	return err
}

func milliseconds(value string) int {
	amount, _ := sqltext.Quantity(value, "ms")
	return int(math.RoundToEven(amount))
}
