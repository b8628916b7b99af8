package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func interimDatabaseName(name string) string {
	if name == sqltext.Unknown {
		return interimPrefix(creating) + sqltext.Unknown
	}
	return interimName(creating, name)
}

func databaseLock(name string) string { return "database " + name }

func databaseNamed(name string) statement.Query {
	return statement.Select(`SELECT FROM pg_database WHERE datname = $1`, name)
}

// planDatabaseCreate makes the database under an interim name. The copy can take long and goes on even if the provider
// is killed. This way no database of the real name exists without a state, and the next attempt drops the leftover.
//
// The interim database takes no connections, since one would block the rename. An admin that is no superuser owns it, because
// only inside the transaction of the rename can it borrow the owner's rights unseen.
func planDatabaseCreate(want Database, leftover, template *Database, predecessors []Predecessor, server statement.Server) statement.Plan {
	want.Owner = cmp.Or(want.Owner, server.Admin)
	interim := want
	interim.Name, interim.Comment, interim.IsTemplate, interim.AllowConnections = interimDatabaseName(want.Name), "", false, false
	if !server.Superuser {
		interim.Owner = server.Login
	}
	var steps []statement.Step
	if leftover != nil {
		steps = planDatabaseDrop(*leftover, databaseContents{}, server)
	}
	closing := planAsClosedAs(predecessors, databaseObject(want.Name), "DATABASE "+sqltext.Identifier(want.Name),
		acl.Builtin(acl.OnDatabase, want.Owner, server.Major), want.Owner, want.Owner)
	shutsAdminOut := want.Owner != interim.Owner
	closesConnect := slices.ContainsFunc(closing, func(s statement.Statement) bool { return s.Effect.Privileges&acl.Connect != 0 })
	if shutsAdminOut && closesConnect {
		closing = append(closing, planAdminConnect(want.Name, server, want.Owner))
	}
	named := want
	var inside []statement.Step
	if len(predecessors) > 0 && predecessors[0].ClosedSchema != 0 {
		// A schema can be closed only from inside its database, which lets in nobody but its owner and the admin until then.
		named.AllowConnections, named.ConnectionLimit, named.IsTemplate = true, -1, false
		open := planDatabaseAlter(named, want, server)
		if !closesConnect {
			shut, reopen := planAdminOnly(want, shutsAdminOut, server)
			closing, open.Statements = append(closing, shut...), append(open.Statements, reopen...)
		}
		if inside = []statement.Step{planClosedSchema(want, predecessors[0].ClosedSchema)}; len(open.Statements) > 0 {
			inside = append(inside, open)
		}
		for i := range inside {
			inside[i].Continues, inside[i].Undo = true, planDatabaseDrop(named, databaseContents{}, server)
		}
	}
	finish := planDatabaseAlter(interim, named, server)
	finish.Statements, finish.Continues, finish.Undo = append(finish.Statements, closing...), true, planDatabaseDrop(interim, databaseContents{}, server)
	return statement.Plan{Steps: slices.Concat(steps, []statement.Step{planTemplateCopy(interim, template, server), finish}, inside)}
}

// planAdminOnly takes CONNECT on a new database from PUBLIC for a while.
func planAdminOnly(d Database, adminNeedsGrant bool, server statement.Server) (shut, reopen []statement.Statement) {
	connect := "CONNECT ON DATABASE " + sqltext.Identifier(d.Name)
	shut = []statement.Statement{statement.New("REVOKE "+connect+" FROM PUBLIC", d.Owner)}
	reopen = []statement.Statement{statement.New("GRANT "+connect+" TO PUBLIC", d.Owner)}
	if adminNeedsGrant {
		shut = append(shut, planAdminConnect(d.Name, server, d.Owner))
		reopen = append(reopen, statement.New("REVOKE "+connect+" FROM "+sqltext.Identifier(server.Login), d.Owner))
	}
	return shut, reopen
}

func planClosedSchema(d Database, privileges acl.Privileges) statement.Step {
	revoke := statement.New(acl.Change{Revoke: true, Privileges: privileges}.SQL("PUBLIC", "SCHEMA "+sqltext.Identifier(DefaultSchema), ""), d.Owner)
	if d.Template != "template0" { // Any other may lack the schema.
		revoke.SQL = "DO " + sqltext.Literal("BEGIN "+revoke.SQL+"; EXCEPTION WHEN invalid_schema_name THEN END")
	}
	revoke.Effect = statement.Effect{Verb: statement.Closes, Object: schemaObject(d.Name, DefaultSchema), Privileges: privileges}
	return statement.Step{Database: d.Name, Statements: []statement.Statement{revoke}}
}

// planTemplateCopy takes the template, if it has been read. Only its owner may copy a database that is not marked as one.
func planTemplateCopy(d Database, template *Database, server statement.Server) statement.Step {
	if strings.EqualFold(d.Template, Default) {
		d.Template = "template1"
	}
	if d.Template == "template0" && d.Tablespace == "pg_default" {
		d.Tablespace = "" // It is the template's, and naming it takes a privilege that most admins lack.
	}
	sql := fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE %s ALLOW_CONNECTIONS %t CONNECTION LIMIT %d",
		sqltext.Identifier(d.Name), sqltext.Identifier(d.Owner), sqltext.Identifier(d.Template), d.AllowConnections, d.ConnectionLimit)
	for _, option := range append([][2]string{{"ENCODING", d.Encoding}, {"LC_COLLATE", d.Collate}, {"LC_CTYPE", d.CType}, {"TABLESPACE", d.Tablespace}}, d.Locale.options(server)...) {
		if option[1] != "" && !strings.EqualFold(option[1], Default) {
			sql += " " + option[0] + " " + sqltext.Literal(option[1])
		}
	}
	create := statement.New(sql).With(databaseObject(d.Name).Created(d.Owner))
	if template != nil && !template.IsTemplate {
		create.Rights = []string{server.Login, template.Owner} // The owner alone may not be able to create a database.
	}
	create.Effect.Template = d.Template
	step := statement.Step{Database: server.Database, Statements: []statement.Statement{create}, Done: new(databaseNamed(d.Name))}
	if d.Template == "template0" { // It takes no connections, so its copies need not wait for each other.
		return step
	}
	return needingNoSessions(step, d.Template)
}

// needingNoSessions is for a step whose last statement the server runs only on a database that nobody is using.
func needingNoSessions(step statement.Step, database string) statement.Step {
	last := &step.Statements[len(step.Statements)-1]
	*last = last.Blocking(statement.Logins, fmt.Sprintf("database %q", database))
	step.Disconnects, step.Obstacles = database, &statement.Obstacles{
		Query: statement.Select(`SELECT format('process %s (user "%s", application "%s")', pid, usename, application_name)
			FROM pg_stat_activity WHERE datname = $1 AND usesysid IS NOT NULL AND pid <> pg_backend_pid() ORDER BY pid LIMIT 5`, database),
		Problem: fmt.Sprintf("database %q is being accessed by other users:", database),
		Fix:     fmt.Sprintf("nothing else may be using database %q, not even a pooler's idle connections", database),
	}
	return step
}

// contentsHandOver says that a new owner gets the old owner's objects inside the database.
type contentsHandOver struct{ shared []sharedObject }

// sharedObject is a database or a tablespace.
type sharedObject struct {
	Keyword, Name string
	ACL           acl.List
}

// handsOverContents is false if the admin owns the database merely because the old owner has just been dropped. The
// admin must not lose its own objects for that.
func handsOverContents(have, want Database, oldOwner string, server statement.Server) bool {
	return oldOwner != "" && want.Owner != "" && want.Owner != have.Owner && (have.Owner != server.Admin || oldOwner == server.Admin)
}

// planDatabaseUpdate renames last, so that after a failure the database still has its old name.
func planDatabaseUpdate(have, want Database, contents *contentsHandOver, locksAdminOut bool, server statement.Server) statement.Plan {
	var steps []statement.Step
	if strings.EqualFold(want.Tablespace, Default) {
		want.Tablespace = "pg_default"
	}
	if want.Tablespace != "" && want.Tablespace != have.Tablespace {
		move := statement.New("ALTER DATABASE "+sqltext.Identifier(have.Name)+" SET TABLESPACE "+sqltext.Identifier(want.Tablespace), have.Owner)
		steps = append(steps, needingNoSessions(statement.Step{
			Database: server.Database, Statements: []statement.Statement{move},
			Done: new(statement.Select(`SELECT FROM pg_database d JOIN pg_tablespace t ON t.oid = d.dattablespace
				WHERE d.datname = $1 AND t.spcname = $2`, have.Name, want.Tablespace)),
		}, have.Name))
	}
	if contents != nil {
		if want.AllowConnections && !have.AllowConnections {
			reopened := have
			reopened.AllowConnections = true
			steps, have = append(steps, planDatabaseAlter(have, reopened, server)), reopened
		}
		steps = append(steps, planContentsHandOver(have, want.Owner, contents.shared))
	}
	alter := planDatabaseAlter(have, want, server)
	if locksAdminOut {
		alter.Statements = append(alter.Statements, planAdminConnect(want.Name, server, want.Owner))
	}
	switch {
	case want.Name != have.Name:
		steps = append(steps, needingNoSessions(alter, have.Name))
	case len(alter.Statements) > 0:
		steps = append(steps, alter)
	}
	return statement.Plan{Steps: steps}
}

func planDatabaseAlter(have, want Database, server statement.Server) statement.Step {
	object, rights := "DATABASE "+sqltext.Identifier(have.Name), []string{have.Owner, want.Owner}
	var statements []statement.Statement
	if have.AllowConnections != want.AllowConnections || have.ConnectionLimit != want.ConnectionLimit || have.IsTemplate != want.IsTemplate {
		statements = append(statements, statement.New(fmt.Sprintf("ALTER %s ALLOW_CONNECTIONS %t CONNECTION LIMIT %d IS_TEMPLATE %t",
			object, want.AllowConnections, want.ConnectionLimit, want.IsTemplate), rights...))
	}
	return statement.Step{Database: server.Database, Lock: databaseLock(have.Name), Statements: slices.Concat(statements,
		planComment(object, have.Comment, want.Comment, rights...),
		planOwnerAndName("ALTER "+object, databaseObject(have.Name), have.Owner, want.Owner, want.Name, rights...))}
}

// planContentsHandOver gives heir what the database's owner owns inside the database. REASSIGN OWNED also takes the owner's
// databases and tablespaces, so those are put back in the same transaction, with the privileges that heir had on them.
func planContentsHandOver(d Database, heir string, shared []sharedObject) statement.Step {
	owner, quotedHeir := sqltext.Identifier(d.Owner), sqltext.Identifier(heir)
	statements := []statement.Statement{
		// A new owner of a schema's contents needs CREATE there, which it gets by owning the database and the schema.
		statement.New("ALTER DATABASE "+sqltext.Identifier(d.Name)+" OWNER TO "+quotedHeir, d.Owner, heir),
		statement.New("REASSIGN OWNED BY "+owner+" TO "+quotedHeir, d.Owner, heir).Blocking(statement.ReadsAndWrites, tablesOwnedBy(d.Owner)),
	}
	for _, o := range shared {
		object := o.Keyword + " " + sqltext.Identifier(o.Name)
		statements = append(statements, statement.New("ALTER "+object+" OWNER TO "+owner))
		for _, grant := range o.ACL.Access(heir).Grants() {
			statements = append(statements, statement.New(grant.SQL(quotedHeir, object, "")))
		}
	}
	return statement.Step{Database: d.Name, Statements: statements}
}

// databaseContents is what a preview names of a database that is dropped.
type databaseContents struct{ tables, slots []string }

// planDatabaseDrop never closes the database first, so no failure leaves the database closed.
func planDatabaseDrop(have Database, contents databaseContents, server statement.Server) []statement.Step {
	drop := statement.New("DROP DATABASE "+sqltext.Identifier(have.Name), have.Owner).
		With(databaseObject(have.Name).Dropped()).Blocking(statement.ReadsAndWrites, fmt.Sprintf("database %q", have.Name))
	drop.Loses, drop.Cascades = contents.tables, contents.slots
	// A database that has taken the name since the read is not the one to drop.
	exists := statement.Select(`SELECT FROM pg_database WHERE datname = $1 AND $2::oid IN (0, oid)`, have.Name, fmt.Sprint(have.OID))
	step := statement.Step{Database: server.Database, Disconnects: have.Name, Done: new(exists.Negated())}
	// Each role ends the sessions that it may.
	endSessions := func(rights ...string) statement.Statement {
		return statement.New(`SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity WHERE datname = `+sqltext.Literal(have.Name)+
			` AND pid <> pg_catalog.pg_backend_pid() AND `+mayEndSession, rights...)
	}
	switch {
	case server.AtLeast(13):
		drop.SQL += " WITH (FORCE)"
		if step.Statements = []statement.Statement{drop}; !server.Superuser && have.Owner != server.Login {
			second := step
			second.Statements = []statement.Statement{endSessions(), drop}
			step.Fallback = &statement.Fallback{Codes: []string{pgerror.InsufficientPrivilege}, Reason: "the owner may not end another role's session", Step: second}
		}
	case server.Superuser:
		step.Statements = []statement.Statement{endSessions(), drop}
	default:
		step.Statements = []statement.Statement{endSessions(), endSessions(have.Owner), drop}
	}
	if !have.IsTemplate {
		return []statement.Step{step}
	}
	plain := have
	plain.IsTemplate = false
	step.Continues, step.Undo = true, []statement.Step{planDatabaseAlter(plain, have, server)}
	return []statement.Step{planDatabaseAlter(have, plain, server), step}
}
