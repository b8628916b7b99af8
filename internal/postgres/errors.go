package postgres

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrNotFound means that the server answered, and the object or what holds it is not there.
	ErrNotFound = errors.New("does not exist")
	// ErrExists means that an object could not be created because its name is taken.
	ErrExists = errors.New("already exists")
	// ErrUnconfirmed means that a write was sent and the server could not be asked whether it took effect.
	ErrUnconfirmed = errors.New("the change may or may not have been made")

	errConnectionLost = errors.New("the connection to the server was lost")
)

// ClosedError means that a database exists and does not accept connections.
type ClosedError struct{ Database string }

func (e *ClosedError) Error() string {
	return fmt.Sprintf("database %q does not accept connections; set allow_connections = true on it, and a connection_limit above 0", e.Database)
}

// SQLSTATE codes.
const (
	codeProtocolViolation  = "08P01"
	codeCircularGrant      = "0LP01"
	codeInvalidParameter   = "22023"
	codeUniqueViolation    = "23505"
	codeDependentObjects   = "2BP01"
	codeNoDatabase         = "3D000"
	codeSerialization      = "40001"
	codeDeadlock           = "40P01"
	codeNotAllowed         = "42501"
	codeConnectionFailure  = "08006"
	codeSyntax             = "42601"
	codeNoTable            = "42P01"
	codeNoFunction         = "42883"
	codeTooManyConnections = "53300"
	codeWrongState         = "55000"
	codeInUse              = "55006"
	codeShuttingDown       = "57P01"
	codeStartingUp         = "57P03"
	codeInternal           = "XX000"
)

func notFound(kind, name string) error { return fmt.Errorf("%s %q %w", kind, name, ErrNotFound) }

func exists(kind, name string) error { return fmt.Errorf("%s %q %w", kind, name, ErrExists) }

func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// isUsersMistake reports whether the server refused a statement for what it says, rather than for who sent it or when.
func isUsersMistake(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code != codeNotAllowed && slices.Contains([]string{"0A", "22", "3F", "42"}, refusal.Code[:2])
}

// isDatabaseFull tells one database's connection limit from the server's and the role's, which have the same code.
func isDatabaseFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == codeTooManyConnections && refusal.Routine == "CheckMyDatabase"
}

// IsDuplicate reports whether a create failed because the object is already there.
func IsDuplicate(err error) bool {
	return errors.Is(err, ErrExists) || hasCode(err, "42P04", "42P06", "42P07", "42710", "42723")
}

// Explain returns an error's one-line message, and the detail and hint that the server gave with it.
func Explain(err error) (message string, notes []string) {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err.Error(), nil
	}
	return err.Error(), slices.DeleteFunc([]string{refusal.Detail, refusal.Hint}, func(note string) bool { return note == "" })
}

// RequireVersion fails if a server of major version have, where 0 is unknown, lacks a feature that came with need.
func RequireVersion(have, need int, feature string) error {
	if have != 0 && have < need {
		return fmt.Errorf("%s needs PostgreSQL %d or later, and the server runs %d", feature, need, have)
	}
	return nil
}
