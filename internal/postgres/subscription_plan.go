package postgres

import (
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func subscriptionNamed(name string) statement.Query {
	return statement.Select(`SELECT FROM pg_subscription WHERE subname = $1
		AND subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())`, name)
}

func alterSubscription(name string) string { return "ALTER SUBSCRIPTION " + sqltext.Identifier(name) }

// repeatable returns a Done query that is always false, so that the statement is sent again after a lost connection.
func repeatable() *statement.Query { return new(statement.Select("SELECT WHERE false")) }

func planSubscriptionUpdate(have Subscription, want SubscriptionChange, server statement.Server) (statement.Plan, error) {
	options, err := want.Options.changesFrom(have.Options, server)
	if err != nil {
		return statement.Plan{}, err
	}
	var statements []statement.Statement
	alter := alterSubscription(want.Name)
	add := func(clause string) { statements = append(statements, statement.New(alter+clause, have.Owner)) }
	if want.SendConnInfo && (want.ConnInfo != have.ConnInfo || !server.Superuser) {
		statements = append(statements, withConnInfo(alter, want.ConnInfo, "", have.Owner))
	}
	if others := slices.DeleteFunc(slices.Clone(options), isFailoverChange); len(others) > 0 {
		add(" SET (" + strings.Join(others, ", ") + ")")
	}
	if want.Enabled && !have.Enabled {
		add(" ENABLE")
	} else if have.Enabled && !want.Enabled {
		add(" DISABLE")
	}
	setPublications := " SET PUBLICATION " + sqltext.Identifiers(want.Publications)
	republish := !slices.Equal(slices.Sorted(slices.Values(have.Publications)), slices.Sorted(slices.Values(want.Publications)))
	if republish && !want.Enabled {
		add(setPublications + " WITH (refresh = false)")
	}
	steps := statement.InTransaction(want.Database, statements...).Steps
	if i := slices.IndexFunc(options, isFailoverChange); i >= 0 {
		have.ConnInfo = want.ConnInfo
		steps = append(steps, planFailoverChange(have, options[i], want.Enabled)...)
	}
	// Only an enabled subscription can fetch its list of tables, so enabling a subscription catches up on that too.
	if want.Enabled && (republish || !have.Enabled || want.Refresh) {
		if !want.CopyData {
			setPublications += " WITH (copy_data = false)"
		}
		refresh := statement.New(alter+setPublications, have.Owner)
		refresh.Secrets = connInfoSecrets(want.ConnInfo)
		steps = append(steps, statement.Step{Database: want.Database, Statements: []statement.Statement{refresh}, Continues: len(steps) > 0, Done: repeatable()})
	}
	return statement.Plan{Steps: steps}, nil
}

// planFailoverChange disables an enabled subscription during the change, because the change also alters the slot, which must not be in use.
func planFailoverChange(s Subscription, change string, enabled bool) []statement.Step {
	alter := func(clause string) statement.Step {
		altered := statement.New(alterSubscription(s.Name)+clause, s.Owner)
		altered.Secrets = connInfoSecrets(s.ConnInfo)
		return statement.Step{Database: s.Database, Statements: []statement.Statement{altered}, Continues: true}
	}
	set, enable := alter(" SET ("+change+")"), alter(" ENABLE")
	if set.Done = repeatable(); !enabled {
		return []statement.Step{set}
	}
	set.Undo = []statement.Step{enable}
	return []statement.Step{alter(" DISABLE"), set, enable}
}

// planDetachment stops a subscription for good, and leaves its slot alone.
func planDetachment(have Subscription, newName string) statement.Step {
	step := statement.Step{Database: have.Database}
	clauses := []string{" DISABLE", " SET (slot_name = NONE)"}
	if newName != have.Name {
		clauses = append(clauses, " RENAME TO "+sqltext.Identifier(newName))
	}
	for _, clause := range clauses {
		step.Statements = append(step.Statements, statement.New(alterSubscription(have.Name)+clause, have.Owner))
	}
	return step
}

func planSubscriptionDrop(have Subscription, dropSlot bool) statement.Plan {
	drop := statement.New("DROP SUBSCRIPTION "+sqltext.Identifier(have.Name), have.Owner).With(have.object().Dropped())
	drop.Secrets = connInfoSecrets(have.ConnInfo)
	keepingSlot := statement.InTransaction(have.Database, append(planDetachment(have, have.Name).Statements, drop)...)
	if !dropSlot {
		return keepingSlot
	}
	drop.Cascades = []string{"replication slot " + have.slotName() + " on the publisher"}
	return statement.Plan{Steps: []statement.Step{{
		Database: have.Database, Statements: []statement.Statement{drop}, Done: new(subscriptionNamed(have.Name).Negated()),
		Fallback: &statement.Fallback{
			Codes: []string{pgerror.ConnectionFailure, pgerror.InternalError}, Reason: "the publisher or the slot there cannot be reached", Step: keepingSlot.Steps[0],
		},
	}}}
}

// withConnInfo puts a CONNECTION clause between two parts of a statement.
func withConnInfo(before, connInfo, after string, rights ...string) statement.Statement {
	s := masked(func(secret func(string) string) string {
		return before + " CONNECTION " + sqltext.Literal(secret(connInfo)) + after
	}, rights...)
	s.Secrets, s.Unlogged = connInfoSecrets(connInfo), true
	return s
}
