package postgres

import (
	"context"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	var entries []string
	if err := json.Unmarshal(data, &entries); err != nil {
		return err
	}
	for _, entry := range entries {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "search_path":
			s.SearchPath = splitNameList(value)
		case "role":
			s.AssumeRole = value
		case "statement_timeout":
			s.StatementTimeout = milliseconds(value)
		case "idle_in_transaction_session_timeout":
			s.IdleInTransactionTimeout = milliseconds(value)
		}
	}
	return nil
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

var listedName = regexp.MustCompile(`"((?:[^"]|"")*)"|[^\s,"]+`)

// splitNameList reads a list-valued setting as the server stores it: "$user", sales, "a, b".
func splitNameList(value string) []string {
	var names []string
	for _, match := range listedName.FindAllStringSubmatch(value, -1) {
		if match[0][0] == '"' {
			names = append(names, strings.ReplaceAll(match[1], `""`, `"`))
		} else {
			names = append(names, match[0])
		}
	}
	return names
}

// milliseconds reads a duration that the server has accepted, such as 30000, 30s or '1.5 min'.
func milliseconds(value string) int {
	value = strings.TrimSpace(value)
	if whole, err := strconv.ParseInt(value, 0, 32); err == nil {
		return int(whole)
	}
	number := strings.TrimRight(value, "dhimnsu")
	scale := map[string]float64{"us": 0.001, "": 1, "ms": 1, "s": 1e3, "min": 60e3, "h": 3600e3, "d": 86400e3}[value[len(number):]]
	amount, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return int(math.RoundToEven(amount * scale))
}
