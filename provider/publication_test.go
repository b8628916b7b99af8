package provider_test

import (
	"regexp"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const harvest = "postgresql_publication.p"

func TestPublicationsAreComparedByMeaning(t *testing.T) {
	e := loaded(t, "publication-false-diffs")
	e.RequireServer(13)
	e.Converge()
	reimport(t, e, map[string]string{
		"postgresql_publication.bare": "postgres.bare", "postgresql_publication.ordered": "postgres.ordered", "postgresql_publication.parted": "postgres.parted",
	})
	e.SQL(pg, `CREATE ROLE "Night-Shift"; GRANT CREATE ON DATABASE postgres TO "Night-Shift"; CREATE TABLE "Pears.v2" (); CREATE TABLE child () INHERITS ("Pears.v2")`)
	edit(t, e, `= "bare"`, "= \"Bare-All\"\n owner = \"Night-Shift\"", `["apples"]`, `["public.Pears.v2"]`, `"update", "insert"`, `"DELETE"`, `["public.crates"]`, "[]")
	e.Plan().Expect(all(update, "postgresql_publication.bare", "postgresql_publication.ordered", "postgresql_publication.parted")).Converge()
	e.Expect(pg, "SELECT pubname, tablename FROM pg_publication_tables ORDER BY 2", "Bare-All|Pears.v2\nBare-All|child")
	e.Expect(pg, "SELECT pubinsert, pubdelete FROM pg_publication WHERE pubname = 'ordered'", "f|t")
	edit(t, e, `"DELETE"`, `"insert", "INSERT"`)
	e.PlanFails().ExpectErrorAt("INSERT", "twice")
}

func TestPublicationFilters(t *testing.T) {
	const published = "SELECT tablename, attnames, rowfilter FROM pg_publication_tables ORDER BY 1"
	e := loaded(t, "publication-filter-drift")
	e.RequireServer(15)
	e.Apply()
	e.Drift()
	e.ExpectEmptyPlan().ExpectWarning("filter")
	e.SQL(pg, "CREATE TABLE pears (id int, kind text)")
	edit(t, e, `"public.apples"`, `"public.apples", "pears"`)
	e.Converge()
	e.Expect(pg, published, "apples|{id}|(id < 0)\npears|{id,kind}|")

	e.Config(`
		resource "postgresql_publication" "p" {
			name = "harvest"
			table {
				name    = "pears"
				columns = ["kind", "id"]
				where   = "LOWER( kind ) != 'green'"
			}
			table { name = "apples" }
		}
		resource "terraform_data" "user" { input = postgresql_publication.p.tables }`)
	e.Converge().ExpectText("1 changed")
	const wanted = "apples|{id,kind}|\npears|{id,kind}|(lower(kind) <> 'green'::text)"
	e.Expect(pg, published, wanted)
	e.Drift()
	e.Converge()
	e.Expect(pg, published, wanted)

	edit(t, e, "green", "brown")
	plan := e.Plan().Expect(changes{harvest: update})
	if changed := regexp.MustCompile(`(?m)^ +[-+~] \w+ += `).FindAllString(plan.Text(), -1); len(changed) != 1 {
		t.Errorf("want one changed line:\n%s", plan.Text())
	}
	plan.Converge()
	edit(t, e, `table { name = "apples" }`, "")
	e.Plan().Expect(all(update, harvest, "terraform_data.user")).Converge()
	edit(t, e, `name = "harvest"`, "name = \"harvest\"\n table { name = \"pears\" }")
	e.PlanFails("same name")
}

func TestPublicationOfSchemas(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Config(`
		resource "postgresql_schema" "barn" { name = "barn" }
		resource "postgresql_publication" "p" {
			name    = "harvest"
			schemas = [postgresql_schema.barn.name]
		}`)
	if e.Major() < 15 {
		e.ApplyFails("PostgreSQL 15")
		return
	}
	e.Converge()
	const listed = "SELECT pnnspid::regnamespace FROM pg_publication_namespace"
	e.Plan("-replace=" + barnSchema).Expect(changes{barnSchema: replace, harvest: update}).Converge()
	e.Expect(pg, listed, "barn")
	reimport(t, e, map[string]string{harvest: "postgres.harvest", barnSchema: "postgres.barn"})
	edit(t, e, "schemas = [postgresql_schema.barn.name]", "")
	e.Converge()
	e.Expect(pg, listed, "")
}

func TestListReplacesAllTables(t *testing.T) {
	e := configured(t, "CREATE TABLE apples (); CREATE TABLE pears ()", `@publication.p name = "harvest"; all_tables = true`)
	edit(t, e, "all_tables = true", `tables = ["apples"]`)
	e.Plan().Expect(changes{harvest: replace}).Converge()
	e.Expect(pg, "SELECT tablename FROM pg_publication_tables", "apples")
}

func TestPublicationWarnsOfATableWithoutReplicaIdentity(t *testing.T) {
	e := loaded(t, "publication-breaks-updates")
	e.Plan().ExpectWarning("replica identity", "public.events", "primary key", "publish_param")
	e.SQL(pg, `ALTER TABLE events REPLICA IDENTITY FULL; CREATE TABLE crates (id int) PARTITION BY LIST (id);
		CREATE TABLE keyed PARTITION OF crates (PRIMARY KEY (id)) FOR VALUES IN (1); CREATE TABLE keyless PARTITION OF crates DEFAULT`)
	e.Plan().ExpectNoWarnings()
	edit(t, e, `"public.events"`, `"public.events", "crates"`)
	e.Plan().ExpectWarning("DELETE of public.keyless.")
	edit(t, e, `"crates"]`, `"crates"]`+"\n publish_param = [\"insert\"]")
	e.Plan().ExpectNoWarnings()
}

func TestPublicationHasInheritanceChildren(t *testing.T) {
	const published = "SELECT string_agg(tablename, ',' ORDER BY tablename) FROM pg_publication_tables"
	e := configured(t, "CREATE TABLE fruit (); CREATE TABLE apples () INHERITS (fruit); CREATE TABLE russets () INHERITS (apples); CREATE TABLE nuts ()",
		`@publication.p name = "p"; tables = ["fruit", "russets"]`)
	e.Expect(pg, published, "apples,fruit,russets")
	e.SQL(pg, "CREATE TABLE pears () INHERITS (fruit)")
	e.ExpectEmptyPlan()
	edit(t, e, `"russets"`, `"nuts"`)
	e.Converge()
	e.Expect(pg, published, "apples,fruit,nuts")
	edit(t, e, `"fruit", `, "")
	e.Converge()
	e.Expect(pg, published, "nuts")
}
