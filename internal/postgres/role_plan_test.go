package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanRoleCreate(t *testing.T) {
	create := func(want RoleChange) statement.Plan { return planRoleCreate(nil, want, serverOfVersion(16)) }
	checkPlans(t, []planCase{{
		reason: "defaults are not mentioned, because most admins may not even say NOSUPERUSER",
		plan:   create(RoleChange{Role: newRole("picker")}),
		script: `-- In database "postgres":
			CREATE ROLE "picker";`,
		rights: []string{}, effects: []statement.Effect{roleObject("picker").Created("")},
	}, {
		reason: "every attribute has a clause",
		plan: create(RoleChange{Role: Role{
			Name: "picker", Superuser: true, CreateDB: true, CreateRole: true, Login: true, Replication: true, BypassRLS: true, ValidUntil: "2030-01-01",
		}}),
		script: `-- In database "postgres":
			CREATE ROLE "picker" SUPERUSER CREATEDB CREATEROLE NOINHERIT LOGIN REPLICATION BYPASSRLS CONNECTION LIMIT 0 VALID UNTIL '2030-01-01';`,
	}, {
		reason: "a verifier is as secret as its password",
		plan:   create(RoleChange{Role: newRole("picker"), Password: new("SCRAM-SHA-256$4096:c2FsdA==$a2V5:a2V5")}),
		script: `-- In database "postgres":
			CREATE ROLE "picker" PASSWORD '(hidden)';`,
		sent: `CREATE ROLE "picker" PASSWORD 'SCRAM-SHA-256$4096:c2FsdA==$a2V5:a2V5'`, secrets: []string{"SCRAM-SHA-256$4096:c2FsdA==$a2V5:a2V5"},
	}, {
		reason: "the comment, memberships and settings share the transaction, and only a member may name the role to assume",
		plan: create(RoleChange{MemberOf: &[]string{"crew", "Barn Staff"}, Role: Role{
			Name: `Pick"er`, Comment: "Ann's", Inherit: true, ConnectionLimit: -1, ValidUntil: NeverExpires,
			Settings: RoleSettings{SearchPath: []string{"$user", "a, b"}, AssumeRole: "crew", StatementTimeout: 30000, IdleInTransactionTimeout: 500},
		}}),
		script: `-- In database "postgres", in one transaction:
			CREATE ROLE "Pick""er";
			COMMENT ON ROLE "Pick""er" IS 'Ann''s';
			GRANT "Barn Staff" TO "Pick""er";
			GRANT "crew" TO "Pick""er";
			ALTER ROLE "Pick""er" SET search_path TO '$user', 'a, b';
			ALTER ROLE "Pick""er" SET role TO 'crew';
			ALTER ROLE "Pick""er" SET statement_timeout TO 30000;
			ALTER ROLE "Pick""er" SET idle_in_transaction_session_timeout TO 500;`,
		rights: []string{"crew"},
	}, {
		reason: "the interim role of a replacement is renamed, and has no password that the configuration does not give",
		plan:   planRoleCreate(&Role{Name: "interim"}, RoleChange{Role: Role{Name: "picker", Login: true}}, serverOfVersion(16)),
		script: `-- In database "postgres", in one transaction:
			ALTER ROLE "interim" RENAME TO "picker";
			ALTER ROLE "picker" LOGIN PASSWORD NULL;`,
	}})
}

func TestPlanRoleUpdate(t *testing.T) {
	update := func(have Role, want RoleChange) statement.Plan {
		return statement.InTransaction("postgres", planRoleUpdate(have, want, serverOfVersion(16))...)
	}
	full := Role{
		Name: "picker", Comment: "Picks", Superuser: true, CreateDB: true, CreateRole: true, Login: true, Replication: true, BypassRLS: true,
		ConnectionLimit: 5, ValidUntil: "2030-01-01 00:00:00+00",
		Settings: RoleSettings{SearchPath: []string{"barn"}, AssumeRole: "crew", StatementTimeout: 1, IdleInTransactionTimeout: 1},
	}
	member := Role{Name: "picker", Memberships: []Membership{
		{Role: "crew", Grantor: "admin", Admin: true}, {Role: "guests", Grantor: "foreman"}, {Role: "made", Grantor: "postgres", Implicit: true},
	}}
	checkPlans(t, []planCase{{
		reason: "an unchanged role needs nothing",
		plan:   update(full, RoleChange{Role: full}),
	}, {
		reason: "a return to the defaults undoes each attribute and resets each setting",
		plan:   update(full, RoleChange{Role: newRole("picker")}),
		script: `-- In database "postgres", in one transaction:
			ALTER ROLE "picker" NOSUPERUSER NOCREATEDB NOCREATEROLE INHERIT NOLOGIN NOREPLICATION NOBYPASSRLS CONNECTION LIMIT -1 VALID UNTIL 'infinity';
			COMMENT ON ROLE "picker" IS '';
			ALTER ROLE "picker" RESET search_path;
			ALTER ROLE "picker" RESET role;
			ALTER ROLE "picker" RESET statement_timeout;
			ALTER ROLE "picker" RESET idle_in_transaction_session_timeout;`,
		rights: []string{},
	}, {
		reason: "an empty password is removed",
		plan:   update(Role{Name: "picker"}, RoleChange{Role: Role{Name: "picker"}, Password: new("")}),
		script: `-- In database "postgres":
			ALTER ROLE "picker" PASSWORD NULL;`,
	}, {
		reason: "a rename comes before the password, because a rename clears an md5 hash",
		plan:   update(Role{Name: "picker"}, RoleChange{Role: Role{Name: "Packer", Comment: "Packs"}, Password: new("md5abc")}),
		script: `-- In database "postgres", in one transaction:
			ALTER ROLE "picker" RENAME TO "Packer";
			ALTER ROLE "Packer" PASSWORD '(hidden)';
			COMMENT ON ROLE "Packer" IS 'Packs';`,
		sent: `ALTER ROLE "Packer" PASSWORD 'md5abc'`, secrets: []string{"md5abc"},
		effects: []statement.Effect{roleObject("picker").Renamed("Packer")},
	}, {
		reason: "the order of a search path matters",
		plan: update(Role{Name: "picker", Settings: RoleSettings{SearchPath: []string{"barn", "shed"}}},
			RoleChange{Role: Role{Name: "picker", Settings: RoleSettings{SearchPath: []string{"shed", "barn"}}}}),
		script: `-- In database "postgres":
			ALTER ROLE "picker" SET search_path TO 'shed', 'barn';`,
	}, {
		reason: "memberships that are not managed stay",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}}),
	}, {
		reason: "a list that is taken out ends what it had listed, and nothing else",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}, Leaves: []string{"guests"}}),
		script: `-- In database "postgres":
			REVOKE "guests" FROM "picker" GRANTED BY "foreman";`,
	}, {
		reason: "a membership that is gone or implicit cannot be left",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}, Leaves: []string{"gone", "made"}}),
	}, {
		reason: "a list that is still there beats what it once had",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}, MemberOf: &[]string{"crew", "guests"}, Leaves: []string{"guests"}}),
	}, {
		reason: "only memberships that come or go are touched, and a creator's implicit membership stays",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}, MemberOf: &[]string{"crew", "drivers"}}),
		script: `-- In database "postgres", in one transaction:
			GRANT "drivers" TO "picker";
			REVOKE "guests" FROM "picker" GRANTED BY "foreman";`,
		rights: []string{"foreman"},
	}, {
		reason: "an implicit membership gives no rights, so a listed role is still granted",
		plan:   update(member, RoleChange{Role: Role{Name: "picker"}, MemberOf: &[]string{"crew", "guests", "made"}}),
		script: `-- In database "postgres":
			GRANT "made" TO "picker";`,
	}})
}
