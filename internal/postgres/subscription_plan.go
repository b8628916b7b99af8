package postgres

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func subscriptionNamed(name string) statement.Query {
	return statement.Select(`SELECT FROM pg_subscription WHERE subname = $1
		AND subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())`, name)
}

// planSubscriptionTrial goes before a create with a slot. Only CREATE SUBSCRIPTION makes a slot, and only as a statement of
// its own, whose failure the server logs with the password unless the admin can mute that. The trial meets most causes of
// failure inside a transaction, where the statement can be hidden.
func planSubscriptionTrial(want Subscription) statement.Step {
	name := "SUBSCRIPTION " + sqltext.Identifier(want.Name)
	create := withConnInfo("CREATE "+name, want.ConnInfo,
		" PUBLICATION "+sqltext.Identifiers(want.Publications)+" WITH (create_slot = false, enabled = false, slot_name = NONE, copy_data = false)")
	return statement.Step{Database: want.Database, Statements: []statement.Statement{create, statement.New("DROP " + name)}}
}

func planSubscriptionCreate(want Subscription, createSlot bool) statement.Plan {
	options := fmt.Sprintf("create_slot = %t, enabled = %t", createSlot, want.Enabled)
	if want.Slot != "" {
		options += ", slot_name = " + sqltext.Literal(want.Slot)
	}
	plan := statement.InTransaction(want.Database, withConnInfo("CREATE SUBSCRIPTION "+sqltext.Identifier(want.Name), want.ConnInfo,
		" PUBLICATION "+sqltext.Identifiers(want.Publications)+" WITH ("+options+")").With(want.object().Created("")))
	if createSlot {
		plan.Steps[0].Done = new(subscriptionNamed(want.Name))
	}
	return plan
}

func planSubscriptionUpdate(have, want Subscription) statement.Plan {
	alter := "ALTER SUBSCRIPTION " + sqltext.Identifier(want.Name)
	setPublications := alter + " SET PUBLICATION " + sqltext.Identifiers(want.Publications)
	republish := !slices.Equal(slices.Sorted(slices.Values(have.Publications)), slices.Sorted(slices.Values(want.Publications)))
	var statements []statement.Statement
	if want.ConnInfo != "" && want.ConnInfo != have.ConnInfo {
		statements = append(statements, withConnInfo(alter, want.ConnInfo, "", have.Owner))
	}
	if want.Enabled && !have.Enabled {
		statements = append(statements, statement.New(alter+" ENABLE", have.Owner))
	} else if have.Enabled && !want.Enabled {
		statements = append(statements, statement.New(alter+" DISABLE", have.Owner))
	}
	if republish && !want.Enabled {
		statements = append(statements, statement.New(setPublications+" WITH (refresh = false)", have.Owner))
	}
	plan := statement.InTransaction(want.Database, statements...)
	// Only an enabled subscription can fetch its list of tables, so enabling a subscription catches up on that too.
	if want.Enabled && (republish || !have.Enabled) {
		refresh := statement.New(setPublications, have.Owner)
		refresh.Secrets = connInfoSecrets(want.ConnInfo)
		plan.Steps = append(plan.Steps, statement.Step{
			Database: want.Database, Statements: []statement.Statement{refresh}, Continues: len(plan.Steps) > 0,
			Done: new(statement.Select("SELECT WHERE false")), // It is safe to repeat.
		})
	}
	return plan
}

func planSubscriptionDrop(have Subscription, dropSlot bool) statement.Plan {
	name := "SUBSCRIPTION " + sqltext.Identifier(have.Name)
	drop := statement.New("DROP "+name, have.Owner).With(have.object().Dropped())
	drop.Secrets = connInfoSecrets(have.ConnInfo)
	keepingSlot := statement.InTransaction(have.Database,
		statement.New("ALTER "+name+" DISABLE", have.Owner), statement.New("ALTER "+name+" SET (slot_name = NONE)", have.Owner), drop)
	if !dropSlot {
		return keepingSlot
	}
	drop.Cascades = []string{"replication slot " + cmp.Or(have.Slot, have.Name) + " on the publisher"}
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
