// Package statement describes a write as data. Planners make that data, and the preview, the plan's warnings, the log and
// the apply all come from it.
package statement

import "cmp"

// Statement is one SQL command.
type Statement struct {
	SQL string
	// Masked is the text for previews and logs, if SQL holds a secret.
	Masked string
	// Secrets are taken out of the server's errors.
	Secrets []string
	// Unlogged keeps the command out of the server's log, as far as the admin may, because SQL holds a secret in clear.
	Unlogged bool
	// Password is set if the command gives a role a password that the user has written in clear.
	Password *Password
	// Rights are the roles whose rights the command needs. An admin that is no superuser borrows those that it lacks.
	// Outside a transaction, it first tries to act as the first of them alone.
	Rights []string
	// Borrows is the role that the command helps to borrow. If the server refuses the command, the step goes without that role.
	Borrows string

	// Blocks is the traffic that waits while the command waits for its lock, or holds it.
	Blocks Traffic
	// On describes the objects that the command locks, such as `table "barn"."apples"`.
	On string
	// IfNeeded marks, in a preview, a command that the apply may find no need for.
	IfNeeded bool

	// Outdated is a query that precedes the command in its transaction, and Raced one that follows. A row means that another
	// session has changed what the command was planned for, so the transaction is rolled back and planned afresh.
	Outdated, Raced *Query

	Effect Effect
	// Loses describes the data that the command destroys, and Cascades the objects elsewhere that it drops too. Only a
	// preview looks them up.
	Loses, Cascades []string
	// DemotesAdmin says that the command may take away a membership that another write has counted on.
	DemotesAdmin bool
}

// Password is a password in clear. An Unlogged command has the text itself, and fails rather than be logged. Any other has a verifier.
type Password struct{ Role, Text string }

// New returns a command that needs the rights of some roles. Empty names are passed over.
func New(sql string, rights ...string) Statement { return Statement{SQL: sql, Rights: rights} }

// Blocking returns the statement with the traffic that it blocks, and on what.
func (s Statement) Blocking(traffic Traffic, on string) Statement {
	s.Blocks, s.On = traffic, on
	return s
}

// With returns the statement with its effect.
func (s Statement) With(effect Effect) Statement {
	s.Effect = effect
	return s
}

// String returns the text without its secrets.
func (s Statement) String() string { return cmp.Or(s.Masked, s.SQL) }

// Traffic is what other sessions do. Its values complete "blocks …".
type Traffic string

// The kinds of traffic that a statement can block.
const (
	Nothing        Traffic = ""
	Writes         Traffic = "writes to"
	ReadsAndWrites Traffic = "reads and writes of"
	Logins         Traffic = "logins to"
)

// DatabaseOwner stands among a statement's Rights for the owner of the step's database.
const DatabaseOwner = "pg_database_owner"
