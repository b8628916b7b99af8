// Package pgerror names the failures that callers tell apart.
package pgerror

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrNotFound means that the server answered, and the object or its container is not there.
	ErrNotFound = errors.New("does not exist")
	// ErrExists means that an object could not be created because its name is taken.
	ErrExists = errors.New("already exists")
	// ErrUnconfirmed means that a write was sent and the server could not be asked whether the write took effect.
	ErrUnconfirmed = errors.New("the change may or may not have been made")
	// ErrLeftBehind means that a write failed, and so did the statements that remove its unfinished work.
	ErrLeftBehind = errors.New("the unfinished work could not be undone")
	// ErrNotReplaced means that a create failed while the object that it was to replace is still there.
	ErrNotReplaced = errors.New("what was to be replaced stays until an apply succeeds")
	// ErrRaced marks a failure that another session caused, and that a second attempt should not meet.
	ErrRaced = errors.New("another session changed the same objects")
	// ErrTableLocked means that a read would have had to wait for a table that another session has locked.
	ErrTableLocked = errors.New("another session has locked the table")
	// ErrIncomparable means that two expressions were not compared, because they name something that the admin may not use.
	ErrIncomparable = errors.New("the admin may not use all that the expression names")
)

// ClosedError means that a database exists and does not accept connections.
type ClosedError struct {
	Database string
	// ToAdmin says that it is open, and that the admin lacks CONNECT.
	ToAdmin bool
}

func (e *ClosedError) Error() string {
	if e.ToAdmin {
		return fmt.Sprintf("permission denied for database %q; have its owner grant CONNECT to the admin", e.Database)
	}
	return fmt.Sprintf("database %q does not accept connections; set allow_connections = true on it, and a connection_limit above 0", e.Database)
}

// SQLSTATE codes, under PostgreSQL's own names for the conditions.
const (
	ConnectionFailure            = "08006"
	ProtocolViolation            = "08P01"
	InvalidGrantOperation        = "0LP01"
	InvalidParameterValue        = "22023"
	UniqueViolation              = "23505"
	DependentObjectsStillExist   = "2BP01"
	PasswordRequired             = "2F003"
	InvalidCatalogName           = "3D000"
	InvalidSchemaName            = "3F000"
	SerializationFailure         = "40001"
	DeadlockDetected             = "40P01"
	InsufficientPrivilege        = "42501"
	SyntaxError                  = "42601"
	UndefinedObject              = "42704"
	UndefinedFunction            = "42883"
	UndefinedTable               = "42P01"
	TooManyConnections           = "53300"
	ObjectNotInPrerequisiteState = "55000"
	ObjectInUse                  = "55006"
	LockNotAvailable             = "55P03"
	QueryCanceled                = "57014"
	AdminShutdown                = "57P01"
	CannotConnectNow             = "57P03"
	InternalError                = "XX000"
)

// NotFound is [ErrNotFound] for one object.
func NotFound(kind, name string) error { return fmt.Errorf("%s %q %w", kind, name, ErrNotFound) }

// Exists is [ErrExists] for one object.
func Exists(kind, name string) error { return fmt.Errorf("%s %q %w", kind, name, ErrExists) }

// InvalidDatabase is [ErrNotFound] for the contents of a database whose drop was interrupted.
func InvalidDatabase(name string) error {
	return fmt.Errorf("database %q is invalid after an interrupted drop, and what it held %w", name, ErrNotFound)
}

// HasCode reports whether the server gave the error, with one of the codes.
func HasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// IsUsersMistake reports whether the server refused a statement for its text, rather than for who sent it or when.
func IsUsersMistake(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code != InsufficientPrivilege && slices.Contains([]string{"0A", "22", "3F", "42"}, refusal.Code[:2])
}

// IsDuplicate reports whether a create failed because the object is already there.
func IsDuplicate(err error) bool {
	return errors.Is(err, ErrExists) || HasCode(err, "42P04", "42P06", "42P07", "42710", "42723")
}

// Notes returns the detail and the hint that the server gave with an error.
func Notes(err error) []string {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	return slices.DeleteFunc([]string{refusal.Detail, refusal.Hint}, func(note string) bool { return note == "" })
}
