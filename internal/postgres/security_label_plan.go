package postgres

import (
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func planSecurityLabel(l SecurityLabel, object labelledObject, remove bool, database string) statement.Plan {
	value := sqltext.Literal(l.Label)
	if remove {
		value = "NULL"
	}
	return statement.InTransaction(database, statement.New(fmt.Sprintf("SECURITY LABEL FOR %s ON %s %s IS %s",
		sqltext.Identifier(l.Provider), strings.ToUpper(LabelledType(l.ObjectType)), object.Identity, value), object.Owner))
}
