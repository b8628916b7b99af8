package statement

// Plan is all the statements of one create, update or delete, in order.
type Plan struct {
	Steps []Step
	// Adopts says that the object is already there. For a create, that means taking the object over.
	Adopts bool
	// OIDs identifies what the write is about, for a caller that does not read that back.
	OIDs OIDs
	// Unbinds describes the restrictions that a delete ends, and that an object made anew under the same name would lack.
	Unbinds []string
	// Warnings are what the user should know, beyond what the statements lose. A plan shows those of a delete, and an apply
	// those of a create or an update.
	Warnings []Warning
}

// OIDs has the OIDs of some objects, by the part that each plays.
type OIDs map[string][]int64

// Warning is a warning for a Terraform plan.
type Warning struct{ Summary, Detail string }

// Step is statements that run together in one database: in one transaction, unless Done is set.
type Step struct {
	Database   string
	Statements []Statement
	// Publisher is the conninfo of a subscription's publisher, if the step runs there. Such a step must be safe to repeat.
	Publisher string
	// ReplicationProtocol says that the statements are commands of that protocol.
	ReplicationProtocol bool
	// Purpose starts the message of a failure, in a plan of several steps.
	Purpose string
	// Condition completes "only if …" in a preview, for a step that the apply may find no need for.
	Condition string

	// Done is set for statements that no transaction can hold or undo. The query has a row once they have taken effect,
	// and so settles an answer that was lost.
	Done *Query
	// Lock is a name under which steps wait for each other, because the server would fail one of them instead.
	Lock string
	// Disconnects is a database that must have no sessions, so the executor closes its own.
	Disconnects string
	// Obstacles fail the step, unless they go away within a few seconds.
	Obstacles *Obstacles

	// Trial has the step's transaction rolled back. The query follows the statements, and what it finds fails the write.
	Trial *Obstacles

	// Continues says that a retry repeats this step alone. Otherwise a retry reads and plans afresh.
	Continues bool
	// MayBeStale says that a missing database or a remaining dependency can come from a change since the read, as a
	// missing name always can. The failure stands if a new plan is the same.
	MayBeStale bool
	// Cleanup removes what a failed attempt at this step leaves. Undo takes back the earlier steps if this step fails for good.
	Cleanup, Undo []Step
	// Fallback takes this step's place if the server refuses the step in a certain way.
	Fallback *Fallback
}

// Obstacles is a query whose rows each describe something in a step's way.
type Obstacles struct {
	Query Query
	// Problem precedes the rows in the error, and Fix follows them.
	Problem, Fix string
}

// Fallback is a second way to do a step's work.
type Fallback struct {
	// Codes are the SQLSTATE codes that call for the second way, and Reason completes "if …".
	Codes  []string
	Reason string
	Step   Step
}

// InTransaction returns a plan of one transaction, or an empty plan if there are no statements.
func InTransaction(database string, statements ...Statement) Plan {
	if len(statements) == 0 {
		return Plan{}
	}
	return Plan{Steps: []Step{{Database: database, Statements: statements}}}
}

// Statements lists the statements of all steps.
func (p Plan) Statements() []Statement {
	var all []Statement
	for _, step := range p.Steps {
		all = append(all, step.Statements...)
	}
	return all
}

// Losses lists what all statements lose, and what they drop by cascade.
func (p Plan) Losses() (tables, cascades []string) {
	for _, s := range p.Statements() {
		tables, cascades = append(tables, s.Loses...), append(cascades, s.Cascades...)
	}
	return tables, cascades
}
