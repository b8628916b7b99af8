package provider_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// Some rules ask the server whether two spellings mean the same, so the meta has a real one.
func TestAuditFindsNothing(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{})
	session := resource.NewSession(executor.New(executor.Options{
		Database: pg, Admin: pgserver.Superuser,
		Connect: func(ctx context.Context, database string) (*pgconn.PgConn, error) {
			return pgconn.Connect(ctx, fmt.Sprintf("host=127.0.0.1 port=%d user=%s password=%s dbname='%s'", server.Port, pgserver.Superuser, pgserver.Password, database))
		},
	}), nil)
	seeds := map[string][]plantest.Case{}
	for name, r := range plainResources {
		seeds["postgresql_"+name] = []plantest.Case{{Config: r.config}}
	}
	seeds["postgresql_database"] = append(seeds["postgresql_database"], plantest.Case{Config: attributes{"name": "orchard", "encoding": "UTF8"}})
	seeds["postgresql_access"] = append(seeds["postgresql_access"], plantest.Case{Config: attributes{"database": "orchard", "schema": "barn", "grant": []attributes{{
		"role": "picker", "objects": `["apples"]`, "tables": `["SELECT"]`, "sequences": `["USAGE"]`, "routines": `["ALL"]`, "types": `["ALL"]`,
	}}}})
	seeds["postgresql_subscription"] = append(seeds["postgresql_subscription"], plantest.Case{Config: attributes{
		"name": "inflow", "publications": []string{"harvest"}, "conninfo_wo": "host=127.0.0.1", "conninfo_wo_version": "1",
	}})
	// Some arguments need a newer server than the tests may have, and their rules ask the server nothing.
	newest := resource.NewSession(executor.New(executor.Options{
		Database: pg, ExpectedMajor: 18,
		Connect: func(context.Context, string) (*pgconn.PgConn, error) { return nil, errors.New("there is no server") },
	}), nil)
	seeds["postgresql_grant_role"][0].Meta = newest
	seeds["postgresql_database"] = append(seeds["postgresql_database"],
		plantest.Case{Meta: newest, Config: attributes{"name": "orchard", "icu_locale": "de", "icu_rules": "&a < b"}},
		plantest.Case{Meta: newest, Config: attributes{"name": "orchard", "builtin_locale": "C"}})
	for _, finding := range plantest.AuditProvider(provider.New(), session, seeds) {
		t.Error(finding)
	}
}
