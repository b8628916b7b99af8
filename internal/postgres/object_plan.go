package postgres

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// What the planners of several kinds of object share.

func roleObject(name string) statement.Object {
	return statement.Object{Kind: statement.Role, Name: name}
}

func databaseObject(name string) statement.Object {
	return statement.Object{Kind: statement.Database, Name: name}
}

func schemaObject(database, name string) statement.Object {
	return statement.Object{Kind: statement.Schema, Database: database, Name: name}
}

// planComment sets the comment of an object, such as `ROLE "picker"`. The server takes an empty comment as none.
func planComment(object, have, want string, rights ...string) []statement.Statement {
	if have == want {
		return nil
	}
	return []statement.Statement{statement.New("COMMENT ON "+object+" IS "+sqltext.Literal(want), rights...)}
}

// planOwnerAndName completes alter, such as `ALTER SCHEMA "barn"`, to change the owner and then the name. An empty owner
// is left as it is.
func planOwnerAndName(alter string, object statement.Object, haveOwner, wantOwner, wantName string, rights ...string) []statement.Statement {
	var statements []statement.Statement
	if wantOwner != "" && wantOwner != haveOwner {
		statements = append(statements, statement.New(alter+" OWNER TO "+sqltext.Identifier(wantOwner), rights...).With(object.GivenTo(wantOwner)))
	}
	if wantName != object.Name {
		statements = append(statements, statement.New(alter+" RENAME TO "+sqltext.Identifier(wantName), rights...).With(object.Renamed(wantName)))
	}
	return statements
}

// planDrop completes drop, such as `DROP SCHEMA "barn"`. Only a cascade reaches tables, and so blocks their traffic.
func planDrop(drop string, object statement.Object, cascade bool, rights ...string) statement.Statement {
	s := statement.New(drop+sqltext.Cascade(cascade), rights...).With(object.Dropped())
	if cascade {
		s = s.Blocking(statement.ReadsAndWrites, fmt.Sprintf("the tables that depend on %s %q", object.Kind, object.Name))
	}
	return s
}

// The steps at which an object has an interim name: before it is finished, and while it is being replaced.
const (
	creating = "creating"
	retired  = "retired"
)

// interimName is what an object is called between two steps. It follows from the real name, so that a later run finds it.
func interimName(step, name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s%x", interimPrefix(step), sum[:8])
}

func interimPrefix(step string) string { return "terraform_" + step + "_" }

// mayEndSession is a condition on pg_stat_activity. Only a superuser may end a superuser's session.
const mayEndSession = `(pg_catalog.pg_has_role(usesysid, 'USAGE') OR pg_catalog.pg_has_role('pg_signal_backend', 'USAGE') ` +
	`AND usesysid IN (SELECT oid FROM pg_catalog.pg_roles WHERE NOT rolsuper))`

// masked returns a statement that spell writes twice: as it is sent, and as it is shown. spell passes each secret through secret.
func masked(spell func(secret func(string) string) string, rights ...string) statement.Statement {
	var secrets []string
	s := statement.New(spell(func(text string) string {
		secrets = append(secrets, text)
		return text
	}), rights...)
	if len(secrets) > 0 {
		s.Masked, s.Secrets = spell(func(string) string { return sqltext.Hidden }), secrets
	}
	return s
}

const secretWords = `pass|pwd|secret|token|key|credential`

var (
	secretName  = regexp.MustCompile(`(?i)` + secretWords)
	secretValue = regexp.MustCompile(`(?is)(` + secretWords + `)\w*"?\s*[=:]|://[^/@]*:.*@|^\w+:[^/\s]\S*@\w`)
)

// maskIfSecret passes a value through secret if the name of its option or setting suggests a secret, or the value is a
// connection string with a password. The provider cannot see which values a user has marked sensitive.
func maskIfSecret(name, value string, secret func(string) string) string {
	truth := truthValue(value)
	if secretName.MatchString(name) && name != "password_encryption" && truth != "on" && truth != "off" || secretValue.MatchString(value) {
		return secret(value)
	}
	return value
}

// LooksSecret reports whether an option or a setting would be masked in a preview.
func LooksSecret(name, value string) bool {
	return maskIfSecret(name, value, func(string) string { return "" }) != value
}
