package postgres

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func slotObject(name string) statement.Object {
	return statement.Object{Kind: statement.Slot, Name: name}
}

func slotNamed(name string) statement.Query {
	return statement.Select(`SELECT FROM pg_replication_slots WHERE slot_name = $1`, name)
}

func createSlotStatement(want Slot) statement.Statement {
	kind, arguments := "physical", sqltext.Literal(want.Name)
	if want.Plugin != "" {
		kind, arguments = "logical", arguments+", "+sqltext.Literal(want.Plugin)
	}
	if want.Failover {
		arguments += ", failover => true"
	}
	return statement.New("SELECT pg_catalog.pg_create_" + kind + "_replication_slot(" + arguments + ")")
}

func planSlotCreate(want Slot, providerDatabase string) statement.Plan {
	return statement.Plan{Steps: []statement.Step{{
		Database: cmp.Or(want.Database, providerDatabase), Done: new(slotNamed(want.Name)),
		Statements: []statement.Statement{createSlotStatement(want).With(slotObject(want.Name).Created(""))},
	}}}
}

// planSlotUpdate leaves a slot that is in use to its subscription, which comes later in the apply and is the only one that can free it.
func planSlotUpdate(have, want Slot, server statement.Server) (statement.Plan, error) {
	switch {
	case have.Failover == want.Failover:
		return statement.Plan{}, nil
	case have.Active:
		return statement.Plan{Warnings: []statement.Warning{{
			Summary: fmt.Sprintf("Replication slot %s is in use, and still has failover = %t", have.Name, have.Failover),
			Detail:  "PostgreSQL changes only an idle slot. The same value of failover on its subscription changes the slot too. Stop any other consumer, and apply again.",
		}}}, server.Require(17, failoverOption)
	}
	return statement.Plan{Steps: []statement.Step{{
		Database: want.Database, Done: repeatable(), ReplicationProtocol: true,
		Statements: []statement.Statement{statement.New(fmt.Sprintf("ALTER_REPLICATION_SLOT %s (FAILOVER %t)", sqltext.Identifier(want.Name), want.Failover))},
	}}}, server.Require(17, failoverOption)
}

func slotConsumer(name string) *statement.Obstacles {
	return &statement.Obstacles{
		Query:   statement.Select(`SELECT active_pid FROM pg_replication_slots WHERE slot_name = $1 AND active`, name),
		Problem: fmt.Sprintf("replication slot %q is active for PID", name), Fix: "stop the slot's consumer first",
	}
}

func planSlotDrop(name, providerDatabase string) statement.Plan {
	return statement.Plan{Steps: []statement.Step{{
		Database: providerDatabase, Done: new(slotNamed(name).Negated()), Obstacles: slotConsumer(name),
		Statements: []statement.Statement{statement.New("SELECT pg_catalog.pg_drop_replication_slot(" + sqltext.Literal(name) + ")").With(slotObject(name).Dropped())},
	}}}
}
