package postgres

import (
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

func planSlotCreate(want Slot, providerDatabase string) statement.Plan {
	database, call := providerDatabase, "pg_create_physical_replication_slot("+sqltext.Literal(want.Name)+")"
	if want.Plugin != "" {
		database, call = want.Database, "pg_create_logical_replication_slot("+sqltext.Literal(want.Name)+", "+sqltext.Literal(want.Plugin)+")"
	}
	return statement.Plan{Steps: []statement.Step{{
		Database: database, Done: new(slotNamed(want.Name)),
		Statements: []statement.Statement{statement.New("SELECT pg_catalog." + call).With(slotObject(want.Name).Created(""))},
	}}}
}

func planSlotDrop(name, providerDatabase string) statement.Plan {
	return statement.Plan{Steps: []statement.Step{{
		Database: providerDatabase, Done: new(slotNamed(name).Negated()),
		Statements: []statement.Statement{statement.New("SELECT pg_catalog.pg_drop_replication_slot(" + sqltext.Literal(name) + ")").With(slotObject(name).Dropped())},
		Obstacles: &statement.Obstacles{
			Query:   statement.Select(`SELECT active_pid FROM pg_replication_slots WHERE slot_name = $1 AND active`, name),
			Problem: fmt.Sprintf("replication slot %q is active for PID", name), Fix: "stop the slot's consumer first",
		},
	}}}
}
