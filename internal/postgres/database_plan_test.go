package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanDatabaseCreate(t *testing.T) {
	// The name ends with the start of the SHA-256 of "orchard". A later release must find what this one has left.
	const interim = "terraform_creating_68566dc699f6bb9e"
	const dropInterim = `-- In database "postgres", outside a transaction:
		DROP DATABASE "terraform_creating_68566dc699f6bb9e" WITH (FORCE); -- blocks reads and writes of database "terraform_creating_68566dc699f6bb9e"`
	checkPlans(t, []planCase{{
		reason: "the real name and connections come last, the admin is the default owner, and template0's own tablespace is not named",
		plan: planDatabaseCreate(Database{
			Name: "orchard", Template: "template0", Encoding: "UTF8", Tablespace: "pg_default", AllowConnections: true, ConnectionLimit: -1,
		}, nil, nil, nil, serverOfVersion(16)),
		script: `-- In database "postgres", outside a transaction:
			CREATE DATABASE "terraform_creating_68566dc699f6bb9e" OWNER "admin" TEMPLATE "template0" ALLOW_CONNECTIONS false CONNECTION LIMIT -1 ENCODING 'UTF8';
			-- In database "postgres", in one transaction:
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" ALLOW_CONNECTIONS true CONNECTION LIMIT -1 IS_TEMPLATE false;
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" RENAME TO "orchard";`,
		undo: map[int]string{1: dropInterim}, rights: []string{"admin"},
		effects: []statement.Effect{
			{Verb: statement.Creates, Object: databaseObject(interim), To: "admin", Template: "template0"}, databaseObject(interim).Renamed("orchard"),
		},
	}, {
		reason: "a copy blocks logins to its template, and becomes a template only once it need not be dropped again",
		plan: planDatabaseCreate(Database{
			Name: "orchard", Owner: "Farmer", Comment: "Ann's", Template: "Seed Bed", Collate: "C", CType: "en_US.utf8", Tablespace: "pg_default",
			ConnectionLimit: 5, IsTemplate: true,
		}, nil, &Database{Owner: "sower"}, nil, serverOfVersion(16)),
		script: `-- In database "postgres", outside a transaction:
			CREATE DATABASE "terraform_creating_68566dc699f6bb9e" OWNER "admin" TEMPLATE "Seed Bed" ALLOW_CONNECTIONS false CONNECTION LIMIT 5 LC_COLLATE 'C' LC_CTYPE 'en_US.utf8' TABLESPACE 'pg_default'; -- blocks logins to database "Seed Bed"
			-- In database "postgres", in one transaction:
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" ALLOW_CONNECTIONS false CONNECTION LIMIT 5 IS_TEMPLATE true;
			COMMENT ON DATABASE "terraform_creating_68566dc699f6bb9e" IS 'Ann''s';
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" OWNER TO "Farmer";
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" RENAME TO "orchard";`,
		undo: map[int]string{1: dropInterim}, rights: []string{"Farmer", "admin", "sower"},
	}, {
		reason: "DEFAULT in any case is the server's choice, and the leftover of a killed run is dropped first",
		plan: planDatabaseCreate(Database{Name: "orchard", Template: "default", Encoding: "DEFAULT", Collate: "Default", Tablespace: "DEFAULT"},
			&Database{Name: interim, Owner: "admin"}, nil, nil, serverOfVersion(16)),
		script: dropInterim + `
			-- In database "postgres", outside a transaction:
			CREATE DATABASE "terraform_creating_68566dc699f6bb9e" OWNER "admin" TEMPLATE "template1" ALLOW_CONNECTIONS false CONNECTION LIMIT 0; -- blocks logins to database "template1"
			-- In database "postgres":
			ALTER DATABASE "terraform_creating_68566dc699f6bb9e" RENAME TO "orchard";`,
		undo: map[int]string{2: dropInterim}, rights: []string{"admin"},
	}})
	if got, want := interimDatabaseName(sqltext.Unknown), "terraform_creating_(known after apply)"; got != want {
		t.Errorf("a preview of an unknown name shows %q, want %q", got, want)
	}
}

func TestPlanDatabaseUpdate(t *testing.T) {
	server := serverOfVersion(16)
	orchard := Database{Name: "orchard", Owner: "farmer", Tablespace: "pg_default", AllowConnections: true, ConnectionLimit: -1}
	heirsAccess := acl.List{"heir": {{Grantor: "farmer", Privilege: acl.Connect}, {Grantor: "farmer", Privilege: acl.Create, Grantable: true}}}
	checkPlans(t, []planCase{{
		reason: "an unchanged database needs nothing",
		plan:   planDatabaseUpdate(orchard, orchard, nil, false, server),
	}, {
		reason: "an empty owner and an empty tablespace are left as they are",
		plan:   planDatabaseUpdate(Database{Name: "orchard", Owner: "farmer", Tablespace: "fast"}, Database{Name: "orchard"}, nil, false, server),
	}, {
		reason: "the default tablespace is pg_default",
		plan:   planDatabaseUpdate(Database{Name: "orchard", Tablespace: "pg_default"}, Database{Name: "orchard", Tablespace: "default"}, nil, false, server),
	}, {
		reason: "a new limit blocks nobody",
		plan:   planDatabaseUpdate(orchard, Database{Name: "orchard", AllowConnections: true, ConnectionLimit: 5}, nil, false, server),
		script: `-- In database "postgres":
			ALTER DATABASE "orchard" ALLOW_CONNECTIONS true CONNECTION LIMIT 5 IS_TEMPLATE false;`,
		rights: []string{"farmer"},
	}, {
		reason: "a move cannot run in a transaction, and the rename comes last so that a failure leaves the old name",
		plan: planDatabaseUpdate(orchard, Database{
			Name: `New "Orchard"`, Owner: "heir", Comment: "Moved", Tablespace: "Fast", AllowConnections: true, ConnectionLimit: -1,
		}, nil, false, server),
		script: `-- In database "postgres", outside a transaction:
			ALTER DATABASE "orchard" SET TABLESPACE "Fast"; -- blocks logins to database "orchard"
			-- In database "postgres", in one transaction:
			COMMENT ON DATABASE "orchard" IS 'Moved';
			ALTER DATABASE "orchard" OWNER TO "heir";
			ALTER DATABASE "orchard" RENAME TO "New ""Orchard"""; -- blocks logins to database "orchard"`,
		rights:  []string{"farmer", "heir"},
		effects: []statement.Effect{databaseObject("orchard").GivenTo("heir"), databaseObject("orchard").Renamed(`New "Orchard"`)},
	}, {
		reason: "REASSIGN OWNED also takes databases and tablespaces, so they go back with the heir's privileges",
		plan: planDatabaseUpdate(orchard, Database{Name: "orchard", Owner: "heir", AllowConnections: true, ConnectionLimit: -1},
			&contentsHandOver{shared: []sharedObject{{"DATABASE", "meadow", heirsAccess}, {"DATABASE", "orchard", nil}, {"TABLESPACE", "fast", nil}}}, false, server),
		script: `-- In database "orchard", in one transaction:
			ALTER DATABASE "orchard" OWNER TO "heir";
			REASSIGN OWNED BY "farmer" TO "heir"; -- blocks reads and writes of the tables that "farmer" owns
			ALTER DATABASE "meadow" OWNER TO "farmer";
			GRANT CONNECT ON DATABASE "meadow" TO "heir";
			GRANT CREATE ON DATABASE "meadow" TO "heir" WITH GRANT OPTION;
			ALTER DATABASE "orchard" OWNER TO "farmer";
			ALTER TABLESPACE "fast" OWNER TO "farmer";
			-- In database "postgres":
			ALTER DATABASE "orchard" OWNER TO "heir";`,
		rights: []string{"farmer", "heir"},
	}, {
		reason: "a closed database is opened before its contents are handed over",
		plan: planDatabaseUpdate(Database{Name: "orchard", Owner: "farmer", ConnectionLimit: -1},
			Database{Name: "orchard", Owner: "heir", AllowConnections: true, ConnectionLimit: -1}, &contentsHandOver{}, false, server),
		script: `-- In database "postgres":
			ALTER DATABASE "orchard" ALLOW_CONNECTIONS true CONNECTION LIMIT -1 IS_TEMPLATE false;
			-- In database "orchard", in one transaction:
			ALTER DATABASE "orchard" OWNER TO "heir";
			REASSIGN OWNED BY "farmer" TO "heir"; -- blocks reads and writes of the tables that "farmer" owns
			-- In database "postgres":
			ALTER DATABASE "orchard" OWNER TO "heir";`,
	}})
}

func TestPlanDatabaseHandsOverContents(t *testing.T) {
	for _, c := range []struct {
		reason, owner, newOwner, oldOwner string
		want                              bool
	}{
		{"a new owner gets the contents on request", "farmer", "heir", "farmer", true},
		{"nothing moves without the request", "farmer", "heir", "", false},
		{"nothing moves if the owner stays", "farmer", "farmer", "farmer", false},
		{"nothing moves if the owner is not managed", "farmer", "", "farmer", false},
		{"an admin that was the owner gives its objects up", "admin", "heir", "admin", true},
		{"an admin that has only inherited the database keeps its objects", "admin", "heir", "farmer", false},
	} {
		if got := handsOverContents(Database{Owner: c.owner}, Database{Owner: c.newOwner}, c.oldOwner, serverOfVersion(16)); got != c.want {
			t.Errorf("%s: got %t", c.reason, got)
		}
	}
}

func TestPlanDatabaseDrop(t *testing.T) {
	drop := func(major int, have Database) statement.Plan {
		return statement.Plan{Steps: planDatabaseDrop(have, databaseContents{}, serverOfVersion(major))}
	}
	endSessions := func(database string) string {
		return "SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity WHERE datname = " + database +
			" AND pid <> pg_catalog.pg_backend_pid() AND " + mayEndSession + ";"
	}
	checkPlans(t, []planCase{{
		reason: "PostgreSQL 13 ends the sessions itself, and the admin may end some that the owner may not",
		plan:   drop(13, Database{Name: "orchard", Owner: "farmer"}),
		script: `-- In database "postgres", outside a transaction:
			DROP DATABASE "orchard" WITH (FORCE); -- blocks reads and writes of database "orchard"
			-- In database "postgres", outside a transaction, only if the owner may not end another role's session:
			` + endSessions("'orchard'") + `
			DROP DATABASE "orchard" WITH (FORCE); -- blocks reads and writes of database "orchard"`,
		rights: []string{"farmer"}, effects: []statement.Effect{databaseObject("orchard").Dropped()},
	}, {
		reason: "PostgreSQL 12 has no FORCE, so the admin and the owner each end what they may",
		plan:   drop(12, Database{Name: "Ann's", Owner: "farmer"}),
		script: `-- In database "postgres", outside a transaction:
			` + strings.Repeat(endSessions("'Ann''s'")+"\n", 2) + `DROP DATABASE "Ann's"; -- blocks reads and writes of database "Ann's"`,
	}, {
		reason: "a template cannot be dropped, and becomes a template again if the drop fails",
		plan:   drop(16, Database{Name: "orchard", Owner: "admin", IsTemplate: true, AllowConnections: true, ConnectionLimit: 5}),
		script: `-- In database "postgres":
			ALTER DATABASE "orchard" ALLOW_CONNECTIONS true CONNECTION LIMIT 5 IS_TEMPLATE false;
			-- In database "postgres", outside a transaction:
			DROP DATABASE "orchard" WITH (FORCE); -- blocks reads and writes of database "orchard"`,
		undo: map[int]string{1: `-- In database "postgres":
			ALTER DATABASE "orchard" ALLOW_CONNECTIONS true CONNECTION LIMIT 5 IS_TEMPLATE true;`},
	}})
}

func TestPlanDatabaseDropNamesTheTablesThatAreLost(t *testing.T) {
	tables := []string{"barn.apples"}
	if got := planDatabaseDrop(Database{Name: "orchard"}, databaseContents{tables: tables}, serverOfVersion(16))[0].Statements[0].Loses; !slices.Equal(got, tables) {
		t.Errorf("got %q, want %q", got, tables)
	}
}

func TestPlanDatabaseClosesTheProvidersOwnSessions(t *testing.T) {
	server, orchard := serverOfVersion(16), Database{Name: "orchard"}
	for _, c := range []struct {
		reason       string
		step         statement.Step
		disconnects  string
		awaitsOthers bool
	}{
		{"a template must be unused", planTemplateCopy(Database{Name: "copy", Template: "orchard"}, nil, server), "orchard", true},
		{"template0 takes no connections", planTemplateCopy(Database{Name: "copy", Template: "template0"}, nil, server), "", false},
		{"a rename needs an unused database", planDatabaseUpdate(orchard, Database{Name: "grove"}, nil, false, server).Steps[0], "orchard", true},
		{"a move needs an unused database", planDatabaseUpdate(orchard, Database{Name: "orchard", Tablespace: "fast"}, nil, false, server).Steps[0], "orchard", true},
		{"a comment disturbs no session", planDatabaseUpdate(orchard, Database{Name: "orchard", Comment: "Apples"}, nil, false, server).Steps[0], "", false},
		{"a drop ends the other sessions", planDatabaseDrop(orchard, databaseContents{}, server)[0], "orchard", false},
	} {
		if c.step.Disconnects != c.disconnects || (c.step.Obstacles != nil) != c.awaitsOthers {
			t.Errorf("%s: the step disconnects %q and waits for %v", c.reason, c.step.Disconnects, c.step.Obstacles)
		}
	}
}

func TestPlanDatabaseCreateIsNeverMoreOpenThanItsPredecessor(t *testing.T) {
	create := func(owner string, superuser bool, public acl.Privileges) statement.Plan {
		server := serverOfVersion(16)
		server.Superuser = superuser
		return planDatabaseCreate(newDatabase("orchard", owner), nil, nil, []Predecessor{predecessorGiving(acl.Public, public)}, server)
	}
	spelled := strings.NewReplacer("$new", `"terraform_creating_68566dc699f6bb9e"`).Replace
	undo := map[int]string{1: spelled(`-- In database "postgres", outside a transaction:
		DROP DATABASE $new WITH (FORCE); -- blocks reads and writes of database $new`)}
	script := func(creator string, rest ...string) string {
		return spelled(`-- In database "postgres", outside a transaction:
			CREATE DATABASE $new OWNER "` + creator + `" TEMPLATE "template0" ALLOW_CONNECTIONS false CONNECTION LIMIT -1;
			-- In database "postgres", in one transaction:
			ALTER DATABASE $new ALLOW_CONNECTIONS true CONNECTION LIMIT -1 IS_TEMPLATE false;
			` + strings.Join(rest, ";\n") + ";")
	}
	const give, rename, revoke = `ALTER DATABASE $new OWNER TO "farmer"`, `ALTER DATABASE $new RENAME TO "orchard"`, `REVOKE CONNECT, TEMPORARY ON DATABASE "orchard" FROM "public"`
	checkPlans(t, []planCase{
		{reason: "nobody can connect until PUBLIC is shut out", plan: create("farmer", true, 0), script: script("farmer", rename, revoke), undo: undo, rights: []string{"farmer"}},
		{reason: "an ordinary admin must still get in", plan: create("farmer", false, 0), script: script("admin", give, rename, revoke, `GRANT CONNECT ON DATABASE "orchard" TO "admin"`), undo: undo},
		{reason: "an admin gets into its own database", plan: create("", false, 0), script: script("admin", rename, revoke), undo: undo},
		{reason: "an open database is replaced by an open one", plan: create("farmer", false, acl.Connect|acl.Temporary), script: script("admin", give, rename), undo: undo},
	})
}

func TestPlanDatabaseCreateClosesThePublicSchemaBeforeOthersGetIn(t *testing.T) {
	server, old := serverOfVersion(16), predecessorGiving(acl.Public, acl.Connect|acl.Temporary)
	server.Superuser, old.ClosedSchema = false, acl.Usage
	spelled := strings.NewReplacer("$new", `"terraform_creating_68566dc699f6bb9e"`).Replace
	drop := func(name string) string {
		return spelled(`-- In database "postgres", outside a transaction:
			DROP DATABASE ` + name + ` WITH (FORCE); -- blocks reads and writes of database ` + name)
	}
	checkPlans(t, []planCase{{
		reason: "only the admin gets in until the schema is closed, and a failure leaves no open database",
		plan:   planDatabaseCreate(newDatabase("orchard", ""), nil, nil, []Predecessor{old}, server),
		script: spelled(`-- In database "postgres", outside a transaction:
			CREATE DATABASE $new OWNER "admin" TEMPLATE "template0" ALLOW_CONNECTIONS false CONNECTION LIMIT -1;
			-- In database "postgres", in one transaction:
			ALTER DATABASE $new ALLOW_CONNECTIONS true CONNECTION LIMIT -1 IS_TEMPLATE false;
			ALTER DATABASE $new RENAME TO "orchard";
			REVOKE CONNECT ON DATABASE "orchard" FROM PUBLIC;
			-- In database "orchard":
			REVOKE USAGE ON SCHEMA "public" FROM PUBLIC;
			-- In database "postgres":
			GRANT CONNECT ON DATABASE "orchard" TO PUBLIC;`),
		undo: map[int]string{1: drop("$new"), 2: drop(`"orchard"`), 3: drop(`"orchard"`)},
	}})
}
