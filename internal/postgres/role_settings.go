package postgres

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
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
		SearchPath: splitNameList(all["search_path"]), AssumeRole: all["role"],
		StatementTimeout: milliseconds(all["statement_timeout"]), IdleInTransactionTimeout: milliseconds(all["idle_in_transaction_session_timeout"]),
	}
	return err
}

func (tx *transaction) changeRoleSettings(ctx context.Context, role string, have, want RoleSettings) error {
	change := func(name string, differs, unset bool, value string) {
		switch {
		case !differs:
		case unset:
			tx.exec("ALTER ROLE " + identifier(role) + " RESET " + name)
		default:
			tx.exec("ALTER ROLE " + identifier(role) + " SET " + name + " TO " + value)
		}
	}
	if have.AssumeRole != want.AssumeRole {
		// The server checks the value against the admin's own memberships.
		if err := tx.join(ctx, want.AssumeRole); err != nil {
			return err
		}
	}
	change("search_path", !slices.Equal(have.SearchPath, want.SearchPath), len(want.SearchPath) == 0, literals(want.SearchPath))
	change("role", have.AssumeRole != want.AssumeRole, want.AssumeRole == "", literal(want.AssumeRole))
	change("statement_timeout", have.StatementTimeout != want.StatementTimeout, want.StatementTimeout == 0,
		strconv.Itoa(want.StatementTimeout))
	change("idle_in_transaction_session_timeout", have.IdleInTransactionTimeout != want.IdleInTransactionTimeout,
		want.IdleInTransactionTimeout == 0, strconv.Itoa(want.IdleInTransactionTimeout))
	return nil
}

func milliseconds(value string) int {
	amount, _ := quantity(value, "ms")
	return int(math.RoundToEven(amount))
}
