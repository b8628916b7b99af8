package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanPublication(t *testing.T) {
	apples, pears := Table{Schema: "public", Name: "apples", Owner: "grower", Visible: true}, Table{Schema: "Barn", Name: "pe.ars", Owner: "keeper"}
	plan := func(major int, have *Publication, want PublicationChange) statement.Plan {
		want.Database = "orchard"
		planned, err := planPublication(have, want, []Table{apples, pears}, serverOfVersion(major))
		must(t, err)
		return planned
	}
	filtered := &Publication{
		Name: "harvest", Owner: "farmer", Publish: []string{"insert"}, Schemas: []string{"shed"},
		Members: []Member{{Table: apples, Columns: []string{"id", "kind"}, Where: "id > 0"}},
	}
	checkPlans(t, []planCase{{
		reason: "a new publication already publishes every operation",
		plan:   plan(12, nil, PublicationChange{Name: `The "Harvest"`, AllTables: true, Publish: PublishedOperations()}),
		script: `-- In database "orchard":
			CREATE PUBLICATION "The ""Harvest""" FOR ALL TABLES;`,
		rights: []string{"pg_database_owner"},
	}, {
		reason: "tables are added without their heirs, with their owners' rights, and before the publication is given away",
		plan: plan(12, nil, PublicationChange{
			Name: "harvest", Owner: "farmer", Publish: []string{"insert", "delete"}, Tables: &[]WantedTable{{Spelling: "apples"}, {Spelling: `Barn."pe.ars"`}},
		}),
		script: `-- In database "orchard", in one transaction:
			CREATE PUBLICATION "harvest";
			ALTER PUBLICATION "harvest" ADD TABLE ONLY "public"."apples", ONLY "Barn"."pe.ars";
			ALTER PUBLICATION "harvest" SET (publish = 'insert, delete');
			ALTER PUBLICATION "harvest" OWNER TO "farmer";`,
		rights: []string{"farmer", "grower", "keeper", "pg_database_owner"},
	}, {
		reason: "a partitioned table takes a filter only once the root is published",
		plan: plan(15, &Publication{Name: "harvest"}, PublicationChange{
			Name: "harvest", ViaRoot: true, Tables: &[]WantedTable{{Spelling: "public.apples", Columns: []string{"id", "Kind"}, Where: "id > 0"}},
		}),
		script: `-- In database "orchard", in one transaction:
			ALTER PUBLICATION "harvest" SET (publish_via_partition_root = true);
			ALTER PUBLICATION "harvest" ADD TABLE ONLY "public"."apples" ("id", "Kind") WHERE (id > 0);`,
	}, {
		reason: "the root stays published until the filters have gone",
		plan:   plan(15, &Publication{Name: "harvest", ViaRoot: true, Members: filtered.Members}, PublicationChange{Name: "harvest", Tables: &[]WantedTable{}}),
		script: `-- In database "orchard", in one transaction:
			ALTER PUBLICATION "harvest" DROP TABLE ONLY "public"."apples";
			ALTER PUBLICATION "harvest" SET (publish_via_partition_root = false);`,
	}, {
		reason: "what is left out is not managed",
		plan:   plan(15, filtered, PublicationChange{Name: "harvest"}),
	}, {
		reason: "the order of columns is no change",
		plan:   plan(15, filtered, PublicationChange{Name: "harvest", Tables: &[]WantedTable{{Spelling: "apples", Columns: []string{"kind", "id"}, Where: "id > 0"}}}),
	}, {
		reason: "a plain list of tables leaves a filter alone",
		plan:   plan(15, filtered, PublicationChange{Name: "harvest", Tables: &[]WantedTable{{Spelling: "apples", KeepFilter: true}}}),
	}, {
		reason: "a filter is changed in one transaction, so that no row is published unfiltered",
		plan:   plan(15, filtered, PublicationChange{Name: "harvest", Tables: &[]WantedTable{{Spelling: "apples", Columns: []string{"id", "kind"}, Where: "id > 9"}}}),
		script: `-- In database "orchard", in one transaction:
			ALTER PUBLICATION "harvest" DROP TABLE ONLY "public"."apples";
			ALTER PUBLICATION "harvest" ADD TABLE ONLY "public"."apples" ("id", "kind") WHERE (id > 9);`,
		rights: []string{"farmer", "grower", "pg_database_owner"},
	}, {
		reason: "a filter that could not be read is not taken for no filter",
		plan: plan(15, &Publication{Name: "harvest", Members: []Member{{Table: apples, Locked: true}}},
			PublicationChange{Name: "harvest", Tables: &[]WantedTable{{Spelling: "apples"}}}),
		script: `-- In database "orchard", in one transaction:
			ALTER PUBLICATION "harvest" DROP TABLE ONLY "public"."apples";
			ALTER PUBLICATION "harvest" ADD TABLE ONLY "public"."apples";`,
	}, {
		reason: "schemas come after column lists have gone, because the server refuses both at once, and the rename comes last",
		plan:   plan(15, filtered, PublicationChange{Name: "crop", Tables: &[]WantedTable{}, Schemas: &[]string{"loft", "Barn"}}),
		script: `-- In database "orchard", in one transaction:
			ALTER PUBLICATION "harvest" DROP TABLES IN SCHEMA "shed";
			ALTER PUBLICATION "harvest" DROP TABLE ONLY "public"."apples";
			ALTER PUBLICATION "harvest" ADD TABLES IN SCHEMA "Barn";
			ALTER PUBLICATION "harvest" ADD TABLES IN SCHEMA "loft";
			ALTER PUBLICATION "harvest" RENAME TO "crop";`,
	}, {
		reason: "a drop needs the publication's owner",
		plan:   planPublicationDrop(Publication{Database: "orchard", Name: "Harvest", Owner: "farmer"}, false),
		script: `-- In database "orchard":
			DROP PUBLICATION "Harvest" RESTRICT;`,
		rights: []string{"farmer"},
	}, {
		reason: "a drop may cascade",
		plan:   planPublicationDrop(Publication{Database: "orchard", Name: "harvest"}, true),
		script: `-- In database "orchard":
			DROP PUBLICATION "harvest" CASCADE;`,
	}})
}

func TestPlanPublicationErrors(t *testing.T) {
	candidates := []Table{{Schema: "public", Name: "apples", Visible: true}, {Schema: "a.b", Name: "c"}, {Schema: "a", Name: "b.c"}}
	tables := func(wanted ...WantedTable) PublicationChange { return PublicationChange{Tables: &wanted} }
	for _, c := range []struct {
		reason string
		major  int
		change PublicationChange
		want   string
	}{
		{"publishing the root came with 13", 12, PublicationChange{ViaRoot: true}, "publish_via_partition_root_param needs PostgreSQL 13 or later, and the server runs 12"},
		{"filters came with 15", 14, tables(WantedTable{Spelling: "apples", Where: "true"}), "a table's where or columns needs PostgreSQL 15 or later, and the server runs 14"},
		{"column lists came with 15", 14, tables(WantedTable{Spelling: "apples", Columns: []string{"id"}}), "a table's where or columns needs PostgreSQL 15 or later, and the server runs 14"},
		{"schemas came with 15", 14, PublicationChange{ViaRoot: true, Schemas: &[]string{"barn"}}, "schemas needs PostgreSQL 15 or later, and the server runs 14"},
		{"a bare name must be on the search path", 15, tables(WantedTable{Spelling: "c"}), `table "c" does not exist`},
		{"dots can be read in two ways", 15, tables(WantedTable{Spelling: "a.b.c"}), `table "a.b.c" is ambiguous; write "a"."b.c" or "a.b"."c"`},
		{"a table has one filter", 15, tables(WantedTable{Spelling: "apples"}, WantedTable{Spelling: "public.apples"}), `table "public.apples" is listed twice, in different spellings`},
	} {
		if plan, err := planPublication(nil, c.change, candidates, serverOfVersion(c.major)); err == nil || err.Error() != c.want || len(plan.Steps) > 0 {
			t.Errorf("%s: got %v and %d steps, want %s", c.reason, err, len(plan.Steps), c.want)
		}
	}
}

func TestPlanPublicationPublishesNoMoreThanItsPredecessor(t *testing.T) {
	apples := Table{Schema: "barn", Name: "apples"}
	old := Publication{Publish: []string{"insert"}, Members: []Member{{Table: apples, Columns: []string{"id"}, Where: "id > 1"}}}
	plan := func(table WantedTable, publish ...string) statement.Plan {
		want := PublicationChange{Database: "orchard", Name: "feed", Tables: &[]WantedTable{table}, Publish: publish}
		planned, err := planPublication(nil, want.succeeding(old, []Table{apples}), []Table{apples}, serverOfVersion(16))
		must(t, err)
		return planned
	}
	const create = `-- In database "orchard", in one transaction:
		CREATE PUBLICATION "feed";
		ALTER PUBLICATION "feed" ADD TABLE ONLY "barn"."apples"`
	checkPlans(t, []planCase{{
		reason: "what is not managed passes on",
		plan:   plan(WantedTable{Spelling: "barn.apples", KeepFilter: true}),
		script: create + ` ("id") WHERE (id > 1);
			ALTER PUBLICATION "feed" SET (publish = 'insert');`,
	}, {
		reason: "the configuration comes first",
		plan:   plan(WantedTable{Spelling: "barn.apples"}, PublishedOperations()...),
		script: create + ";",
	}})
}
