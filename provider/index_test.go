package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	applesIndex = "postgresql_index.apples"
	indexStatus = "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('barn.apples_id')"
	applesID    = `
		resource "postgresql_index" "apples" {
			schema = postgresql_schema.barn.name
			table  = "apples"
			name   = "apples_id"
			unique = true
			column { name = "id" }
		}`
)

func TestInvalidIndexIsReplaced(t *testing.T) {
	e := applied(t, "index-invalid")
	if e.TrySQL(pg, e.Fixture("drift.sql")) == nil {
		t.Fatal("the build should have failed")
	}
	e.WriteFile("index.tf", applesID)
	e.Import(applesIndex, "postgres.barn.apples_id")
	e.Plan().Expect(changes{applesIndex: replace}).ExpectReplacePaths(applesIndex, "status").ExpectWarning("apples_id", "failed").
		TryApply().ExpectError("duplicated")
	e.Expect(pg, indexStatus, "")

	// What a failed build of somebody else's has left is no obstacle.
	_ = e.TrySQL(pg, "CREATE UNIQUE INDEX CONCURRENTLY apples_id ON barn.apples (id)")
	e.Expect(pg, indexStatus, "f")
	e.SQL(pg, "DELETE FROM barn.apples")
	e.Plan().Expect(changes{applesIndex: create}).Converge()
	e.Expect(pg, indexStatus, "t")
}

func TestIndexThatIsStillBuildingIsKept(t *testing.T) {
	e := applied(t, "index-invalid")
	e.SQL(pg, "CREATE TABLE barn.apples (id int)")
	writer := e.Command(t.Context(), "psql", "-d", pg, "-c", "INSERT INTO barn.apples VALUES (1); SELECT pg_sleep(120)")
	builder := e.Command(t.Context(), "psql", "-d", pg, "-c", "CREATE UNIQUE INDEX CONCURRENTLY apples_id ON barn.apples (id)")
	for _, step := range []struct {
		start       func() error
		query, want string
	}{
		{writer.Start, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1"},
		{builder.Start, indexStatus, "f"},
	} {
		if err := step.start(); err != nil {
			t.Fatal(err)
		}
		e.Await(pg, step.query, step.want)
	}
	e.WriteFile("index.tf", applesID)
	e.Import(applesIndex, "postgres.barn.apples_id")
	e.ExpectAttr(applesIndex, "status", "building")
	e.ExpectEmptyPlan()
	e.SuperSQL(pg, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
	if writer.Wait() == nil || builder.Wait() != nil {
		t.Error("the writer should have been cancelled, and the build should have finished")
	}
}

func TestPartitionedIndex(t *testing.T) {
	e := applied(t, "index-invalid")
	e.SQL(pg, `SET search_path = barn;
		CREATE TABLE apples (id int) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF apples FOR VALUES FROM (0) TO (10);
		CREATE TABLE high PARTITION OF apples FOR VALUES FROM (10) TO (20) PARTITION BY RANGE (id);
		CREATE TABLE highest PARTITION OF high FOR VALUES FROM (10) TO (20);
		INSERT INTO apples VALUES (1), (11), (11)`)
	const count = "SELECT count(*), bool_and(indisvalid) FROM pg_index JOIN pg_class c ON c.oid = indrelid WHERE relnamespace = 'barn'::regnamespace"
	e.WriteFile("index.tf", applesID)
	e.ApplyFails("highest")
	e.Expect(pg, count, "0|")
	e.SQL(pg, "TRUNCATE barn.apples")
	e.Converge()
	e.Expect(pg, count, "4|t")
	e.WriteFile("index.tf", strings.Replace(applesID, "unique = true", "unique = true\n storage_parameters = { fillfactor = 70 }", 1))
	e.Plan().Expect(changes{applesIndex: replace}).Converge()
	e.Expect(pg, "SELECT count(*) FROM pg_class WHERE reloptions = '{fillfactor=70}'", "4")
	e.WriteFile("index.tf", applesID)
	e.SQL(pg, "DROP INDEX barn.apples_id; CREATE UNIQUE INDEX apples_id ON ONLY barn.apples (id)")
	e.Converge().ExpectText("0 added, 0 changed, 0 destroyed")
	e.ExpectAttr(applesIndex, "status", "waiting")
}

func TestIndexIsComparedByMeaning(t *testing.T) {
	const definition = "SELECT indexdef FROM pg_indexes WHERE indexname ~* '^by'"
	e := acctest.New(t)
	e.SQL(pg, `CREATE ROLE grower; CREATE TABLE apples (id int, kind varchar, "Tags" jsonb, note text); ALTER TABLE apples OWNER TO grower`)
	e.Config(`
		resource "postgresql_index" "apples" {
			table              = "apples"
			name               = "by_kind"
			where              = "id>0 and kind IN ('a','b')"
			include            = ["note"]
			storage_parameters = { FillFactor = "70" }
			column {
				expression     = "LOWER( kind )"
				operator_class = "text_pattern_ops"
			}
			column {
				expression     = "ID"
				order          = "DESC"
				nulls          = "last"
				operator_class = "int4_ops"
			}
		}
		resource "postgresql_index" "tags" {
			table  = "apples"
			name   = "tags"
			method = "GIN"
			column { name = "Tags" }
		}`)
	e.Converge()
	built := e.Value(pg, definition)
	if !strings.Contains(built, "(lower((kind)::text) text_pattern_ops, id DESC NULLS LAST) INCLUDE (note) WITH (fillfactor='70') WHERE") {
		t.Fatal(built)
	}
	reimport(t, e, map[string]string{applesIndex: "postgres.public.by_kind", "postgresql_index.tags": "postgres.public.tags"})
	file := e.Value(pg, "SELECT pg_relation_filenode('by_kind')")
	edit(t, e, "LOWER( kind )", "lower(apples.kind)", `"by_kind"`, `"By.Kind"`, `"70"`, `"80"`)
	e.Plan().Expect(changes{applesIndex: update}).Converge()
	e.Expect(pg, `SELECT relfilenode, reloptions FROM pg_class WHERE relname = 'By.Kind'`, file+"|{fillfactor=80}")
	for _, change := range [][2]string{{"lower(", "upper("}, {`"DESC"`, `"asc"`}, {"id>0", "id>1"}, {`["note"]`, `["kind"]`}} {
		config := e.ReadFile("main.tf")
		edit(t, e, change[0], change[1])
		e.Plan().Expect(changes{applesIndex: replace})
		e.Config(config)
	}
	edit(t, e, `{ name = "Tags" }`, `{ order = "asc" }`)
	e.PlanFails("either name or expression")
}
